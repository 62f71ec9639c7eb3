// The recording that a target names.

import { E2eError } from '../../domain/common/errors.js';
import type { Execution } from '../../engine/executions/execution.js';
import { exists, isFile, namesIn, realPath } from '../../system/files/paths.js';
import { trialId } from '../campaign/trials.js';
import { RECORDING_FILE } from '../recording/file.js';
import { recordingProblem } from '../recording/record.js';
import { RECORDED } from '../recording/start.js';
import { executionOf } from '../targets/resolve.js';
import { authorOf, type Caller, executionsIn, findTarget, type TrialTarget, trialIn } from '../targets/target.js';
import { playedFile } from './layout.js';

const none = (name: string, why: string): E2eError => new E2eError('no_recording', `${name} has no recording: ${why}.`);

const isRecordedKind = ({ record: { request } }: Execution): boolean =>
  (RECORDED as readonly string[]).includes(request.command);

/** A replay's is the one that it played, unless real models took over. Its part `test` has that of the command as it ran there. */
function ofExecution(name: string, execution: Execution): string {
  const { command } = execution.record.request;
  if (command === 'replay' && execution.part('test')?.confinement !== null) {
    const { file } = execution.request('replay');
    return [playedFile(execution)].find((played) => !exists(file) && exists(played)) ?? file;
  }
  const own = (command === 'replay' || command === 'trial') && execution.part('test');
  if (own) return ofExecution(name, own);
  const answer = execution.result()?.answer;
  if (answer && 'error' in answer && answer.error.code === 'replay_stopped')
    throw none(name, 'the replay is incomplete. `replay --then-live` makes a whole one');
  if (exists(execution.file(RECORDING_FILE))) return execution.file(RECORDING_FILE);
  if (execution.parent && execution.parent.record.request.command === 'case run')
    throw none(name, `it is a part of ${execution.parent.id}, which has one`);
  if (command === 'owners') throw none(name, 'the owners case depends on timing, and is not replayed');
  if (!isRecordedKind(execution)) throw none(name, `\`${command}\` leaves none. These do: ${RECORDED.join(', ')}`);
  if (execution.isOpen) throw none(name, 'it has not ended');
  throw none(name, recordingProblem(execution) ?? 'it ran with --no-record, or under a release that made none');
}

function ofTrial(caller: Caller, name: string, target: TrialTarget): string {
  const { campaign, trial, attempt } = target;
  const stored = campaign.attempts(undefined, trial).findLast((one) => one.attempt === (attempt ?? one.attempt));
  if (stored?.replay) return stored.replay.recording;
  if (stored && exists(campaign.recordingOf(stored))) return campaign.recordingOf(stored);
  const execution = executionOf(caller, target);
  if (execution) return ofExecution(name, execution);
  throw none(name, stored ? 'the store has none of it' : 'it has not ended');
}

export function recordingNamed(caller: Caller, name: string): string {
  if (isFile(name) && !name.endsWith('.json')) return realPath(name);
  // A replay's project lies in a folder that has the replay's id.
  const target = findTarget(
    caller,
    /\/(replay-\d{8}-\d{6}-[0-9a-f]{6})\/[^/]/.exec(exists(name) ? realPath(name) : '')?.[1] ?? name,
  );
  if (target.kind === 'campaign')
    throw none(name, `it is a campaign. Name one of its trials, as ${trialId(target.campaign, 1)}`);
  if (target.kind === 'execution') return ofExecution(name, target.execution);
  if (target.kind === 'trial') return ofTrial(caller, name, target);
  const { directory } = target;
  const all = executionsIn(caller.home, directory);
  const execution = authorOf(caller.home, directory) ?? all.find(isRecordedKind) ?? all[0];
  if (execution) return ofExecution(name, execution);
  const trial = trialIn(caller, directory);
  if (trial) return ofTrial(caller, name, trial);
  if (namesIn(directory).some((one) => one.endsWith('.jsonl')))
    throw new E2eError(
      'no_recording',
      `${name} is a folder. Name one recording in it, or give it to a campaign as a test of \`type: replay\`.`,
    );
  throw none(
    name,
    exists(directory)
      ? 'no command of this home has worked there, or `clean` has removed it'
      : 'it is no file, no folder and no execution',
  );
}
