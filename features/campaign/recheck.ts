// How each kind of test is checked again from what its trial left, without its judge.

import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { hideGradeLogs, logsOf } from '../../adapters/concorde/logs.js';
import { ADOPTION_TASK } from '../../adapters/concorde/project.js';
import { taskWorkflowRecord } from '../../adapters/concorde/workflow-record.js';
import type { Attempt } from '../../domain/campaign/attempt.js';
import type { Answer } from '../../domain/common/answer.js';
import { toErrorBody } from '../../domain/common/errors.js';
import { parseObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { evaluationOf } from '../../domain/dogfood/evaluation.js';
import { needsControl, verdictOfRegrade } from '../../domain/executions/rejudging.js';
import type { RequestOf } from '../../domain/executions/request.js';
import type { Test } from '../../domain/kinds/index.js';
import { verdictOfTest } from '../../domain/kinds/index.js';
import { judgeCase } from '../../domain/owners/judge.js';
import { byChecks } from '../../domain/verdicts/checks.js';
import { type TrialVerdict, verdictSchema } from '../../domain/verdicts/verdict.js';
import type { Execution } from '../../engine/executions/execution.js';
import { closeExecution } from '../../engine/lifecycle/close.js';
import type { HookTable } from '../../engine/lifecycle/hooks.js';
import { readText } from '../../system/files/json.js';
import { namesIn } from '../../system/files/paths.js';
import { openPrepared } from '../dogfood/seal.js';
import { examine } from '../evaluation/evaluate.js';
import { withExplanation } from '../grade/explanation.js';
import { grade } from '../grade/grade.js';
import { evidenceIn, keptFacts } from '../owners/record.js';
import { attemptName, Campaign } from './store.js';

export interface Recheck {
  table: HookTable;
  /** That of `campaign rejudge`. */
  execution: Execution;
  attempt: Attempt;
  /** The trial's own. */
  directory: string;
  caller: Environment;
}

async function gradeInPart(
  { table, execution, caller }: Recheck,
  name: string,
  request: RequestOf<'grade'>,
): Promise<Answer> {
  const part = execution.part(name) ?? execution.addPart(name, request);
  if (part.isOpen) {
    const answer = await grade(part, caller)
      .catch((error: unknown): Answer => ({ error: toErrorBody(error) }))
      .finally(() => hideGradeLogs(request.project));
    part.saveAnswer(answer);
    await closeExecution(table, part, { ending: 'error' in answer ? 'failed' : 'completed' });
  }
  return part.result()?.answer as Answer;
}

/** Earlier releases kept no answer, but the project has the workflow's result. */
function savedWorkflowResult(directory: string): Answer {
  const file = taskWorkflowRecord(directory, ADOPTION_TASK).reports.at(-1);
  if (file === undefined) throw new Error('Its project has no workflow result.');
  return { value: parseObject(readText(file) ?? '') ?? {}, outcome: '' };
}

type Rechecker<OneTest> = (test: OneTest, recheck: Recheck) => TrialVerdict | Promise<TrialVerdict>;

const RECHECKERS: { [Type in Test['type']]: Rechecker<Extract<Test, { type: Type }>> } = {
  async dogfood(test, { execution, directory, caller }) {
    mkdirSync(execution.scratch, { recursive: true });
    const scratch = mkdtempSync(join(execution.scratch, 'trial-'));
    const findings = await examine(openPrepared(execution.home, directory), test.scenario, scratch, caller);
    return verdictOfTest(test, { value: evaluationOf(test.scenario.name, findings), outcome: '' });
  },
  async case({ grading }, recheck) {
    const name = `trial-${attemptName(recheck.attempt)}`;
    const request = { command: 'grade', project: recheck.directory, grading } as const;
    const answer = await gradeInPart(recheck, name, { ...request, subject: { ref: 'main' } });
    const control = needsControl(answer)
      ? await gradeInPart(recheck, `${name}-control`, { ...request, subject: 'validate' })
      : null;
    return withExplanation(recheck.execution.part(name), verdictOfRegrade(answer, control));
  },
  owners(test, { directory }) {
    const cases = join(logsOf(directory), 'owners');
    const facts = keptFacts(join(cases, namesIn(cases).sort().at(-1) ?? ''));
    return verdictOfTest(test, { value: judgeCase(facts, evidenceIn(facts.directory)), outcome: '' });
  },
  workflow: (test, { execution, attempt, directory }) =>
    verdictOfTest(test, Campaign.of(execution).answerOf(attempt) ?? savedWorkflowResult(directory)),
  session: () => byChecks([]),
  // It has no checks that could have changed.
  replay: (_, { attempt }) => verdictSchema.parse(attempt),
};

export const checkAgain: Rechecker<Test> = (test, recheck) => (RECHECKERS[test.type] as Rechecker<Test>)(test, recheck);
