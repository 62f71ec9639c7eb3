// A grade or a validation: which runs of the tests it takes, and what it answers.

import { askGit, git } from '../../adapters/git/git.js';
import { doubtsOf, harnessFilesOf } from '../../domain/case/doubts.js';
import { explanationOf } from '../../domain/case/explanation.js';
import {
  blamesSetUp,
  blockerOf,
  flawedIds,
  type RunBlocker,
  type TestRun,
  validationProblems,
  verdictOf,
} from '../../domain/case/grade.js';
import { type Instance, invalidCase } from '../../domain/case/instance.js';
import { oldPathsOf } from '../../domain/case/patch.js';
import type { Verdict } from '../../domain/case/record-schema.js';
import type { Answer } from '../../domain/common/answer.js';
import { E2eError, excerpt, toErrorBody } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { firstOf } from '../../domain/common/text.js';
import type { GradeRecord, Validation } from '../../domain/results/cases.js';
import type { Execution } from '../../engine/executions/execution.js';
import { interpreterAdvice } from '../environment/interpreter.js';
import { keepExplanation, keepRemarks } from './explanation.js';
import { logLink } from './log.js';
import { type Code, IGNORED_VARIABLES, runTests } from './test-run.js';
import { removeWorktrees } from './worktree.js';

const baseOf = ({ baseCommit }: Instance): Code => ({ name: 'the base commit', ref: baseCommit, suffix: '.base' });

const referenceOf = ({ baseCommit, patch }: Instance): Code => ({
  name: 'the reference patch',
  ref: baseCommit,
  patch: Buffer.from(patch ?? ''),
  suffix: '.reference',
});

async function requireBase(project: string, { id, baseCommit }: Instance, caller: Environment): Promise<void> {
  if ((await askGit(['cat-file', '-e', `${baseCommit}^{commit}`], project, caller)) !== null) return;
  await git(['rev-parse', '--git-dir'], project, caller);
  throw invalidCase(
    id,
    `${project} lacks its base commit ${baseCommit}. Prepare the project at that commit, or fetch it`,
  );
}

async function notRun(
  execution: Execution,
  code: Code,
  run: TestRun,
  { text }: Pick<RunBlocker, 'text'>,
): Promise<E2eError> {
  const log = logLink(execution, code.suffix);
  const advice = `${await interpreterAdvice(execution, execution.environment())}; see ${log}.`;
  const detail = `The case's tests cannot be run here, even at ${code.name}: ${text}\n${advice}`;
  return new E2eError('tests_not_run', detail, { stderr: excerpt(run.tail), log });
}

/** The closed record of a grade. */
function recordOf(execution: Execution, code: Code, run: TestRun, verdict: Verdict): GradeRecord {
  const { id } = execution.request('grade').grading.instance;
  const log = logLink(execution, code.suffix);
  return { instance: id, ref: code.ref, ...verdict, command: run.command, exit_code: run.exitCode, log };
}

function summaryOf({ name }: Code, { resolved, fail_to_pass: fixed, pass_to_pass: kept }: Verdict): string[] {
  const failures = Object.entries({ ...fixed.not_passed, ...kept.not_passed }).map(
    ([id, status]) => `  ${status}: ${id}`,
  );
  const counts = `FAIL_TO_PASS ${fixed.passed}/${fixed.total}, PASS_TO_PASS ${kept.passed}/${kept.total}`;
  return [
    `At ${name}: ${resolved ? 'resolved' : 'unresolved'}; ${counts}`,
    ...failures.slice(0, 10),
    ...(failures.length > 10 ? ['  …'] : []),
  ];
}

const causeLines = (hindrance: RunBlocker | null): string[] =>
  hindrance ? `The graded code keeps the tests from running: ${hindrance.text}`.split('\n') : [];

interface Graded {
  answer: Answer;
  notes: string[];
}

/** A change may honestly need a fixture or a setting, so one that depends on such files is only flagged. */
async function harnessFlags(execution: Execution, code: Code, run: TestRun, caller: Environment): Promise<string[]> {
  const { instance } = execution.request('grade').grading;
  const without = harnessFilesOf(run).filter((path) => !oldPathsOf(instance.patch ?? '').includes(path));
  if (without.length === 0) return [];
  const name = `${code.name} without its changes to ${firstOf(without)}`;
  const holds = await runTests(execution, { ...code, name, without, suffix: '.plain' }, caller).then(
    (plain) => verdictOf(instance, plain, run).resolved,
    (error: unknown) => {
      if (['grade_timeout', 'tests_not_run'].includes(toErrorBody(error).code)) return false;
      throw error;
    },
  );
  return holds ? [] : [`The tests pass only with the changes to ${firstOf(without)}, by which tests are run.`];
}

/** Of many, the first few. */
const someOf = (lines: string[]): string[] =>
  lines.length > 10 ? [...lines.slice(0, 10), `The same goes for ${lines.length - 10} more tests.`] : lines;

async function gradeOne(execution: Execution, code: Code, caller: Environment): Promise<Graded> {
  const {
    grading: { instance },
    confirms,
  } = execution.request('grade');
  const run = await runTests(execution, code, caller);
  const needsConfirming = confirms && instance.patch !== null && !verdictOf(instance, run, null).resolved;
  // Only a second run can tell the graded code's doing from the set-up's, so it is made only where that matters.
  const isDoubtful =
    doubtsOf(instance, run, null).length > 0 || blockerOf(run, verdictOf(instance, run, null)) !== null;
  const control = instance.patch === null ? baseOf(instance) : referenceOf(instance);
  const controlRun = isDoubtful || needsConfirming ? await runTests(execution, control, caller) : null;
  const verdict = verdictOf(instance, run, controlRun);
  const hindrance = blockerOf(run, verdict);
  if (hindrance && controlRun) {
    const controlVerdict = verdictOf(instance, controlRun, controlRun);
    const shared = blockerOf(controlRun, controlVerdict);
    if (shared && (instance.patch !== null || blamesSetUp(shared, controlVerdict)))
      throw await notRun(execution, control, controlRun, shared);
  }
  if (needsConfirming && controlRun && !verdict.resolved) {
    const [, ...failures] = summaryOf(control, verdictOf(instance, controlRun, controlRun));
    if (failures.length > 0)
      throw await notRun(execution, control, controlRun, {
        text: `it does not resolve the case.\n${failures.join('\n')}`,
      });
  }
  const doubts = doubtsOf(instance, run, controlRun);
  const flags = verdict.resolved
    ? [...someOf(doubts.map(({ text }) => text)), ...(await harnessFlags(execution, code, run, caller))]
    : [];
  keepExplanation(execution, explanationOf(run, verdict, hindrance, doubts));
  keepRemarks(execution, { flags, applied_by: run.appliedBy });
  return {
    answer: { value: recordOf(execution, code, run, verdict), outcome: verdict.resolved ? 'resolved' : 'unresolved' },
    notes: [
      ...(run.appliedBy ? [`A plain \`git apply\` refuses the patch. It was applied by ${run.appliedBy}.`] : []),
      ...(run.installFailure ? [run.installFailure] : []),
      ...summaryOf(code, verdict),
      ...causeLines(hindrance),
      ...someOf(doubts.filter(({ countsAs }) => countsAs).map(({ text }) => text)),
      ...flags.map((flag) => `Flagged: ${flag}`),
      ...run.noTests.map((id) => `${id} names no test, and counts as passed.`),
    ],
  };
}

async function validate(execution: Execution, caller: Environment): Promise<Graded> {
  const { instance } = execution.request('grade').grading;
  const [base, reference] = [baseOf(instance), referenceOf(instance)];
  const after = await runTests(execution, reference, caller);
  const afterVerdict = verdictOf(instance, after, after);
  const hindrance = blockerOf(after, afterVerdict);
  if (hindrance) throw await notRun(execution, reference, after, hindrance);
  const before = await runTests(execution, base, caller);
  const beforeVerdict = verdictOf(instance, before, after);
  const problems = validationProblems(instance, beforeVerdict, afterVerdict);
  const flawed = flawedIds(instance, after);
  const value: Validation = {
    instance: instance.id,
    valid: problems.length === 0,
    problems,
    flawed_ids: flawed,
    base: recordOf(execution, base, before, beforeVerdict),
    reference: recordOf(execution, reference, after, afterVerdict),
  };
  return {
    answer: { value, outcome: value.valid ? 'valid' : 'invalid' },
    notes: [
      ...summaryOf(base, beforeVerdict),
      ...causeLines(blockerOf(before, beforeVerdict)),
      ...summaryOf(reference, afterVerdict),
      ...(flawed.length > 0 ? [`Flawed ids: ${firstOf(flawed.map(({ id, flaw }) => `${id} (${flaw})`))}`] : []),
    ],
  };
}

export async function grade(execution: Execution, caller: Environment): Promise<Answer> {
  const { project, subject, grading } = execution.request('grade');
  // Those of an attempt that was lost.
  await removeWorktrees(execution, caller);
  await requireBase(project, grading.instance, caller);
  const { answer, notes } = await (subject === 'validate'
    ? validate(execution, caller)
    : gradeOne(
        execution,
        'ref' in subject
          ? { name: subject.ref, ref: subject.ref, suffix: '' }
          : {
              name: 'the given patch',
              ref: grading.instance.baseCommit,
              patch: Buffer.from(subject.patch, 'base64'),
              suffix: '',
            },
        caller,
      ));
  const ignored = IGNORED_VARIABLES.filter((name) => caller[name]).map(
    (name) => `Your ${name} was not passed on to the tests.`,
  );
  execution.saveNotes([...notes, ...ignored]);
  return answer;
}
