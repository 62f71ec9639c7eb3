import { basename, dirname, join } from 'node:path';
import { runStoreOf } from '../../adapters/concorde/project.js';
import { readRuns, workspacesOf } from '../../adapters/concorde/run-store.js';
import { workersOf } from '../../adapters/concorde/worker-records.js';
import { readWorkflowRecord } from '../../adapters/concorde/workflow-record.js';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import { parseObject } from '../../domain/common/json.js';
import type { Run } from '../../domain/concorde/runs.js';
import { unpricedTokensOf, unpricedWarning, type Worker, workersCostOf } from '../../domain/concorde/workers.js';
import type { WorkflowStep } from '../../domain/concorde/workflow-run.js';
import type { ResultOf } from '../../domain/results/index.js';
import type { FileProblem } from '../../domain/results/workflow.js';
import { existingProject, isDirectory, textAt } from '../../system/files/paths.js';

interface RunWorkers {
  workers: Worker[];
  problems: FileProblem[];
}

/** The workers of finished runs, which change no more, by the run's folder. */
export type WorkerCache = Map<string, RunWorkers>;

export interface Snapshot {
  runs: Run[];
  workers: Worker[];
  workflows: Record<string, WorkflowStep[]>;
  /** The files that could not be read. They hide nothing else. */
  problems: FileProblem[];
}

export function watchedRunStore(path: string): string {
  const project = existingProject(path);
  const runStore = runStoreOf(project);
  if (isDirectory(runStore)) return runStore;
  throw new E2eError(
    'no_project',
    `${runStore} does not exist, so ${project} is no Concorde project. Give the root of one.`,
  );
}

const brokenFile = (file: string): FileProblem => ({ file, detail: `${file} is no JSON object.` });

/** Only a worker that tells no start is suspect, which spares reading every record twice. */
function problemOf({ folder, started_at }: Worker): FileProblem | [] {
  const file = join(folder, 'trace.json');
  const text = started_at === null ? textAt(file) : null;
  return text !== null && parseObject(text) === null ? brokenFile(file) : [];
}

function readWorkers(run: Run): RunWorkers {
  try {
    const workers = workersOf(run);
    return { workers, problems: workers.flatMap(problemOf) };
  } catch (error) {
    return { workers: [], problems: [{ file: join(run.folder, 'workers'), detail: messageOf(error) }] };
  }
}

/** A run's folder moves when it leaves the lobby and when its task ends. Its workers are then read at the new place. */
function readRunsAndWorkers(runStore: string, cache: WorkerCache): Omit<Snapshot, 'workflows'> {
  for (let attempt = 1; ; attempt += 1) {
    const { runs, broken } = readRuns(runStore);
    let moved = false;
    const read = runs.map((run) => {
      const known = cache.get(run.folder);
      if (known) return known;
      const found = readWorkers(run);
      if (!isDirectory(run.folder)) moved = true;
      else if (run.state === 'finished') cache.set(run.folder, found);
      return found;
    });
    if (moved && attempt < 3) continue;
    const problems = [...broken.map(brokenFile), ...read.flatMap(({ problems }) => problems)];
    return { runs, workers: read.flatMap(({ workers }) => workers), problems };
  }
}

export function takeSnapshot(runStore: string, cache: WorkerCache = new Map()): Snapshot {
  const { runs, workers, problems } = readRunsAndWorkers(runStore, cache);
  const workflows = new Map<string, WorkflowStep[]>();
  for (const workspace of workspacesOf(runStore)) {
    try {
      const record = readWorkflowRecord(workspace);
      const name = record?.workspace ?? basename(dirname(workspace));
      if (record && !workflows.has(name)) workflows.set(name, record.steps);
    } catch (error) {
      problems.push({ file: join(workspace, 'workflow/trace.json'), detail: messageOf(error) });
    }
  }
  const inLobby = (run: Run): number => Number(dirname(run.folder) === join(runStore, 'lobby'));
  return {
    runs: runs.sort((a, b) => inLobby(a) - inLobby(b)),
    workers,
    workflows: Object.fromEntries(workflows),
    problems,
  };
}

/** The progress file of a run that was killed says `running` for ever. */
export const shownPhase = (run: Run): string | null => (run.state === 'running' ? run.phase : run.state);

export function snapshotRecord({ runs, workers, workflows, problems }: Snapshot): ResultOf<'watch'> {
  const unpriced = unpricedTokensOf(workers);
  return {
    runs: runs.map((run) => {
      const { id, workspace, step, status, summary, folder } = run;
      return { run: id, workspace, phase: shownPhase(run), step, status, summary, folder };
    }),
    workflows,
    workers,
    workers_cost_usd: workersCostOf(workers),
    unpriced_tokens: unpriced,
    ...(unpriced > 0 && { warnings: [unpricedWarning(unpriced)] }),
    ...(problems.length > 0 && { problems }),
  };
}
