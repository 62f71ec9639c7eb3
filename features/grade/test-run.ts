// One run of a case's tests, in a worktree of its own.

import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { entriesOf, forGit, git } from '../../adapters/git/git.js';
import { changedPaths } from '../../adapters/git/listings.js';
import type { TestRun } from '../../domain/case/grade.js';
import { installedCopy } from '../../domain/case/installed-copy.js';
import { parseReport, type TestReport } from '../../domain/case/test-report.js';
import { E2eError, toErrorBody } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { withoutProviders } from '../../domain/replay/providers.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readText } from '../../system/files/json.js';
import { packageFile } from '../../system/files/package.js';
import { readExcerpt } from '../../system/files/paths.js';
import { commandLine } from '../../system/processes/failure.js';
import { type Interpreter, interpreterFor } from '../environment/interpreter.js';
import { keepLog, logLink } from './log.js';
import { applyPatch, applyTestPatch, putBack } from './patching.js';
import { type Program, type ProgramEnd, runProgram } from './program.js';
import { invocationFor } from './runners.js';
import { addWorktree, removeWorktrees, treeIn } from './worktree.js';

/** What is graded. */
export interface Code {
  /** As a sentence names it. */
  name: string;
  ref: string;
  patch?: Buffer;
  /** Paths whose changes are left out. */
  without?: string[];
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

function environmentIn(scratch: string, { path, env: caller }: Interpreter): Environment {
  return {
    ...Object.fromEntries(Object.entries(forGit(caller)).filter(([name]) => !IGNORED_VARIABLES.includes(name))),
    PWD: treeIn(scratch),
    // Grades that run at once share no temporary files, and leave none.
    TMPDIR: join(scratch, 'tmp'),
    ...(path.length > 0 && { PYTHONPATH: path.join(':') }),
  };
}

/** Throws what is neither a verdict nor something that the graded code could have caused. */
function requireFairEnd(
  program: Program,
  end: ProgramEnd,
  report: TestReport,
  atBase: Set<string>,
  what: string,
  log: string,
): void {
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
  const copy = installedCopy(report, atBase);
  if (copy) {
    const detail = `${during} imported ${copy.path} in place of the graded ${copy.own}. Name the folder that holds that with --pythonpath, or uninstall the copy.`;
    throw new E2eError('tests_not_run', detail, output);
  }
}

async function runIn(scratch: string, execution: Execution, code: Code, caller: Environment): Promise<TestRun> {
  const { grading } = execution.request('grade');
  const { instance, setup, timeout } = grading;
  const cwd = treeIn(scratch);
  const atBase = new Set(
    entriesOf(await git(['ls-tree', '-r', '-z', '--name-only', instance.baseCommit], cwd, caller)),
  );
  const appliedBy = code.patch ? await applyPatch(scratch, code.patch, code.name, caller) : null;
  // A file that also lists the project's dependencies is first installed as the change has it, unless it adds a plugin.
  const isInstalled = (path: string): boolean =>
    /^(setup\.cfg|pyproject\.toml)$/.test(path) && !readText(join(cwd, path))?.includes('pytest11');
  const installed = code.without?.filter(isInstalled) ?? [];
  await putBack(cwd, code.without?.filter((path) => !installed.includes(path)) ?? [], instance, atBase, caller);
  const changed = await changedPaths(cwd, instance.baseCommit, caller);
  const patched = await applyTestPatch(scratch, instance, atBase, caller);
  const interpreter = await interpreterFor(execution, scratch, caller);
  const { python, installFailure } = interpreter;
  await putBack(cwd, installed, instance, atBase, caller);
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
      env,
      stdout,
      stderr,
      timeoutSeconds: timeout,
      doneFile: `${reportFile}.done`,
    };
    const end = await runProgram(program);
    const report = parseReport(readText(reportFile) ?? '');
    requireFairEnd(
      program,
      end,
      report,
      atBase,
      `For ${instance.id ?? 'the case'} at ${code.name}`,
      logLink(execution, code.suffix),
    );
    return { status: end.stopped ? (report.finished ?? end.status) : end.status, report };
  };
  try {
    const prepared =
      setup && (await run([setup], { ...environmentIn(scratch, interpreter), CONCORDE_GRADE_PYTHON: python }));
    const failed = prepared && prepared.status !== 0 ? prepared : null;
    const { name, args, env, noTests, missingFiles } = invocationFor(cwd, instance, patched, atBase);
    const variables = {
      ...environmentIn(scratch, interpreter),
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
      installFailure,
      noTests,
      missingFiles,
      changed: changed.filter((path) => !patched.includes(path)),
      appliedBy,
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
