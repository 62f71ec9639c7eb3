// Judges a campaign's kept trials again, from their directories, with no session.
import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import type { Test } from '../../domain/campaign.js';
import { messageOf, toErrorBody } from '../../domain/errors.js';
import { evaluationOf } from '../../domain/evaluation.js';
import { type Answer, outcomeOf } from '../../domain/execution.js';
import { parseObject } from '../../domain/json.js';
import { recount } from '../../domain/ledger.js';
import { judgeCase } from '../../domain/owners-judge.js';
import type { RequestOf } from '../../domain/request.js';
import type { Environment } from '../../domain/secrets.js';
import type { Attempt, TrialVerdict } from '../../domain/trial.js';
import { verdictOfAnswer, verdictOfTest } from '../../domain/trial-verdict.js';
import { byChecks, failedAt, withEvidence } from '../../domain/verdicts/checks.js';
import { JUDGE_NOT_RUN, withJudge } from '../../domain/verdicts/judge.js';
import { logsOf } from '../concorde/logs.js';
import { ADOPTION_TASK } from '../concorde/project.js';
import { taskWorkflowRecord } from '../concorde/workflow-record.js';
import { openPrepared } from '../dogfood/seal.js';
import { examine } from '../evaluation/evaluate.js';
import { closeExecution } from '../executions/close.js';
import type { Execution } from '../executions/execution.js';
import { claimRecord, readText, writeRecord } from '../files/json.js';
import { isDirectory, namesIn } from '../files/paths.js';
import { grade } from '../grade/grade.js';
import { hideGradeLogs } from '../grade/log.js';
import { evidenceIn, keptFacts } from '../owners/record.js';
import { awaitJudge } from './judge.js';
import { attemptName, Campaign } from './store.js';
import { answerWithSummary } from './summary.js';

async function gradeInPart(
  execution: Execution,
  name: string,
  request: RequestOf<'grade'>,
  caller: Environment,
): Promise<Answer> {
  const part = execution.part(name) ?? execution.addPart(name, request);
  if (part.isOpen) {
    const answer = await grade(part, caller)
      .catch((error: unknown): Answer => ({ error: toErrorBody(error) }))
      .finally(() => hideGradeLogs(request.project));
    part.saveAnswer(answer);
    await closeExecution(part, { ending: 'error' in answer ? 'failed' : 'completed' });
  }
  return part.result()?.answer as Answer;
}

async function gradeAgain(
  execution: Execution,
  name: string,
  what: Pick<RequestOf<'grade'>, 'project' | 'grading'>,
  caller: Environment,
): Promise<TrialVerdict> {
  const request = { command: 'grade', ...what } as const;
  const answer = await gradeInPart(execution, name, { ...request, subject: { ref: 'main' } }, caller);
  if ('value' in answer || answer.error.code !== 'grade_timeout') return verdictOfAnswer('grade', answer);
  // As in `case run`, a timeout is the change's doing if the reference patch keeps to the limit.
  const control = await gradeInPart(execution, `${name}-control`, { ...request, subject: 'validate' }, caller);
  return outcomeOf(control) === 'valid'
    ? failedAt(answer.error.code, answer.error.detail)
    : verdictOfAnswer('grade', answer);
}

/** Earlier releases kept no answer, but the project has the workflow's result. */
function savedWorkflowResult(directory: string): Answer {
  const file = taskWorkflowRecord(directory, ADOPTION_TASK).reports.at(-1);
  if (file === undefined) throw new Error('Its project has no workflow result.');
  return { value: parseObject(readText(file) ?? '') ?? {}, outcome: '' };
}

/** The test's own verdict, without its judge's. */
async function checkAgain(
  execution: Execution,
  test: Test,
  attempt: Attempt,
  directory: string,
  caller: Environment,
): Promise<TrialVerdict> {
  switch (test.type) {
    case 'dogfood': {
      mkdirSync(execution.scratch, { recursive: true });
      const scratch = mkdtempSync(join(execution.scratch, 'trial-'));
      const findings = await examine(openPrepared(execution.home, directory), test.scenario, scratch, caller);
      return verdictOfTest(test, { value: evaluationOf(test.scenario.name, findings), outcome: '' });
    }
    case 'case':
      return gradeAgain(
        execution,
        `trial-${attemptName(attempt)}`,
        { project: directory, grading: test.grading },
        caller,
      );
    case 'owners': {
      const cases = join(logsOf(directory), 'owners');
      const facts = keptFacts(join(cases, namesIn(cases).sort().at(-1) ?? ''));
      return verdictOfTest(test, { value: judgeCase(facts, evidenceIn(facts.directory)), outcome: '' });
    }
    case 'workflow':
      return verdictOfTest(test, Campaign.of(execution).answerOf(attempt) ?? savedWorkflowResult(directory));
    case 'session':
      return byChecks([]);
  }
}

async function judgeAgain(
  execution: Execution,
  test: Test,
  attempt: Attempt,
  caller: Environment,
): Promise<TrialVerdict> {
  const { directory, host } = attempt;
  if (directory === null || !isDirectory(directory)) throw new Error(`Its directory, on ${host}, is not here.`);
  const own = await checkAgain(execution, test, attempt, directory, caller);
  const hasJudge = own.status === 'passed' && test.judge !== undefined;
  const verdict = hasJudge ? withJudge(own, await awaitJudge(execution, attemptName(attempt), test, directory)) : own;
  // A saved error chain that leads to a provider takes a verdict back. A check that cannot be repeated does not.
  const isFromChain = test.type === 'workflow' && own.status === 'unjudged' && own.cause !== 'unknown_result';
  if (verdict.status === 'unjudged' && !isFromChain) throw new Error(verdict.detail);
  return withEvidence(verdict, directory);
}

/** Its test was held, so there is something to judge. */
const wasHeld = ({ status, cause, checks }: Attempt): boolean =>
  cause === JUDGE_NOT_RUN || (status !== 'unjudged' && checks.length > 0 && cause !== 'adoption');

const lastAttempts = (campaign: Campaign): Attempt[] => [
  ...new Map(campaign.attempts().map((attempt) => [attempt.trial, attempt])).values(),
];

export async function rejudge(execution: Execution, caller: Environment): Promise<Answer> {
  const campaign = Campaign.of(execution);
  const tests = new Map(
    [...campaign.tests(), ...execution.request('campaign rejudge').tests].map((test) => [test.name, test]),
  );
  const last = lastAttempts(campaign).filter(wasHeld);
  const changed: object[] = [];
  const skipped: { trial: number; detail: string }[] = [];
  for (const [index, attempt] of last.entries()) {
    const { trial } = attempt;
    execution.report({ step: `Judge trial ${index + 1} of ${last.length} again` });
    try {
      const verdict = await judgeAgain(execution, tests.get(attempt.test) as Test, attempt, caller);
      if (verdict.status !== attempt.status) changed.push({ trial, from: attempt.status, to: verdict.status });
      claimRecord(campaign.attemptFile(attempt).replace(/\.json$/, '.first.json'), attempt);
      writeRecord(campaign.attemptFile(attempt), { ...attempt, rootCause: undefined, ...execution.redact(verdict) });
    } catch (error) {
      skipped.push({ trial, detail: messageOf(error) });
    }
  }
  const ledger = campaign.ledger();
  recount(ledger, lastAttempts(campaign), campaign.outline());
  campaign.saveLedger(ledger);
  return answerWithSummary(execution, { rejudged: last.length - skipped.length, changed, skipped });
}
