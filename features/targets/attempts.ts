// What a target did, as the attempts that `why`, `logs` and `report` read.

import { hostname } from 'node:os';
import type { Attempt } from '../../domain/campaign/attempt.js';
import type { Running } from '../../domain/campaign/ledger.js';
import { hostOf } from '../../domain/campaign/ledger.js';
import { STILL_RUNNING, unreadable } from '../../domain/campaign/no-result.js';
import { E2eError } from '../../domain/common/errors.js';
import { verdictOfAnswer } from '../../domain/executions/verdict.js';
import type { TrialVerdict } from '../../domain/verdicts/verdict.js';
import type { Execution } from '../../engine/executions/execution.js';
import { exists, isDirectory } from '../../system/files/paths.js';
import { blankAttempt } from '../campaign/settle.js';
import { Campaign } from '../campaign/store.js';
import { attemptsOrDamage, localExecution, runningIn, trialId } from '../campaign/trials.js';
import { evidenceOf } from '../evidence/evidence.js';
import { withExplanation } from '../grade/explanation.js';
import { keptAttempt, SINGLE, savedWorkflowAttempt } from './kept-folder.js';
import { authorOf, type Caller, executionsIn, type Target, type TrialTarget, trialIn } from './target.js';

export function verdictOfExecution(execution: Execution): TrialVerdict {
  // In this order, since the result is written before the execution closes.
  const [{ request }, isOpen, result] = [execution.record, execution.isOpen, execution.result()];
  if (result === null) return isOpen ? STILL_RUNNING : unreadable(`${execution.id} has ended, and left no result.`);
  const stored = request.command === 'trial' ? Campaign.of(execution).attempt(request) : null;
  return stored ?? withExplanation(execution, verdictOfAnswer(request.command, result.answer));
}

function executionAttempt(execution: Execution): Attempt {
  const { request, createdAt } = execution.record;
  const endedAt = execution.result()?.endedAt ?? Date.now();
  return {
    ...{ ...SINGLE, test: request.command, host: hostname(), execution: execution.id, directory: execution.project },
    ...verdictOfExecution(execution),
    ...{ startedAt: createdAt, endedAt, ...evidenceOf(execution, endedAt) },
  };
}

/** The store names an attempt's files from the campaign's folder. */
export const withFullPaths = (campaign: Campaign, attempt: Attempt): Attempt => ({
  ...attempt,
  transcripts: attempt.transcripts.map((files) => ({
    ...files,
    logs: files.logs.map((log) => ({ ...log, file: campaign.file(log.file) })),
  })),
  workers: attempt.workers?.map((worker) => ({
    ...worker,
    transcript: worker.transcript && campaign.file(worker.transcript),
  })),
  outputs: attempt.outputs?.map((output) => ({ ...output, file: campaign.file(output.file) })),
});

/** With its evidence so far, if it runs on this machine. */
export function runningAttempt(home: string, campaign: Campaign, running: Running): Attempt {
  const blank = blankAttempt(campaign.outline(), running, STILL_RUNNING);
  const attempt = { ...blank, host: hostOf(running) ?? hostname(), execution: running.id };
  const execution = localExecution(home, running.id);
  if (execution === null) return attempt;
  const { directory } = execution.request('trial');
  return { ...attempt, directory, startedAt: execution.record.createdAt, ...evidenceOf(execution, blank.endedAt) };
}

function trialAttempts(home: string, { campaign, trial, attempt }: TrialTarget): Attempt[] {
  const running = runningIn(campaign).filter((one) => one.trial === trial);
  const stored = attemptsOrDamage(campaign, trial).map((one) => withFullPaths(campaign, one));
  const isNew = (one: Running): boolean => !stored.some((other) => other.attempt === one.attempt);
  const all = [...stored, ...running.filter(isNew).map((one) => runningAttempt(home, campaign, one))];
  const wanted = all.filter((one) => one.attempt === (attempt ?? one.attempt));
  if (wanted.length > 0) return wanted;
  const why = all.length === 0 ? 'has not begun' : `has no attempt ${attempt}`;
  throw new E2eError('no_execution', `${trialId(campaign, trial)} ${why}.`);
}

function folderAttempts(caller: Caller, directory: string): Attempt[] {
  const author = authorOf(caller.home, directory);
  const own = author && executionAttempt(author);
  // A folder that was moved is still whole, while the execution names its old place.
  const isInPlace = own?.transcripts.every(
    ({ worker, logs }) => worker || logs.every(({ file }) => file.startsWith(`${directory}/`)),
  );
  if (own && isInPlace) return [own];
  const kept = keptAttempt(directory);
  const [latest] = executionsIn(caller.home, directory);
  const trial = latest ? null : trialIn(caller, directory);
  if (trial) return trialAttempts(caller.home, trial);
  const attempt = kept ?? (latest ? executionAttempt(latest) : savedWorkflowAttempt(directory));
  if (attempt) return [{ execution: latest?.id, ...attempt }];
  const kinds =
    'the id of an execution, a trial as <campaign>/<number>, or the directory of a campaign, a session, an owners case, an evaluated scenario or a project';
  const file = `${directory} is a file. If it is a recording, \`replay\` it, and name that replay`;
  const why = isDirectory(directory)
    ? `There is nothing to report of ${directory}`
    : exists(directory)
      ? file
      : `${directory} does not exist`;
  throw new E2eError('no_execution', `${why}. Give ${kinds}.`);
}

/** Oldest first, and never none. Only a trial has several. */
export function attemptsOf(caller: Caller, target: Exclude<Target, { kind: 'campaign' }>): Attempt[] {
  if (target.kind === 'execution') return [executionAttempt(target.execution)];
  return target.kind === 'trial' ? trialAttempts(caller.home, target) : folderAttempts(caller, target.directory);
}

export const lastAttemptOf = (...args: Parameters<typeof attemptsOf>): Attempt => attemptsOf(...args).at(-1) as Attempt;
