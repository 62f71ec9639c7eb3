import { recount } from '../../domain/campaign/ledger.js';
import { samplesAmong } from '../../domain/campaign/replays.js';
import { lastAttempts } from '../../domain/campaign/root-causes.js';
import { steerAfterRejudging } from '../../domain/campaign/steering.js';
import type { Answer } from '../../domain/common/answer.js';
import { messageOf } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { replacesVerdict, wasHeld } from '../../domain/executions/rejudging.js';
import type { Test } from '../../domain/kinds/index.js';
import type { Rejudged } from '../../domain/results/campaigns.js';
import { withEvidence } from '../../domain/verdicts/checks.js';
import { withJudge } from '../../domain/verdicts/judge.js';
import type { TrialVerdict } from '../../domain/verdicts/verdict.js';
import type { Execution } from '../../engine/executions/execution.js';
import type { HookTable } from '../../engine/lifecycle/hooks.js';
import { claimRecord, writeRecord } from '../../system/files/json.js';
import { isDirectory } from '../../system/files/paths.js';
import { awaitJudge } from './judge.js';
import type { Recheck } from './recheck.js';
import { checkAgain } from './recheck.js';
import { attemptName, Campaign } from './store.js';
import { answerWithSummary } from './summary.js';

async function judgeAgain(test: Test, recheck: Omit<Recheck, 'directory'>): Promise<TrialVerdict> {
  const { execution, attempt } = recheck;
  const { directory, host } = attempt;
  if (directory === null || !isDirectory(directory)) throw new Error(`Its directory, on ${host}, is not here.`);
  const own = await checkAgain(test, { ...recheck, directory });
  const hasJudge = own.status === 'passed' && test.judge !== undefined;
  const verdict = hasJudge ? withJudge(own, await awaitJudge(execution, attemptName(attempt), test, directory)) : own;
  if (!replacesVerdict(test, own, verdict)) throw new Error(verdict.detail);
  return withEvidence(verdict, directory);
}

export async function rejudge(table: HookTable, execution: Execution, caller: Environment): Promise<Answer> {
  const campaign = Campaign.of(execution);
  const tests = new Map(
    [...campaign.tests(), ...execution.request('campaign rejudge').tests].map((test) => [test.name, test]),
  );
  const last = lastAttempts(samplesAmong(campaign.outline(), campaign.attempts())).filter(wasHeld);
  const changed: Rejudged['changed'] = [];
  const skipped: Rejudged['skipped'] = [];
  for (const [index, attempt] of last.entries()) {
    const { trial } = attempt;
    execution.report({ step: `Judge trial ${index + 1} of ${last.length} again` });
    try {
      const verdict = await judgeAgain(tests.get(attempt.test) as Test, { table, execution, attempt, caller });
      if (verdict.status !== attempt.status) changed.push({ trial, from: attempt.status, to: verdict.status });
      claimRecord(campaign.attemptFile(attempt).replace(/\.json$/, '.first.json'), attempt);
      writeRecord(campaign.attemptFile(attempt), { ...attempt, rootCause: undefined, ...execution.redact(verdict) });
    } catch (error) {
      skipped.push({ trial, detail: messageOf(error) });
    }
  }
  const ledger = campaign.ledger();
  recount(ledger, lastAttempts(campaign.attempts()), campaign.outline());
  steerAfterRejudging(ledger, campaign.outline());
  campaign.saveLedger(ledger);
  return answerWithSummary(execution, { rejudged: last.length - skipped.length, changed, skipped });
}
