// A trial counts only once its verdict and its evidence are in the store.
import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Answer } from '../../domain/execution.js';
import { HOST_LOST } from '../../domain/ledger.js';
import type { Attempt, TrialVerdict } from '../../domain/trial.js';
import { verdictOfAnswer } from '../../domain/trial-verdict.js';
import { accountOf } from '../../domain/verdicts/account.js';
import { isPastDeadline, OUT_OF_TIME } from '../../domain/verdicts/campaign-stop.js';
import { noVerdict, withEvidence } from '../../domain/verdicts/checks.js';
import { verdictOfError } from '../../domain/verdicts/error.js';
import { withJudge } from '../../domain/verdicts/judge.js';
import type { Execution } from '../executions/execution.js';
import { evidenceOf } from '../report/evidence.js';
import { copyEvidence } from './copy-transcripts.js';
import { JUDGE_LOST, judgedVerdict } from './judge.js';
import { outOfRoom } from './room.js';
import { setupOf } from './setup.js';
import { attemptName, Campaign } from './store.js';
import { testAnswer, testVerdict } from './trial.js';

/** Null if the trial ended before its last step had given one. */
function reachedVerdict(execution: Execution): TrialVerdict | null {
  const preparation = execution.part('prepare');
  const prepared = preparation?.result()?.answer;
  if (preparation && prepared && 'error' in prepared)
    return verdictOfAnswer(preparation.record.request.command, prepared);
  const own = testVerdict(execution);
  if (own?.status !== 'passed' || execution.request('trial').test.judge === undefined) return own;
  const judged = judgedVerdict(execution);
  return judged && withJudge(own, judged);
}

function verdictOfTrial(execution: Execution, answer: Answer): TrialVerdict {
  const request = execution.request('trial');
  if (execution.hasExpired) return noVerdict(HOST_LOST, "The host's lease lapsed, and it stopped the trial.");
  const isCutShort = 'error' in answer && execution.closing()?.ending !== 'completed';
  const reached =
    reachedVerdict(execution) ?? (isCutShort ? verdictOfError(answer.error, accountOf(answer)) : JUDGE_LOST);
  // On a full disk anything fails, a judge too.
  const full = reached.status === 'failed' ? outOfRoom(execution) : null;
  const verdict = full ? noVerdict(full.body.code, full.message, reached.checks) : reached;
  const isLate = verdict.status === 'unjudged' && isPastDeadline(request, Date.now());
  return withEvidence(isLate ? OUT_OF_TIME : verdict, request.directory);
}

/** Returns the answer of the trial's execution. */
export async function publishTrial(execution: Execution, ending: Answer): Promise<Answer> {
  const request = execution.request('trial');
  const { trial, attempt: number, repeat, test, arm, directory } = request;
  const campaign = Campaign.of(execution);
  const place = join('trials', attemptName(request));
  if (campaign.exists && campaign.attempt(request) === null) {
    const endedAt = Date.now();
    const evidence = await copyEvidence(execution, evidenceOf(execution, endedAt), place);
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
      setup: await setupOf(execution, evidence.workers),
    };
    const answer = testAnswer(execution);
    if (answer && test.type === 'workflow') campaign.keepAnswer(request, answer);
    if (!campaign.publish(attempt)) rmSync(campaign.file(place), { recursive: true, force: true });
  }
  const { status, cause, detail } = campaign.attempt(request) ?? noVerdict('no_campaign', 'Its campaign was removed.');
  return { value: { status, cause, detail }, outcome: status };
}
