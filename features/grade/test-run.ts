// One run of a case's tests, in a worktree of its own.

import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { entriesOf, forGit, git, IN_OUR_WORKTREE } from '../../adapters/git/git.js';
import { treeOf } from '../../adapters/git/listings.js';
import type { TestRun } from '../../domain/case/grade.js';
import type { Grading } from '../../domain/case/instance.js';
import { parseReport, type TestReport } from '../../domain/case/test-report.js';
import { E2eError, toErrorBody } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { withoutProviders } from '../../domain/replay/providers.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readText } from '../../system/files/json.js';
import { packageFile } from '../../system/files/package.js';
import { readExcerpt } from '../../system/files/paths.js';
import { commandLine } from '../../system/processes/failure.js';
import { interpreterFor } from '../environment/interpreter.js';
import { keepLog, logLink } from './log.js';
import { applyPatch, applyTestPatch } from './patching.js';
import { type Program, type ProgramEnd, runProgram } from './program.js';
import { invocationFor } from './runners.js';
import { addWorktree, removeWorktrees, treeIn } from './worktree.js';

/** What is graded. */
export interface Code {
  /** As a sentence names it. */
  name: string;
  ref: string;
  patch?: Buffer;
  /** Of its log's name. */
  suffix: string;
}

/** With any of these, the caller's shell would have a say in the verdict. */
export const IGNORED_VARIABLES = [
  'PYTEST_ADDOPTS',
  'PYTEST_PLUGINS',
  'PYTEST_DISABLE_PLUGIN_AUTOLOAD',
  'PYTHONOPTIMIZE',
  'PYTHONSAFEPATH',
  'PYTHONWARNINGS',
];

/** Any other signal is how a program crashes. */
const FROM_OUTSIDE = ['SIGKILL', 'SIGTERM', 'SIGINT', 'SIGHUP', 'SIGQUIT'] as const;

function environmentIn(scratch: string, roots: string[], caller: Environment): Environment {
  const path = [...roots.map((root) => join(treeIn(scratch), root)), caller.PYTHONPATH, join(scratch, 'plugin')];
  return {
    ...Object.fromEntries(Object.entries(forGit(caller)).filter(([name]) => !IGNORED_VARIABLES.includes(name))),
    PWD: treeIn(scratch),
    // Grades that run at once share no temporary files, and leave none.
    TMPDIR: join(scratch, 'tmp'),
    PYTHONPATH: path.filter(Boolean).join(':'),
  };
}

/** Throws what is neither a verdict nor something that the graded code could have caused. */
function requireFairEnd(program: Program, end: ProgramEnd, report: TestReport, what: string, log: string): void {
  const output = { stdout: readExcerpt(program.stdout), stderr: readExcerpt(program.stderr), log };
  const during = `${what}, \`${commandLine(program.argv)}\``;
  if (end.stopped === 'timeout') {
    const detail = `${during} ran over ${program.timeoutSeconds} seconds and was stopped. See ${log}; --timeout allows longer.`;
    throw new E2eError('grade_timeout', detail, output);
  }
  const signal = FROM_OUTSIDE.find((name) => end.status === -constants.signals[name] && report.finished === null);
  if (signal || report.troubles.some(({ trouble }) => trouble === 'interrupted')) {
    const detail = `${during} was killed from outside by ${signal ?? 'SIGINT'}, so there is no verdict. Check for a lack of memory, and grade again.`;
    throw new E2eError('tests_killed', detail, output);
  }
  const copy = report.troubles.find(({ trouble }) => trouble === 'installed_copy');
  if (copy) {
    const detail = `${during} imported ${copy.text} in place of the graded ${copy.where}. Name the folder that holds that with --pythonpath.`;
    throw new E2eError('tests_not_run', detail, output);
  }
}

async function ownFiles(
  { instance }: Grading,
  report: TestReport,
  patched: string[],
  tree: string,
  caller: Environment,
): Promise<string[]> {
  const files = [
    ...new Set(
      [...report.tests.values()].flatMap(({ status, expected_in }) => (status === 'XFAIL' && expected_in) || []),
    ),
  ];
  if (files.every((file) => patched.includes(file))) return files;
  const changed = entriesOf(
    await git(
      [...IN_OUR_WORKTREE, 'diff', '--name-only', '--no-renames', '-z', instance.baseCommit, '--'],
      tree,
      caller,
    ),
  );
  return files.filter((file) => patched.includes(file) || !changed.includes(file));
}

async function runIn(scratch: string, execution: Execution, code: Code, caller: Environment): Promise<TestRun> {
  const { grading } = execution.request('grade');
  const { instance, setup, timeout } = grading;
  const cwd = treeIn(scratch);
  if (code.patch) await applyPatch(scratch, code.patch, code.name, caller);
  const patched = await applyTestPatch(scratch, instance, caller);
  const { python, roots: pythonpath, variables: own } = await interpreterFor(execution, scratch, caller);
  const atBase = entriesOf(await git(['ls-tree', '-z', '--name-only', instance.baseCommit], cwd, caller));
  const [stdout, stderr, reportFile] = ['stdout', 'stderr', 'report.jsonl'].map((name) => join(scratch, name)) as [
    string,
    string,
    string,
  ];
  for (const file of [stdout, stderr]) writeFileSync(file, '');
  mkdirSync(join(scratch, 'tmp'));
  cpSync(packageFile('features/grade/runners'), join(scratch, 'plugin'), { recursive: true });

  const run = async (argv: Program['argv'], env: Environment): Promise<{ status: number; report: TestReport }> => {
    const program = {
      argv,
      cwd,
      env: { ...env, ...own },
      stdout,
      stderr,
      timeoutSeconds: timeout,
      doneFile: `${reportFile}.done`,
    };
    const end = await runProgram(program);
    const report = parseReport(readText(reportFile) ?? '');
    // A module that the change added may by chance have the name of an installed one.
    for (const copy of report.troubles.filter(({ trouble }) => trouble === 'installed_copy'))
      if ((await treeOf(instance.baseCommit, [copy.where], cwd, caller)).size === 0)
        report.troubles.splice(report.troubles.indexOf(copy), 1);
    requireFairEnd(
      program,
      end,
      report,
      `For ${instance.id ?? 'the case'} at ${code.name}`,
      logLink(execution, code.suffix),
    );
    return { status: end.stopped ? (report.finished ?? end.status) : end.status, report };
  };
  try {
    const prepared =
      setup && (await run([setup], { ...environmentIn(scratch, pythonpath, caller), CONCORDE_GRADE_PYTHON: python }));
    const failed = prepared && prepared.status !== 0 ? prepared : null;
    const { name, args, env, roots, noTests, missingFiles } = invocationFor(cwd, instance, patched, atBase);
    const variables = {
      ...environmentIn(scratch, [...pythonpath, ...roots], caller),
      ...env,
      CONCORDE_GRADE_REPORT: reportFile,
    };
    const { status, report } = failed ?? (await run([python, ...args], variables));
    return {
      ...report,
      runner: name,
      command: [python, ...args],
      exitCode: status,
      tail: readExcerpt(stderr).trim() || readExcerpt(stdout),
      setupFailure: failed && `the set-up ${setup} exited with status ${status}`,
      noTests,
      missingFiles,
      ownFiles: await ownFiles(grading, report, patched, cwd, caller),
    };
  } finally {
    await keepLog(execution, code.suffix, [stdout, stderr]);
  }
}

const isReplayed = ({ parent }: Execution): boolean => parent?.record.confinement !== undefined;

export async function runTests(execution: Execution, code: Code, caller: Environment): Promise<TestRun> {
  execution.report({ step: `Run the case's tests at ${code.name}` });
  let run: TestRun;
  try {
    run = await runIn(
      await addWorktree(execution, code.ref, caller),
      execution,
      code,
      isReplayed(execution) ? withoutProviders(caller) : caller,
    );
  } catch (error) {
    await removeWorktrees(execution, caller, toErrorBody(error));
    throw error;
  }
  await removeWorktrees(execution, caller);
  return run;
}
