// The commands to go on with, each as its arguments.

import { dirname } from 'node:path';
import { ADOPTION_TASK, ROOT_MODULE } from '../../adapters/concorde/project.js';
import type { Attempt } from '../../domain/campaign/attempt.js';
import { BUDGET } from '../../domain/campaign/ledger.js';
import { isRunning } from '../../domain/campaign/no-result.js';
import { BUILD_FAILED } from '../../domain/campaign/outcomes.js';
import { E2eError } from '../../domain/common/errors.js';
import { withoutLabel } from '../../domain/concorde/workflow-run.js';
import type { RequestOf } from '../../domain/executions/request.js';
import type { Replay } from '../../domain/replay/result.js';
import { DEFAULT_LIMITS } from '../../domain/session/limits.js';
import { INVALID_SCENARIO } from '../../domain/verdicts/error.js';
import type { Execution } from '../../engine/executions/execution.js';
import { exists, isDirectory } from '../../system/files/paths.js';
import type { Campaign } from '../campaign/store.js';
import { RECORDING_FILE } from '../recording/file.js';
import { checkoutOf } from '../run/old-copy.js';
import type { Caller } from '../targets/target.js';

export interface Subject {
  /** As a command takes it. */
  name: string;
  attempt: Attempt;
  /** That of a trial. */
  campaign: Campaign | null;
}

const flag = (name: string, value: string | number | null | undefined, usual?: string | number): string[] =>
  value === null || value === undefined || value === usual ? [] : [name, String(value)];

/** A retry supersedes the steps after its own, so the first that did not end ok is enough. */
function stepToRetry({ rootCause, checks, timeline }: Attempt): string | undefined {
  const isStep = (key: string | undefined): boolean =>
    timeline.some(({ step }) => step === key) || key === rootCause?.step;
  const key =
    checks.find(({ check, passed }) => !passed && isStep(check))?.check ??
    timeline.find(({ kind, isGood }) => kind === 'run' && !isGood)?.step;
  return key && withoutLabel(key);
}

/** Null for the one that a command from here would take by itself. */
function otherCheckout({ project, reinstall, checkout }: RequestOf<'run'>, { environment }: Caller): string | null {
  const used = reinstall ?? checkout;
  try {
    return used === checkoutOf(project, undefined, environment) ? null : used;
  } catch (error) {
    if (error instanceof E2eError) return used;
    throw error;
  }
}

function limitFlags({ limits, via }: RequestOf<'run'>): string[] {
  const { maxCost, maxTotalCost, rounds, timeout, idleTimeout, waitLimit, linger, retries } = limits;
  const ofSession = [
    ...flag('--max-cost', maxCost, maxTotalCost),
    ...flag('--rounds', rounds, DEFAULT_LIMITS.rounds),
    ...flag('--idle-timeout', idleTimeout, DEFAULT_LIMITS.idleTimeout),
    ...flag('--wait-limit', waitLimit, DEFAULT_LIMITS.waitLimit),
    ...flag('--linger', linger, DEFAULT_LIMITS.linger),
    ...flag('--retries', retries, DEFAULT_LIMITS.retries),
  ];
  return [
    ...(via === 'claude' ? ofSession : []),
    ...flag('--timeout', timeout, DEFAULT_LIMITS.timeout),
    ...flag('--max-total-cost', maxTotalCost),
    ...flag('--max-unpriced-tokens', limits.maxUnpricedTokens),
  ];
}

/** The same run again. A trial's limits were its share of a budget, and its checkout a build of ours, so both are left out. */
function rerun(caller: Caller, request: RequestOf<'run'>, { attempt, campaign }: Subject): string[] {
  const { project, via, workflow, task, args, limits } = request;
  const step = stepToRetry(attempt);
  return [
    ...['run', project, ...flag('--via', via, 'claude'), ...flag('--workflow', workflow, 'brownfield')],
    ...[...flag('--task', task, ADOPTION_TASK), ...flag('--module', args.module, ROOT_MODULE)],
    ...flag('--mode', args.mode, 'no-ask'),
    ...Object.entries(args.restart).flatMap((pair) => ['--restart', pair.join('=')]),
    ...(via === 'claude' ? flag('--model', limits.model) : []),
    ...(campaign ? [] : [...limitFlags(request), ...flag('--checkout', otherCheckout(request, caller))]),
    ...(attempt.status === 'failed' ? ['--reinstall'] : []),
    ...(step === undefined ? args.retry : [step]).flatMap((key) => ['--retry', key]),
  ];
}

function ofCommand(caller: Caller, subject: Subject, execution: Execution | null): string[][] {
  const { attempt, campaign } = subject;
  const request = (campaign ? execution?.part('test') : execution)?.record.request;
  if (request?.command === 'run' && isDirectory(request.project) && attempt.cause !== 'judge')
    return [rerun(caller, request, subject)];
  const log = attempt.transcripts.find(({ worker }) => worker === undefined)?.logs[0]?.file;
  const canContinue = !campaign && request?.command.startsWith('session') && log !== undefined;
  return canContinue ? [['session', 'continue', dirname(log)]] : [];
}

export function campaignCommands(campaign: Campaign): string[][] {
  const { endedAt, halt } = campaign.ledger();
  return [
    ...(endedAt === null || halt ? [['resume', campaign.id]] : []),
    ['campaign', 'trials', campaign.id],
    ['report', campaign.id],
  ];
}

function ofCampaign(campaign: Campaign, { status, cause, trial, attempt }: Attempt): string[][] {
  const { id } = campaign;
  const { file, bisection } = campaign.outline();
  if (status === 'failed') return file && !bisection ? [['campaign', 'run', '--failed-in', id]] : [];
  const { endedAt, halt, saved } = campaign.ledger();
  const isLast = campaign.attempts(undefined, trial).at(-1)?.attempt === attempt;
  if (!isLast || endedAt === null || cause === INVALID_SCENARIO || campaign.cancelled().has(trial)) return [];
  // How much more to spend is not for us to say.
  if (halt?.cause === BUDGET) return [];
  if (!halt && (saved?.length || cause === BUILD_FAILED)) return [];
  return [['resume', id, ...(halt ? [] : ['--unjudged'])]];
}

function ofReplay(
  { replay, root_cause, recording, live }: Replay,
  execution: Execution | null | undefined,
): string[][] {
  return [
    ...(root_cause && execution?.part('test') ? [['why', `${execution.id}/test`]] : []),
    ...(replay === 'same' || live ? [] : [['replay', recording, '--then-live']]),
  ];
}

/** The free ones come first. */
export function nextCommands(caller: Caller, subject: Subject, execution: Execution | null): string[][] {
  const { name, attempt, campaign } = subject;
  if (isRunning(attempt))
    return [
      ['logs', name, '--follow'],
      ['cancel', name],
    ];
  const step = attempt.timeline.find((span) => span.step !== undefined && span.step === attempt.rootCause?.step)?.step;
  const free = [
    ['logs', name, ...flag('--step', step)],
    ['report', name],
  ];
  if (attempt.replay) return [...free, ...ofReplay(attempt.replay, campaign ? execution?.part('test') : execution)];
  if (attempt.status === 'passed') return free;
  const recording = campaign ? campaign.recordingOf(attempt) : execution?.file(RECORDING_FILE);
  if (attempt.status === 'failed' && recording && exists(recording)) free.push(['replay', name]);
  return [...free, ...ofCommand(caller, subject, execution), ...(campaign ? ofCampaign(campaign, attempt) : [])];
}
