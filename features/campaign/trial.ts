// A trial on its host: the commands that it is made of, and its judge.

import { mkdir, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { logsOf } from '../../adapters/concorde/logs.js';
import { ADOPTION_TASK, ROOT_MODULE, taskWorktree } from '../../adapters/concorde/project.js';
import { workerConfiguration } from '../../adapters/concorde/workers.js';
import { commitAll, git } from '../../adapters/git/git.js';
import { type Assignment, sourceOf } from '../../domain/campaign/campaign.js';
import type { Answer } from '../../domain/common/answer.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { Request, RequestOf } from '../../domain/executions/request.js';
import type { TrialAnswers } from '../../domain/executions/trial-verdict.js';
import { verdictBeforeJudge } from '../../domain/executions/trial-verdict.js';
import { kindOf, type Test } from '../../domain/kinds/index.js';
import type { Limits } from '../../domain/session/limits.js';
import { accountOf } from '../../domain/verdicts/account.js';
import type { TrialVerdict } from '../../domain/verdicts/verdict.js';
import type { Execution } from '../../engine/executions/execution.js';
import { jobOf } from '../../engine/jobs/start.js';
import type { Part } from '../../engine/lifecycle/hooks.js';
import { exists } from '../../system/files/paths.js';
import { PROJECT } from '../dogfood/directory.js';
import { claimDirectory, projectExists } from '../prepare/directory.js';
import { testDirectory } from '../prepare/request.js';
import { admitRun } from '../run/admit.js';
import { endAllProcesses } from '../work/end-processes.js';
import { checkoutFor, faultyCloneFor } from './builds.js';
import { attemptName, Campaign } from './store.js';

export function trialRequest(assignment: Assignment, caller: Environment): RequestOf<'trial'> {
  const own = testDirectory(attemptName(assignment), null, caller);
  return { command: 'trial', ...assignment, directory: join(dirname(own), basename(assignment.folder), basename(own)) };
}

export const projectOf = ({ type }: Test, directory: string): string =>
  type === 'dogfood' ? join(directory, PROJECT) : directory;

export function trialParts(execution: Execution): Record<string, Part> {
  const trial = execution.request('trial');
  const { test, arm, directory, deadline } = trial;
  const caller = execution.environment();
  const source = sourceOf(test);
  const url = source ? Campaign.of(execution).repositoryOf(source) : null;
  const checkout = checkoutFor(execution.home, arm);
  const workers = (): Record<string, unknown> => workerConfiguration(checkout ?? '', arm.workerModel ?? undefined);
  const campaigns = dirname(trial.folder);
  // Its keepers hold to the campaign's time even while no worker does.
  const limits = (): Limits => ({
    ...trial.limits,
    timeout: Math.min(trial.limits.timeout, ((deadline ?? Number.POSITIVE_INFINITY) - Date.now()) / 1000),
  });

  async function prepare(): Promise<Request> {
    const from = url ?? join(execution.scratch, 'empty');
    if (url === null) await mkdir(from, { recursive: true }).then(() => commitAll(from, caller));
    const revision = await git(['rev-parse', 'main'], from, caller);
    const common = { checkout: checkout ?? '', workers: workers() };
    if (test.type !== 'dogfood') {
      const project = { project: directory, repository: source?.repository ?? '', revision, url: from };
      return { command: 'prepare', ...common, ...project, task: ADOPTION_TASK, python: null };
    }
    const { scenario, scenarioPath } = test;
    const stock = { clone: faultyCloneFor(execution.home, trial), url: from, revision };
    return {
      command: 'dogfood prepare',
      ...common,
      directory,
      project: join(directory, PROJECT),
      scenario,
      scenarioPath,
      commit: arm.commit ?? '',
      stock,
    };
  }

  /** One command of Git, where a part would take six steps. */
  async function plainProject(): Promise<void> {
    if (!claimDirectory(execution, directory, !exists(directory), dirname(directory))) throw projectExists(directory);
    await rm(directory, { recursive: true, force: true });
    await git(
      url === null ? ['init', '-q', '-b', 'main', directory] : ['clone', '-q', '--no-hardlinks', url, directory],
      '/',
      caller,
    );
  }

  async function hold(): Promise<Request> {
    const project = projectOf(test, directory);
    const request = kindOf(test).request(test, {
      ...{ directory, project, url, arm: arm.name, limits: limits(), home: execution.home, campaigns },
      concorde: checkout === null ? null : { checkout, workers: workers() },
      task: () => ({ project, task: ADOPTION_TASK, worktree: taskWorktree(project, ADOPTION_TASK) }),
      rootModule: ROOT_MODULE,
      validated: trial.validated,
      recordings: (digest) => Campaign.of(execution).played(digest),
      predictions: join(logsOf(project), 'prediction.jsonl'),
    });
    if (request.command === 'run') await admitRun(request, caller);
    if (request.command === 'session start' && request.plain) await plainProject();
    return request;
  }

  /** Whether there is more to do: a scenario whose session a limit cut short is evaluated, and a judge may follow. */
  async function takeTest(answer: Answer): Promise<boolean> {
    const isCutShort = 'error' in answer && accountOf(answer).limit !== null;
    // What is judged must hold still, and spend no more. After a crash, this may be asked again while the judge runs.
    if (isCutShort && !exists(jobOf(execution, 'judge-1').folder)) await endAllProcesses(execution);
    return test.type === 'dogfood'
      ? isCutShort
      : test.judge !== undefined && testVerdict(execution)?.status === 'passed';
  }

  function evaluate(): Request {
    const { project, scenario } = (execution.part('test') ?? execution).request('dogfood run');
    return { command: 'dogfood evaluate', directory, project, scenario };
  }

  return {
    prepare: { doing: 'Prepare', request: prepare, take: (answer) => 'value' in answer },
    test: { doing: 'Test', request: hold, take: takeTest },
    evaluate: { doing: 'Evaluate', request: evaluate, take: () => true },
  };
}

export function answersOf(trial: Execution): TrialAnswers {
  const [prepare, test, evaluate] = ['prepare', 'test', 'evaluate'].map((name) => trial.part(name)?.result());
  return {
    prepare: prepare?.answer,
    test: test?.answer,
    evaluate: evaluate?.answer,
    testEndedAt: test?.endedAt ?? Date.now(),
  };
}

export const testVerdict = (trial: Execution): TrialVerdict | null =>
  verdictBeforeJudge(trial.request('trial'), answersOf(trial), () => Campaign.of(trial).outline().limits);
