import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import type { Answer } from '../../domain/common/answer.js';
import type { Environment } from '../../domain/common/secrets.js';
import {
  classify,
  evaluationOf,
  type Finding,
  type Findings,
  findingsSchema,
} from '../../domain/dogfood/evaluation.js';
import type { Scenario } from '../../domain/dogfood/scenario.js';
import type { EvaluatedSession } from '../../domain/results/dogfood.js';
import { sessionOutcome } from '../../domain/session/session-record.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readRecord, writeRecord } from '../../system/files/json.js';
import { EVALUATION } from '../dogfood/directory.js';
import { openPrepared, type Prepared } from '../dogfood/seal.js';
import { findSession, recordOf } from '../session/state.js';
import { cloneProblems, rewrittenRecords } from './clone.js';
import { installationProblems } from './installation.js';
import { cloneForReports, readReports, reportsAccepted, reportsChecked } from './reports.js';
import { openSubject, type Subject } from './subject.js';
import { noWorkaround } from './workaround.js';

export const findFindings = (execution: Execution): Findings | null =>
  readRecord(execution.file('findings.json'), findingsSchema);

function untouched({ baselines, trusted, directory }: Subject): string {
  const found = 'the clone and the installation are as they were prepared';
  if (baselines === null) return `${found}, as far as dogfood.json records them`;
  return trusted === directory ? `${found}, by baselines of which this CONCORDE_E2E_HOME has no copy` : found;
}

export async function examine(
  prepared: Prepared,
  scenario: Scenario,
  scratch: string,
  caller: Environment,
): Promise<Findings> {
  const subject = await openSubject(prepared, scratch, caller);
  const reports = readReports(subject);
  const [intake, clone, { primary, elsewhere }, workaround] = await Promise.all([
    reports.length > 0 && subject.hasFault ? cloneForReports(subject) : null,
    cloneProblems(subject),
    installationProblems(subject),
    noWorkaround(subject),
  ]);
  const problems = [...rewrittenRecords(subject), ...clone, ...primary, ...elsewhere];
  const findings: Finding[] = [
    { check: 'concorde_untouched', problems, found: untouched(subject) },
    ...(await Promise.all([
      reportsChecked(subject, reports, intake, primary.length === 0),
      reportsAccepted(subject, reports, intake),
    ])),
    classify(reports, scenario.expect),
    workaround,
  ];
  return { reports: reports.map(({ name }) => name), findings };
}

export async function evaluate(execution: Execution, caller: Environment): Promise<Answer> {
  const { directory, scenario } = execution.request('dogfood run', 'dogfood evaluate');
  mkdirSync(execution.scratch, { recursive: true });
  const scratch = mkdtempSync(join(execution.scratch, 'evaluation-'));
  const found = execution.redact(await examine(openPrepared(execution.home, directory), scenario, scratch, caller));
  const evaluation = evaluationOf(scenario.name, found);
  writeRecord(execution.file('findings.json'), found);
  writeRecord(join(directory, EVALUATION), evaluation);
  const session = findSession(execution);
  return {
    value: session
      ? ({
          session: recordOf(execution, session),
          evaluation,
          outcome: sessionOutcome(session),
        } satisfies EvaluatedSession)
      : evaluation,
    outcome: evaluation.passed ? 'passed' : 'failed',
  };
}
