import type { Attempt } from '../../domain/campaign/attempt.js';
import { isRunning } from '../../domain/campaign/no-result.js';
import { E2eError } from '../../domain/common/errors.js';
import { trialId } from '../campaign/trials.js';
import { lastAttemptOf } from '../targets/attempts.js';
import { type Caller, executionsIn, findTarget } from '../targets/target.js';
import { hasStep, stepKeys } from './selection.js';

export const unknownStep = (name: string, step: string, keys: string[]): E2eError =>
  new E2eError('unknown_step', `${name} has no step "${step}". Its steps so far: ${keys.join(', ') || 'none'}.`, {
    known: keys.join(', '),
  });

/** A function that gives a target's attempt as it stands. It stays with one attempt, whatever begins after that. */
export function attemptToShow(caller: Caller, name: string, step: string | undefined): () => Attempt {
  const target = findTarget(caller, name);
  if (target.kind === 'campaign') {
    const advice = `Name one of its trials, as ${trialId(target.campaign, 1)}; \`concorde-e2e campaign trials ${name}\` lists them.`;
    throw new E2eError('invalid_input', `${name} is a campaign. ${advice}`);
  }
  const last = lastAttemptOf(caller, target);
  if (step === undefined || hasStep(last, step) || isRunning(last)) {
    if (!isRunning(last)) return () => last;
    const pinned = target.kind === 'trial' ? { ...target, attempt: last.attempt } : target;
    return () => lastAttemptOf(caller, pinned);
  }
  // In a project, an earlier command may have taken the step.
  const known = new Set(stepKeys(last));
  for (const execution of target.kind === 'folder' ? executionsIn(caller.home, target.directory) : []) {
    const earlier = lastAttemptOf(caller, { kind: 'execution', execution });
    if (hasStep(earlier, step)) return () => earlier;
    for (const key of stepKeys(earlier)) known.add(key);
  }
  throw unknownStep(name, step, [...known]);
}
