// Processes as Linux's /proc shows them. Any of them may end, or be someone else's, while we read.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { E2eError } from '../../domain/common/errors.js';
import type { ProcessId } from '../../domain/protocol/job.js';

export interface LiveProcess extends ProcessId {
  parent: number;
  group: number;
}

function attempt<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
}

let boot: string | null = null;

function bootId(): string {
  boot ??= attempt(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim());
  if (boot !== null) return boot;
  throw new E2eError('unsupported_platform', `This command needs Linux's /proc, which ${process.platform} lacks here.`);
}

/** The process with this pid, unless there is none or only its zombie. */
function liveProcess(pid: number): LiveProcess | null {
  const thisBoot = bootId();
  const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  if (!stat) return null;
  // The name in parentheses may itself hold spaces and parentheses.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  // A killed process is a zombie as soon as its first thread is gone, while the others may still hold its files.
  if (fields[0] === 'X' || (fields[0] === 'Z' && Number(fields[17]) <= 1)) return null;
  return { boot: thisBoot, pid, start: Number(fields[19]), parent: Number(fields[1]), group: Number(fields[2]) };
}

export function identify(pid: number): ProcessId | null {
  const live = liveProcess(pid);
  return live && { boot: live.boot, pid, start: live.start };
}

export const self = (): ProcessId => identify(process.pid) as ProcessId;

export const isSame = (a: ProcessId, b: ProcessId): boolean =>
  a.pid === b.pid && a.start === b.start && a.boot === b.boot;

export function isAlive(id: ProcessId | null | undefined): boolean {
  const live = id && liveProcess(id.pid);
  return Boolean(live && isSame(live, id));
}

export const allProcesses = (): LiveProcess[] =>
  readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? (liveProcess(Number(name)) ?? []) : []));

/** The value that a variable had when the process started. */
export function variableOf(pid: number, name: string): string | null {
  const entries = attempt(() => readFileSync(`/proc/${pid}/environ`, 'utf8'))?.split('\0');
  return entries?.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1) ?? null;
}

export const argumentsOf = (pid: number): string[] =>
  attempt(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8'))?.split('\0') ?? [];

/** Whether the process has the exclusive flock(2) on a file, which is given by its real path. */
export const holdsFlock = (pid: number, file: string): boolean =>
  (attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? []).some(
    (descriptor) =>
      attempt(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`)) === file &&
      /^lock:.* FLOCK .* WRITE /m.test(attempt(() => readFileSync(`/proc/${pid}/fdinfo/${descriptor}`, 'utf8')) ?? ''),
  );

export const workingDirectoryOf = (pid: number): string | null => attempt(() => readlinkSync(`/proc/${pid}/cwd`));

export const openFilesOf = (pid: number): string[] =>
  (attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? []).flatMap(
    (descriptor) => attempt(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`)) ?? [],
  );

/** Those of `processes` that are roots, and all their descendants. */
export function familiesOf<T extends LiveProcess>(processes: T[], isRoot: (candidate: T) => boolean): T[] {
  const family = new Set(processes.filter(isRoot));
  // A Set's iteration reaches what is added during it.
  for (const member of family) {
    for (const candidate of processes) if (candidate.parent === member.pid) family.add(candidate);
  }
  return [...family];
}

/** The process and its ancestors, nearest first. */
export function lineageOf(pid: number): LiveProcess[] {
  const lineage: LiveProcess[] = [];
  for (let next = liveProcess(pid); next; next = liveProcess(next.parent)) lineage.push(next);
  return lineage;
}
