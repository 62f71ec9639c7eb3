// The verdict on one run of a case's tests, and whose fault it is when they could not be run.
import { firstOf } from '../common/text.js';
import { doubtsOf } from './doubts.js';
import type { Instance } from './instance.js';
import type { FlawedId, Tally, Verdict } from './record-schema.js';
import { hasFailed, matchesOf, type Reported, type TestReport } from './test-report.js';

/** One run of the tests on one state of the code. */
export interface TestRun extends TestReport {
  runner: string;
  command: string[];
  exitCode: number;
  /** The end of its output. */
  tail: string;
  /** How --setup failed. The tests were then not run. */
  installFailure?: string;
  setupFailure: string | null;
  noTests: string[];
  missingFiles: string[];
  /** The paths in which the graded code differs from the base commit, less those of the test patch. */
  changed: string[];
  /** The command that applied the patch, if a plain `git apply` did not. */
  appliedBy: string | null;
}

const NOT_RUN = 'not run';
const FIXED = ['PASSED', 'XFAIL'];
const KEPT = [...FIXED, 'SKIPPED'];

/** `refused` has the statuses of the tests whose own do not count. */
function tally(ids: string[], passing: string[], run: TestRun, refused: Map<string, string>): Tally {
  const passes = ({ test, status }: Reported): boolean => passing.includes(status) && !refused.has(test);
  const failures = ids
    .filter((id) => !run.noTests.includes(id))
    .flatMap((id): [string, string][] => {
      const { tests } = matchesOf(id, run.tests);
      const [first] = tests;
      if (first === undefined || new Set(tests.map(passes)).size > 1) return [[id, NOT_RUN]];
      return passes(first) ? [] : [[id, refused.get(first.test) ?? first.status]];
    });
  return { passed: ids.length - failures.length, total: ids.length, not_passed: Object.fromEntries(failures) };
}

export function verdictOf(instance: Instance, run: TestRun, control: TestReport | null): Verdict {
  const refused = new Map(
    doubtsOf(instance, run, control).flatMap(({ test, countsAs }) => (countsAs ? [[test, countsAs] as const] : [])),
  );
  const lists = {
    fail_to_pass: tally(instance.failToPass, FIXED, run, refused),
    pass_to_pass: tally(instance.passToPass, KEPT, run, refused),
  };
  return { resolved: Object.values(lists).every(({ passed, total }) => passed === total), ...lists };
}

export interface RunBlocker {
  text: string;
  /** It cannot come from a bug that the case is about. */
  isOfSetUp: boolean;
  /** The bug could cause it too, so only the reference patch can tell. */
  isFaint?: boolean;
  /** The file that could not be loaded. */
  file?: string;
}

const lastLines = (text: string): string => text.trim().split('\n').slice(-6).join('\n').slice(-1000);

/** With a dot, the name is of a module within a package that was found, and the fix may be what adds it. */
const lacksPackage = (text: string): boolean => /(No module named|could not import|fixture) '?\w+('|$)/m.test(text);

/** What kept an unresolved case's tests from running, or null if they ran and simply did not pass. */
export function blockerOf(run: TestRun, verdict: Verdict): RunBlocker | null {
  if (verdict.resolved) return null;
  const { runner, tail, exitCode, missingFiles, setupFailure } = run;
  const because = (what: string, said: string): RunBlocker => ({
    text: `${what}: ${lastLines(said)}`,
    isOfSetUp: lacksPackage(said),
  });
  if (setupFailure !== null) return { text: `${setupFailure}: ${lastLines(tail)}`, isOfSetUp: true };
  if (!run.started) return { ...because(`${runner} did not start`, tail), isOfSetUp: true };
  if (missingFiles.length > 0)
    return { text: `the tree has no ${firstOf(missingFiles)}, in which the case lists tests`, isOfSetUp: true };
  const [trouble] = run.troubles;
  if (trouble?.trouble === 'load')
    return {
      ...because(`${runner} could not load ${trouble.where || 'the tests'}`, trouble.text),
      file: trouble.where,
    };
  if (trouble) return because(`${runner} crashed`, trouble.text);
  if (run.finished === null || run.finished > 1 || run.tests.size === 0)
    return because(`${runner} ended with status ${exitCode} before it had run the tests`, tail);

  const notPassed = Object.keys({ ...verdict.fail_to_pass.not_passed, ...verdict.pass_to_pass.not_passed });
  const tests = notPassed.flatMap((id) => matchesOf(id, run.tests).tests);
  const lacking = tests.find(({ missing }) => missing);
  if (lacking) return because(`${lacking.test} lacks what it needs`, lacking.missing ?? '');
  const unprepared = tests.find(({ in_fixture }) => in_fixture);
  if (unprepared)
    return { ...because(`a fixture of ${unprepared.test} fails`, unprepared.failure?.message ?? ''), isFaint: true };
  const allFail = [...run.tests.values()].every(hasFailed);
  return allFail && verdict.pass_to_pass.total > 0 ? { ...because('every test fails', tail), isFaint: true } : null;
}

/** Whether a hindrance that the base commit has too is the set-up's. There, every test of PASS_TO_PASS must load. */
export const blamesSetUp = ({ isOfSetUp, isFaint, file = '' }: RunBlocker, { pass_to_pass: kept }: Verdict): boolean =>
  !isFaint && (isOfSetUp || Object.keys(kept.not_passed).some((id) => id.startsWith(file)));

export const flawedIds = ({ failToPass, passToPass }: Instance, run: TestRun): FlawedId[] =>
  [...new Set([...failToPass, ...passToPass])].flatMap((id): FlawedId[] => {
    if (run.noTests.includes(id)) return [{ id, flaw: 'no_test', tests: 0 }];
    const { flaw, tests } = matchesOf(id, run.tests);
    return flaw === null ? [] : [{ id, flaw, tests: tests.length }];
  });

/** What keeps a case from being fit to test with. */
export function validationProblems({ failToPass }: Instance, base: Verdict, reference: Verdict): string[] {
  const failures = Object.entries({ ...reference.fail_to_pass.not_passed, ...reference.pass_to_pass.not_passed });
  const isFixedAlready = base.fail_to_pass.passed === base.fail_to_pass.total;
  return [
    ...(isFixedAlready ? failToPass.map((id) => `${id} passes at the base commit already`) : []),
    ...failures.map(([id, status]) => `${id} is ${status} with the reference patch`),
  ];
}
