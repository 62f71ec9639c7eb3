// The commands to go on with, each as its arguments.
import { dirname } from 'node:path';
import { ADOPTION_TASK, ROOT_MODULE } from '../../adapters/concorde/project.js';
import type { Attempt } from '../../domain/campaign/attempt.js';
import { isRunning } from '../../domain/campaign/no-result.js';
import { withoutLabel } from '../../domain/concorde/workflow-run.js';
import type { RequestOf } from '../../domain/executions/request.js';
import type { Execution } from '../../engine/executions/execution.js';
import { isDirectory } from '../../system/files/paths.js';
import type { Campaign } from '../campaign/store.js';

export interface Subject {
  /** As a command takes it. */
  name: string;
  attempt: Attempt;
  /** That of a trial. */
  campaign: Campaign | null;
}

const flag = (name: string, value: string | number | null | undefined, usual?: string): string[] =>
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

/** The same run again. A trial's limits were its share of a budget, and are left out. */
function rerun(
  { project, via, workflow, task, args, limits }: RequestOf<'run'>,
  { attempt, campaign }: Subject,
): string[] {
  return [
    ...['run', project, ...flag('--via', via, 'claude'), ...flag('--workflow', workflow, 'brownfield')],
    ...[...flag('--task', task, ADOPTION_TASK), ...flag('--module', args.module, ROOT_MODULE)],
    ...flag('--mode', args.mode, 'no-ask'),
    ...Object.entries(args.restart).flatMap((pair) => ['--restart', pair.join('=')]),
    ...(via === 'claude' ? flag('--model', limits.model) : []),
    ...(campaign ? [] : capsOf(limits, via)),
    ...(attempt.status === 'failed' ? ['--reinstall'] : []),
    ...flag('--retry', stepToRetry(attempt)),
  ];
}

const capsOf = ({ maxCost, maxTotalCost, maxUnpricedTokens }: RequestOf<'run'>['limits'], via: string): string[] => [
  ...(via === 'claude' && maxCost !== maxTotalCost ? flag('--max-cost', maxCost) : []),
  ...flag('--max-total-cost', maxTotalCost),
  ...flag('--max-unpriced-tokens', maxUnpricedTokens),
];

function ofCommand(subject: Subject, execution: Execution | null): string[][] {
  const { attempt, campaign } = subject;
  const request = (campaign ? execution?.part('test') : execution)?.record.request;
  if (request?.command === 'run' && isDirectory(request.project) && attempt.cause !== 'judge')
    return [rerun(request, subject)];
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

function ofCampaign(campaign: Campaign, { status, trial }: Attempt): string[][] {
  const { id } = campaign;
  if (status === 'failed') return campaign.outline().file ? [['campaign', 'run', '--failed-in', id]] : [];
  const isToRetry = campaign.ledger().endedAt !== null && !campaign.cancelled().has(trial);
  return isToRetry ? [['resume', id, '--unjudged']] : [];
}

/** The free ones come first. */
export function nextCommands(subject: Subject, execution: Execution | null): string[][] {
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
  if (attempt.status === 'passed') return free;
  return [...free, ...ofCommand(subject, execution), ...(campaign ? ofCampaign(campaign, attempt) : [])];
}
