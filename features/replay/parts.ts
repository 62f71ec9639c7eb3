// The commands that a replay is made of: the preparation, and the recorded command.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { logsOf } from '../../adapters/concorde/logs.js';
import { ADOPTION_TASK, ROOT_MODULE, taskWorktree } from '../../adapters/concorde/project.js';
import type { Snapshot } from '../../adapters/git/snapshot.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Request } from '../../domain/executions/request.js';
import { verdictOfAnswer } from '../../domain/executions/verdict.js';
import { withPaths } from '../../domain/recording/places.js';
import type { Header } from '../../domain/recording/recording.js';
import { type Limits, limitsSchema, sessionCapOf, totalLimitsSchema } from '../../domain/session/limits.js';
import type { Execution } from '../../engine/executions/execution.js';
import type { Part } from '../../engine/lifecycle/hooks.js';
import { readRecord } from '../../system/files/json.js';
import { ADOPTION_GOAL } from '../prepare/steps.js';
import { headerOf } from '../recording/file.js';
import { placesOfReplay } from './environment.js';
import { confinementOf, layoutOf, playedFile, pythonOf, sourceFolder } from './layout.js';
import { requireSafeProject } from './safety.js';
import { SNAPSHOT_FILE } from './stage.js';

/** Whether the project was just as its preparation leaves it. */
function wasFresh({ command, project: { concorde, scenario, files, tasks } }: Header): boolean {
  if (command.name === 'case run') return true;
  const [{ goal = '', modules = [] } = {}] = tasks;
  const hasUsualTasks = scenario
    ? tasks.length === 0
    : tasks.length === 1 && goal === ADOPTION_GOAL && modules.join() === ROOT_MODULE;
  return concorde !== null && files.length === 0 && hasUsualTasks;
}

/** What a replay's workflow decides by. A case prepares its own project. */
export const stepsFor = (header: Header): { prepares: boolean; restores: boolean } => ({
  prepares: header.project.concorde !== null && header.command.name !== 'case run',
  restores: !wasFresh(header),
});

function preparation(replay: Execution, header: Header): Request {
  const [{ checkout, python }, { directory, project }] = [replay.request('replay'), layoutOf(replay, header)];
  const { source, scenario, concorde, tasks } = header.project;
  const [from, workers] = [{ url: sourceFolder(replay), revision: source.commit ?? '' }, concorde?.workers ?? {}];
  if (scenario) {
    const { repository, commit } = readRecord<Snapshot>(replay.file(SNAPSHOT_FILE)) as Snapshot;
    return {
      command: 'dogfood prepare',
      directory,
      project,
      scenario,
      scenarioPath: null,
      checkout: repository,
      commit,
      stock: from,
      workers,
    };
  }
  return {
    ...{ command: 'prepare', project, checkout: checkout ?? '', repository: source.repository ?? '', ...from, workers },
    ...{ task: tasks[0]?.id ?? ADOPTION_TASK, bare: !wasFresh(header), python: pythonOf(python, header) },
  };
}

/** A replay spends nothing, so the recorded caps on cost count only once real models have taken over. */
function limitsOf(replay: Execution, { limits: recorded, interruptions }: Header): Limits {
  const { overrides, thenLive } = replay.request('replay');
  const limits = limitsSchema.parse({ ...recorded, ...overrides });
  const retries = thenLive ? interruptions + limits.retries : interruptions;
  return { ...limits, retries, maxCost: sessionCapOf(limits) };
}

function recordedCommand(replay: Execution, header: Header): Request {
  const [{ checkout, python }, { directory, project }, { command }] = [
    replay.request('replay'),
    layoutOf(replay, header),
    header,
  ];
  const limits = limitsOf(replay, header);
  switch (command.name) {
    case 'run': {
      const { name, ...rest } = command;
      const worktree = taskWorktree(project, command.task);
      return {
        command: name,
        ...rest,
        project,
        worktree,
        checkout: command.via === 'driver' ? checkout : null,
        limits,
      };
    }
    case 'session start': {
      const [cwd, prompt] = [join(project, command.cwd), withPaths(command.prompt, placesOfReplay(replay, header))];
      mkdirSync(cwd, { recursive: true });
      return { command: command.name, project: cwd, prompt, plain: command.plain, limits };
    }
    case 'dogfood run':
      return { command: command.name, directory, project, scenario: command.scenario, limits };
    case 'repair-specs':
      return {
        command: command.name,
        project,
        task: command.task,
        modules: command.modules,
        retry: false,
        limits: totalLimitsSchema.parse(limits),
      };
    case 'case run': {
      const { concorde } = header.project;
      return {
        ...{
          command: command.name,
          project,
          limits,
          url: sourceFolder(replay),
          instanceFile: playedFile(replay),
          label: command.label,
          checks: command.checks,
          keepsRemote: command.keepsRemote,
        },
        grading: { ...command.grading, python: python ?? command.grading.python },
        concorde: concorde && { checkout: checkout ?? '', workers: concorde.workers, via: command.via },
        predictions: join(logsOf(project), 'prediction.jsonl'),
      };
    }
  }
}

export function replayParts(replay: Execution): Record<string, Part> {
  const header = (): Promise<Header> => headerOf(playedFile(replay));
  return {
    prepare: {
      doing: 'Prepare',
      request: async () => preparation(replay, await header()),
      // A fault of Concorde's is a difference, and any other is an error.
      take(answer) {
        if ('error' in answer && verdictOfAnswer('prepare', answer).status !== 'failed')
          throw E2eError.relay(answer.error);
        return 'value' in answer;
      },
    },
    test: {
      doing: 'Replay',
      confinement: confinementOf(replay),
      async request() {
        const recorded = await header();
        if (recorded.command.name !== 'case run')
          await requireSafeProject(
            recorded.project.directory,
            layoutOf(replay, recorded).project,
            replay.environment(),
          );
        return recordedCommand(replay, recorded);
      },
      take: () => true,
    },
  };
}
