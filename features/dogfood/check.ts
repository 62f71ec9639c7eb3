import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { leftoverFields } from '../../domain/dogfood/scenario.js';
import type { Checked } from '../../domain/results/dogfood.js';
import { tryFault, VOID_FAULT } from './fault.js';
import { loadScenario } from './scenarios.js';

/** Whether `dogfood prepare` would take a scenario. Like that, it goes by the checkout's last commit. */
export async function checkScenario(
  folder: string,
  name: string,
  checkout: string,
  caller: Environment,
): Promise<Checked> {
  try {
    const scenario = await loadScenario(folder, name);
    const { misfits, isVoid } = await tryFault(scenario.fault.edits, 'HEAD', checkout, caller);
    const verdict = isVoid ? { applies: false, detail: VOID_FAULT } : { applies: misfits.length === 0 };
    return { name, valid: true, ...verdict, edits: misfits, unfinished: leftoverFields(scenario) };
  } catch (error) {
    if (!(error instanceof E2eError) || error.body.code !== 'invalid_scenario') throw error;
    return { name, valid: false, applies: null, detail: error.message, edits: [], unfinished: [] };
  }
}
