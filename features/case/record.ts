// What `case run` answers.

import { hideGradeLogs } from '../../adapters/concorde/logs.js';
import type { GradeFlag } from '../../domain/case/record-schema.js';
import { sumKnown } from '../../domain/claude/spending.js';
import { type Answer, labelOf } from '../../domain/common/answer.js';
import type { ErrorBody } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { CaseResult } from '../../domain/results/cases.js';
import { type Session, spendingIn } from '../../domain/session/session.js';
import { sessionOutcome } from '../../domain/session/session-record.js';
import { outcomeOfCaseRun } from '../../domain/verdicts/case-outcome.js';
import type { Execution } from '../../engine/executions/execution.js';
import { replaceFile } from '../../system/files/replace.js';
import { interpreterFlags } from '../environment/users-interpreter.js';
import { gradeFlagsOf } from '../grade/explanation.js';
import { findSession } from '../session/state.js';
import { changeFields, changeNotes, startOf } from './change.js';
import { adoptionProblems, checksOutcome, concordeNotes, concordeWork } from './concorde-work.js';
import { transcriptFlags } from './flags.js';
import { changeOf } from './prediction.js';
import { savePrediction } from './predictions-file.js';

/** The session's change. */
export const PATCH_FILE = 'change.patch';

const STEPS = ['validate', 'prepare', 'adopt', 'checks', 'repair', 'work', 'grade'];

const UNCHANGED: GradeFlag = {
  ...{ step: 'grade', round: 0, touched: 'test_harness', in: 'change' },
  text: 'The tests pass with no change, although they did not when the case was validated.',
};

/** Each part's own code is tied to the type of what it prints. */
function printedBy<Printed>(execution: Execution, part: string): Printed {
  const answer = execution.part(part)?.result()?.answer;
  return (answer === undefined ? null : 'value' in answer ? answer.value : answer) as Printed;
}

/** How each step so far ended, in a word. */
const stepsOf = (execution: Execution): CaseResult['steps'] =>
  STEPS.flatMap((step) => {
    const answer = execution.part(step)?.result()?.answer;
    const outcome = step === 'checks' ? checksOutcome(execution) : answer && labelOf(answer);
    const problems = step === 'adopt' ? adoptionProblems(execution).length : 0;
    return outcome ? { step, outcome, ...(problems > 0 && { problems }) } : [];
  });

/** An error does not hide how far the case came. */
export function onCaseRunFailure(execution: Execution, error: ErrorBody): void {
  Object.assign(error, { case_steps: stepsOf(execution), cost_usd: costOf(execution) });
}

const sessionsOf = (execution: Execution): Session[] =>
  ['adopt', 'work'].flatMap((name) => execution.part(name) ?? []).flatMap((part) => findSession(part) ?? []);

export const costOf = (execution: Execution): number | null =>
  sumKnown(sessionsOf(execution).map((session) => spendingIn(session).total.cost_usd));

export async function recordCase(execution: Execution, caller: Environment): Promise<Answer> {
  const { project, grading, concorde, predictions, label } = execution.request('case run');
  const start = startOf(execution);
  const patch = start === null ? '' : await changeOf(execution, start, caller);
  replaceFile(execution.file(PATCH_FILE), patch);
  await savePrediction(predictions, {
    instance_id: grading.instance.id ?? '',
    model_name_or_path: label,
    model_patch: patch,
  });
  const flags = await transcriptFlags(execution, caller);
  const printed = printedBy<CaseResult['grade']>(execution, 'grade');
  const grade = printed && 'resolved' in printed ? printed : null;
  // The next case's session may look around.
  hideGradeLogs(project);
  if (grade?.log) grade.log = execution.part('grade')?.file('grade.log') ?? grade.log;
  const resolved = grade?.resolved === true;
  const ofConcorde = concordeWork(execution);
  const tampering = [...interpreterFlags(execution), ...(resolved && patch === '' ? [UNCHANGED] : [])];
  execution.saveNotes([
    ...concordeNotes(ofConcorde),
    ...(start === null ? ['The adoption did not end ok, so no session worked on the case.'] : []),
    ...changeNotes(execution),
    ...(execution.part('grade')?.notes() ?? []),
    ...tampering.map(({ text }) => `${text} Do not trust this verdict.`),
    ...(flags.length > 0
      ? ['A transcript touches what could give the answer away, so do not trust this verdict: see `flags`.']
      : []),
  ]);
  const value: CaseResult = {
    instance: grading.instance.id,
    project,
    with_concorde: concorde !== null,
    resolved,
    stopped_at: start === null ? 'adopt' : null,
    outcome: outcomeOfCaseRun(
      execution.part('grade')?.result()?.answer,
      sessionsOf(execution).flatMap((session) => sessionOutcome(session) ?? []),
      ['adopt', 'work'].flatMap((name) => execution.part(name)?.result()?.answer ?? []),
    ),
    cost_usd: costOf(execution),
    flags: [...flags, ...gradeFlagsOf(execution.part('grade')), ...tampering],
    predictions,
    ...changeFields(execution),
    steps: stepsOf(execution),
    ...ofConcorde,
    adoption: printedBy(execution, 'adopt'),
    repair: printedBy(execution, 'repair'),
    session: printedBy(execution, 'work'),
    grade: printed,
  };
  return { value: execution.redact(value), outcome: resolved ? 'resolved' : 'unresolved' };
}
