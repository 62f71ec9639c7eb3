// A trial counts only once its verdict and its evidence are in the store.
import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Answer } from '../../domain/execution.js';
import { BUDGET, HOST_LOST } from '../../domain/ledger.js';
import type { Attempt, TrialVerdict } from '../../domain/trial.js';
import { judgeVerdict, noVerdict, verdictOfAnswer } from '../../domain/trial-verdict.js';
import type { Execution } from '../executions/execution.js';
import { readExcerpt } from '../files/paths.js';
import { jobsOf } from '../jobs/start.js';
import { evidenceOf } from '../report/evidence.js';
import { copyTranscripts } from './copy-transcripts.js';
import { attemptName, Campaign } from './store.js';

function judgedVerdict(execution: Execution): TrialVerdict | null {
  const judge = jobsOf(execution).findLast(({ marker }) => /\/judge-\d+$/.test(marker));
  const end = judge?.state();
  if (!judge || end?.state !== 'exited' || end.exit.stopped === 'cancel') return null;
  const said = end.exit.refusal ?? `${readExcerpt(judge.file('stdout'))}${readExcerpt(judge.file('stderr'))}`;
  return judgeVerdict(end.exit.status, said, end.exit.stopped === 'deadline');
}

/** Null if the trial ended before its last step had given one. */
function reachedVerdict(execution: Execution): TrialVerdict | null {
  for (const part of ['prepare', 'test'].flatMap((name) => execution.part(name) ?? [])) {
    const answer = part.result()?.answer;
    const verdict = answer && verdictOfAnswer(part.record.request.command, answer);
    if (!verdict || (part.id.endsWith('/prepare') && verdict.status === 'passed')) continue;
    return part.record.request.command === 'session start' && verdict.status !== 'unjudged'
      ? judgedVerdict(execution)
      : verdict;
  }
  return null;
}

function verdictOfTrial(execution: Execution, answer: Answer): TrialVerdict {
  const { deadline, limits } = execution.request('trial');
  if (execution.hasExpired) return noVerdict(HOST_LOST, "The host's lease lapsed, and it stopped the trial.");
  const isCutShort = 'error' in answer && execution.closing()?.ending !== 'completed';
  const { code, detail } = isCutShort
    ? answer.error
    : { code: 'judge_not_run', detail: 'The judge kept losing its process.' };
  const verdict = reachedVerdict(execution) ?? noVerdict(code, detail);
  const isLate = deadline !== null && Date.now() >= deadline - 1000;
  if (isLate && verdict.status === 'unjudged')
    return noVerdict(BUDGET, "The campaign's time ran out during the trial.");
  if (verdict.cause !== 'max_cost' || limits.maxCost === Campaign.of(execution).outline().limits.maxCost)
    return verdict;
  return noVerdict(BUDGET, `It used up its share of the budget, $${limits.maxCost?.toFixed(4)}.`);
}

/** Returns the answer of the trial's execution. */
export async function publishTrial(execution: Execution, ending: Answer): Promise<Answer> {
  const request = execution.request('trial');
  const { trial, attempt: number, repeat, test, arm, directory } = request;
  const campaign = Campaign.of(execution);
  const place = join('trials', attemptName(request));
  if (campaign.exists && campaign.attempt(request) === null) {
    const endedAt = Date.now();
    const evidence = evidenceOf(execution, endedAt);
    const attempt: Attempt = {
      version: 1,
      ...{
        trial,
        attempt: number,
        test: test.name,
        arm: arm.name,
        repeat,
        host: execution.environment().CONCORDE_E2E_HOST || hostname(),
        directory,
      },
      ...execution.redact(verdictOfTrial(execution, ending)),
      ...{ startedAt: execution.record.createdAt, endedAt, ...evidence },
      transcripts: await copyTranscripts(execution, evidence.transcripts, place),
    };
    if (!campaign.publish(attempt)) rmSync(campaign.file(place), { recursive: true, force: true });
  }
  const { status, cause, detail } = campaign.attempt(request) ?? noVerdict('no_campaign', 'Its campaign was removed.');
  return { value: { status, cause, detail }, outcome: status };
}
