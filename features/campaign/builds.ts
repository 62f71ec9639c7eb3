// What is built once per host.

import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SPOILERS } from '../../adapters/concorde/checkout.js';
import { BUILD_COMMAND } from '../../adapters/concorde/setup.js';
import type { Arm, Assignment } from '../../domain/campaign/campaign.js';
import type { Answer } from '../../domain/common/answer.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { shortageIn, wasKilled } from '../../domain/concorde/blame.js';
import type { Execution } from '../../engine/executions/execution.js';
import { waitForLock } from '../../system/files/flock.js';
import { exists } from '../../system/files/paths.js';
import { faultSteps } from '../dogfood/steps.js';
import { DONE, once, runner } from './once.js';
import { Campaign, digestOf } from './store.js';

export const buildsFolder = (home: string): string => join(home, 'builds');

export const checkoutFor = (home: string, { commit }: Arm): string | null => commit && join(buildsFolder(home), commit);

export const faultyCloneFor = (home: string, { arm, test }: Assignment): string =>
  join(
    buildsFolder(home),
    `${arm.commit}-${digestOf(test.type === 'dogfood' && [test.scenario.fault.edits, test.scenarioPath, SPOILERS])}`,
  );

export function isBuilt(execution: Execution): boolean {
  const trial = execution.request('trial');
  return exists(
    trial.test.type === 'dogfood'
      ? faultyCloneFor(execution.home, trial)
      : (checkoutFor(execution.home, trial.arm) ?? ''),
  );
}

/** Unless the machine is at fault. */
function blameCommit(error: unknown): never {
  if (!(error instanceof E2eError)) throw error;
  const { code, detail, stderr, status, stopped } = error.body;
  const hasExited = typeof status === 'number' && !wasKilled(status) && !stopped;
  if (code !== 'fault_not_applicable' && (!hasExited || shortageIn(`${detail}\n${stderr}`))) throw error;
  throw new E2eError('build_failed', `The commit does not build: ${detail}`, { stderr });
}

/** Builds a trial's Concorde, and its faulty clone, unless an earlier trial on this host has. */
export async function buildForTrial(execution: Execution, caller: Environment): Promise<Answer> {
  const trial = execution.request('trial');
  const { test, arm } = trial;
  const [checkout, commit, run] = [checkoutFor(execution.home, arm) ?? '', arm.commit ?? '', runner(caller)];
  const campaign = Campaign.of(execution);
  const { bisection } = campaign.outline();
  const build = (work: Promise<unknown>): Promise<unknown> => (bisection ? work.catch(blameCommit) : work);
  mkdirSync(dirname(checkout), { recursive: true });
  const release = await waitForLock(`${checkout}.lock`);
  try {
    await once(checkout, async (draft) => {
      await run(draft, 'git', 'clone', '-q', '-b', 'pinned', campaign.bundleOf(bisection?.bad ?? commit), '.');
      if (bisection) await run(draft, 'git', 'reset', '-q', '--hard', commit);
      await build(run(draft, ...BUILD_COMMAND));
      return draft;
    });
    if (test.type !== 'dogfood') return DONE;
    await once(faultyCloneFor(execution.home, trial), async (draft) => {
      for (const step of Object.values(faultSteps({ ...test, checkout, commit }, draft, caller))) {
        await build(Promise.resolve().then(step.before));
        await build(run(draft, ...step.argv));
      }
      return draft;
    });
    return DONE;
  } finally {
    release();
  }
}
