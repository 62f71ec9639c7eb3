import { setTimeout as sleep } from 'node:timers/promises';
import { E2eError } from '../../domain/common/errors.js';
import type { TrialEntry } from '../../domain/results/campaigns.js';
import { Execution } from '../../engine/executions/execution.js';
import { trialEntries } from '../../features/campaign/trials.js';
import type { TrialTarget } from '../../features/targets/target.js';
import type { Context } from '../context/context.js';
import { cancel } from './cancel.js';

const HOST_SECONDS = 30;

/** The mark in the store is what stops it for good. The campaign's worker passes that on, to any host. */
export async function cancelTrial(context: Context, { campaign, trial, attempt }: TrialTarget): Promise<TrialEntry> {
  const { home, screen } = context;
  const look = (): TrialEntry => trialEntries(home, campaign, trial)[0] as TrialEntry;
  const { id, status, attempts } = look();
  if (attempt !== null && attempt !== attempts)
    throw new E2eError(
      'invalid_input',
      `${id} is not at its attempt ${attempt}. To stop the trial for good, cancel ${id}.`,
    );
  if (status === 'passed' || status === 'failed') {
    screen.say(`${id} has ${status} already, and keeps its verdict.`);
    return look();
  }
  if (status === 'saved') {
    screen.say(`${id} was not needed, and will not run.`);
    return look();
  }
  campaign.markCancelled(trial);
  const deadline = performance.now() + HOST_SECONDS * 1000;
  for (let entry = look(); entry.status === 'running' && performance.now() < deadline; entry = look()) {
    const [execution] = Execution.readable(home, [entry.execution ?? '']);
    await (execution?.isOpen ? cancel(context, execution) : sleep(200));
  }
  const entry = look();
  if (entry.status === 'running')
    screen.say(`${id} is marked, but has not ended yet. It ends once its host and the campaign's runtime are up.`);
  return entry;
}
