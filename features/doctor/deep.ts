// `doctor --deep`: the sample project, prepared with the checkout under test in a folder that goes with the execution.

import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ADOPTION_TASK } from '../../adapters/concorde/project.js';
import { commitAll } from '../../adapters/git/git.js';
import type { Answer } from '../../domain/common/answer.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { Check } from '../../domain/doctor/check.js';
import type { ResultOf } from '../../domain/results/index.js';
import type { Execution } from '../../engine/executions/execution.js';
import type { Part } from '../../engine/lifecycle/hooks.js';
import { packageFile } from '../../system/files/package.js';
import { assumptionsOf } from './assumptions.js';
import { checkLines, type Probe, runProbes } from './check.js';
import { tryWorker } from './worker.js';

const projectOf = (execution: Execution): string => join(execution.scratch, 'cart');

export function doctorParts(execution: Execution): Record<string, Part> {
  const { checkout, workers } = execution.request('doctor');
  const url = join(execution.scratch, 'sample');
  const request: Part['request'] = async () => {
    rmSync(url, { recursive: true, force: true });
    cpSync(packageFile('rehearsal/sample'), url, { recursive: true });
    await commitAll(url, execution.environment());
    const source = { repository: 'demo/cart', revision: 'main', url };
    return {
      command: 'prepare',
      project: projectOf(execution),
      ...source,
      checkout,
      workers,
      task: ADOPTION_TASK,
      python: null,
    };
  };
  return { prepare: { doing: 'Prepare', request, take: () => true } };
}

export async function checkAssumptions(execution: Execution, caller: Environment): Promise<Answer> {
  const { checkout, workers, checks: earlier } = execution.request('doctor');
  const answer = execution.part('prepare')?.result()?.answer;
  const prepared: Check =
    answer && 'error' in answer
      ? {
          check: 'prepare',
          passed: false,
          detail: answer.error.detail,
          remedy: 'Run that command by hand, and mend what it says.',
        }
      : { check: 'prepare', passed: true, detail: 'the installer, init and task open work' };
  const project = projectOf(execution);
  const worker: Probe = [
    'worker',
    'Mend what the detail names. `worker_programs` says whether a program is missing.',
    () => tryWorker({ project, scratch: execution.scratch, workers }, caller),
  ];
  // The last assumption closes the task.
  const deep = prepared.passed
    ? await runProbes(assumptionsOf(project, checkout, caller).toSpliced(-1, 0, worker))
    : [];
  const checks = [...earlier, prepared, ...deep];
  const passed = checks.every((check) => check.passed);
  execution.saveNotes(checkLines([prepared, ...deep]));
  return { value: { passed, checks } satisfies ResultOf<'doctor'>, outcome: passed ? 'passed' : 'failed' };
}
