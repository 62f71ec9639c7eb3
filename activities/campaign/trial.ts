// A trial on its host: the commands that it is made of, and its judge.
import { mkdir, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { type Assignment, sourceOf } from '../../domain/campaign.js';
import { E2eError } from '../../domain/errors.js';
import { type Limits, OWNERS_DEFAULTS } from '../../domain/limits.js';
import { found, type Look, MOST_LOSSES } from '../../domain/protocol.js';
import type { Request, RequestOf } from '../../domain/request.js';
import type { Environment } from '../../domain/secrets.js';
import { verdictOfAnswer } from '../../domain/trial-verdict.js';
import { logsOf } from '../concorde/logs.js';
import { ADOPTION_TASK, ROOT_MODULE, taskWorktree } from '../concorde/project.js';
import { workerConfiguration } from '../concorde/workers.js';
import { PROJECT } from '../dogfood/directory.js';
import type { Execution } from '../executions/execution.js';
import type { Part } from '../executions/parts.js';
import { isTaken } from '../files/paths.js';
import { commitAll, git } from '../git/git.js';
import { type JobPlan, jobOf, lookAtJob } from '../jobs/start.js';
import { endJob } from '../jobs/stop.js';
import type { Watch } from '../jobs/watcher.js';
import { claimDirectory, projectExists } from '../prepare/directory.js';
import { testDirectory } from '../prepare/request.js';
import { admitRun } from '../run/admit.js';
import { checkoutFor, faultyCloneFor } from './builds.js';
import { assignmentIn, partNameOf, takenSlots } from './hosts.js';
import { attemptName, Campaign } from './store.js';

export function trialRequest(assignment: Assignment, caller: Environment): RequestOf<'trial'> {
  const own = testDirectory(attemptName(assignment), null, caller);
  return { command: 'trial', ...assignment, directory: join(dirname(own), basename(assignment.folder), basename(own)) };
}

/** A host runs only what the store has assigned to one of its slots. */
export function acceptTrial(execution: Execution, { part }: { part: string }): void {
  const { store } = execution.request('worker');
  if (execution.part(part) !== null) return;
  const assigned = takenSlots(store, execution.id).flatMap((number) => assignmentIn(store, execution.id, number) ?? []);
  const assignment = assigned.find((one) => partNameOf(one) === part);
  if (assignment === undefined)
    throw new E2eError('no_execution', `The store assigns no such trial to ${execution.id}.`);
  execution.addPart(part, trialRequest(assignment, execution.environment()));
}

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
    if (!claimDirectory(execution, directory, !isTaken(directory), dirname(directory))) throw projectExists(directory);
    await rm(directory, { recursive: true, force: true });
    await git(
      url === null ? ['init', '-q', '-b', 'main', directory] : ['clone', '-q', '--no-hardlinks', url, directory],
      '/',
      caller,
    );
  }

  async function hold(): Promise<Request> {
    const project = directory;
    const task = (): { project: string; task: string; worktree: string } => ({
      project,
      task: ADOPTION_TASK,
      worktree: taskWorktree(project, ADOPTION_TASK),
    });
    switch (test.type) {
      case 'dogfood':
        return {
          command: 'dogfood run',
          directory,
          project: join(directory, PROJECT),
          scenario: test.scenario,
          limits: limits(),
        };
      case 'workflow': {
        const { via, workflow } = test;
        const args = { module: ROOT_MODULE, mode: 'no-ask' as const, retry: [], restart: {} };
        const request = {
          command: 'run' as const,
          ...task(),
          via,
          workflow,
          checkout: via === 'driver' ? checkout : null,
          args,
          limits: limits(),
        };
        admitRun(request, caller);
        return request;
      }
      case 'owners': {
        const { sessions, wake, grace } = test;
        const { model, timeout, idleTimeout, maxCost, isolated } = limits();
        return {
          command: 'owners',
          ...task(),
          sessions,
          wake,
          grace,
          limit: OWNERS_DEFAULTS.limit,
          model,
          timeout,
          idleTimeout,
          maxCost: maxCost ?? undefined,
          isolated,
        };
      }
      case 'case': {
        const { grading, instanceFile, via } = test;
        const concorde = checkout === null ? null : { checkout, workers: workers(), via };
        const predictions = join(logsOf(project), 'prediction.jsonl');
        return {
          command: 'case run',
          project,
          grading,
          instanceFile,
          url: url ?? undefined,
          campaigns,
          concorde,
          limits: limits(),
          predictions,
          label: arm.name,
        };
      }
      case 'session':
        if (checkout === null) await plainProject();
        return {
          command: 'session start',
          project,
          prompt: test.prompt,
          limits: limits(),
          plain: checkout === null,
          hides: [execution.home, campaigns],
        };
    }
  }

  return {
    prepare: { doing: 'Prepare', request: prepare, take: (answer) => 'value' in answer },
    test: {
      doing: 'Test',
      request: hold,
      take: (answer) => verdictOfAnswer('session start', answer).status !== 'unjudged',
    },
  };
}

export async function runJudge(
  execution: Execution,
  { attempt }: { attempt: number },
  watch: Watch,
): Promise<Look<'done' | 'again'>> {
  const { test, directory } = execution.request('trial');
  if (test.type !== 'session' || execution.part('test')?.isOpen !== false)
    throw new Error(`${execution.id} has nothing to judge`);
  const job = jobOf(execution, `judge-${attempt}`);
  const plan = (): JobPlan => ({ argv: test.judge, cwd: directory, deadlineSeconds: test.judgeTimeout });
  const end = await lookAtJob(execution, job, plan, watch);
  if (end === null) return { pending: true };
  await endJob(job);
  return found(end.state === 'lost' && attempt <= MOST_LOSSES ? 'again' : 'done');
}
