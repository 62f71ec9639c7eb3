// Reads Concorde's runs. Their folders move while we read, and any file may be missing or broken.

import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isObject, type JsonObject, parseObject, textOrNull } from '../../domain/common/json.js';
import { parseMicros } from '../../domain/common/time.js';
import type { Run } from '../../domain/concorde/runs.js';
import { isLocked } from '../../system/files/flock.js';
import { readText } from '../../system/files/json.js';
import { modifiedAt, namesIn, realPath } from '../../system/files/paths.js';
import { holdsFlock } from '../../system/processes/proc.js';

/** Step `10-` comes after step `2-`. */
function byName(a: string, b: string): number {
  const padded = (name: string): string => name.replace(/^\d+/, (digits) => digits.padStart(12, '0'));
  return padded(a) < padded(b) ? -1 : 1;
}

const childrenOf = (folder: string): string[] =>
  namesIn(folder)
    .sort(byName)
    .map((name) => join(folder, name));

/** The workspace folders of the open tasks, then of the ended ones. */
export const workspacesOf = (runStore: string): string[] =>
  ['tasks', 'history'].flatMap((place) => childrenOf(join(runStore, place))).map((task) => join(task, 'workspace'));

/** The lobby comes first, so a run that leaves it meanwhile is met again further on instead of missed. */
export function runFolders(runStore: string): string[] {
  const lobby = childrenOf(join(runStore, 'lobby'));
  const bound = workspacesOf(runStore).flatMap((workspace) => [
    ...childrenOf(join(workspace, 'runs')),
    ...childrenOf(join(workspace, 'workflow/steps')).map((step) => join(step, 'run')),
  ]);
  return [...lobby, ...bound, ...childrenOf(join(runStore, 'unbound'))];
}

export const runLockOf = (runStore: string, id: string): string => join(runStore, 'locks/runs', `${id}.lock`);

/** Matches what only a runner has open: its run lock, or, from its very start, the output file of a detached one. */
export const RUNNER_FILES = '/\\.concorde/(locks/runs/[^/]+|.+/host\\.out)( \\(deleted\\))?$';

function readObject(file: string): JsonObject | 'missing' | 'broken' {
  try {
    const text = readText(file);
    return text === null ? 'missing' : (parseObject(text) ?? 'broken');
  } catch {
    return 'broken';
  }
}

type Head = Pick<Run, 'id' | 'hostPid' | 'name' | 'phase' | 'startedMicros'>;

/** The progress file alone, which costs no probe of a lock. */
export function peekRun(folder: string): Head | null {
  const progress = readObject(join(folder, 'status.json'));
  return typeof progress === 'string' ? null : headOf(folder, progress);
}

const headOf = (folder: string, progress: JsonObject): Head => ({
  id: textOrNull(progress.run_id) || basename(folder),
  hostPid: typeof progress.host_pid === 'number' ? progress.host_pid : null,
  name: textOrNull(progress.name),
  phase: textOrNull(progress.phase),
  startedMicros: parseMicros(progress.started_at),
});

/** A probe of the lock takes a process of its own, so /proc is asked first. It cannot show a runner in a container. */
function hasRunner(runStore: string, { id, hostPid }: Head): boolean {
  const lock = runLockOf(runStore, id);
  return (hostPid !== null && holdsFlock(hostPid, realPath(lock))) || isLocked(lock);
}

export function readRun(runStore: string, folder: string): Run | 'missing' | 'broken' {
  const progressFile = join(folder, 'status.json');
  const resultFile = join(folder, 'result.json');
  const progress = readObject(progressFile);
  if (typeof progress === 'string') return progress;
  const head = headOf(folder, progress);
  const saysFinished = head.phase === 'finished';
  // The result is read after the probe: a runner writes it before it lets go of its lock.
  const alive = !saysFinished && hasRunner(runStore, head);
  const read = alive ? 'missing' : readObject(resultFile);
  const result = typeof read === 'string' ? null : read;
  const finishedAt = modifiedAt(saysFinished ? progressFile : resultFile);
  if (!existsSync(progressFile)) return 'missing';
  const finished = saysFinished || result !== null;
  return {
    ...head,
    folder,
    progressFile,
    resultFile,
    kind: textOrNull(progress.kind),
    workspace: textOrNull(progress.workspace),
    step: textOrNull(progress.step),
    status: textOrNull(progress.status) ?? textOrNull(result?.status),
    summary: textOrNull(progress.summary) ?? textOrNull(result?.summary),
    state: finished ? 'finished' : alive ? 'running' : 'lost',
    finishedAt: finished ? finishedAt : null,
    errorCode: isObject(result?.error) ? textOrNull(result.error.code) : null,
    resultUnreadable: finished && result === null,
    unattended: existsSync(join(folder, 'host.out')) && basename(dirname(dirname(folder))) !== 'steps',
  };
}

/** What a run's result itself says. `wasBusy`: it did no work, as its wait for the workspace lock ran out. */
export function resultOf({ resultFile }: Run): { status: string | null; wasBusy: boolean } {
  const read = readObject(resultFile);
  const { status, host_evidence: evidence }: JsonObject = typeof read === 'string' ? {} : read;
  const wasBusy = Array.isArray(evidence) && evidence.some((item) => isObject(item) && item.ref === 'workspace_busy');
  return { status: textOrNull(status), wasBusy };
}

export interface Runs {
  runs: Run[];
  /** Progress files that are no JSON object. */
  broken: string[];
}

/** Every run once, at the last place where it was met. */
export function readRuns(runStore: string): Runs {
  for (let attempt = 1; ; attempt += 1) {
    const runs = new Map<string, Run>();
    const broken: string[] = [];
    let moved = false;
    for (const folder of runFolders(runStore)) {
      const run = readRun(runStore, folder);
      if (run === 'broken') broken.push(join(folder, 'status.json'));
      else if (run !== 'missing') runs.set(run.id, run);
      else moved ||= basename(dirname(folder)) === 'lobby' && !existsSync(folder);
    }
    if (!moved || attempt === 3) return { runs: [...runs.values()], broken };
  }
}

/** Oldest first. */
export const runsOfTask = (project: string, task: string): Run[] =>
  readRuns(join(project, '.concorde'))
    .runs.filter(({ workspace }) => workspace === task)
    .sort((a, b) => (a.startedMicros ?? 0) - (b.startedMicros ?? 0));

/** The latest time at which the run of a progress file that cannot be read may have started. */
export function startedNoLaterThan(progressFile: string): number {
  const named = /^r-(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)-/.exec(basename(dirname(progressFile)));
  const second = named && Date.parse(`${named.slice(1, 4).join('-')}T${named.slice(4, 7).join(':')}Z`);
  return Math.min(modifiedAt(progressFile) ?? 0, second ? second + 1000 : Number.POSITIVE_INFINITY);
}
