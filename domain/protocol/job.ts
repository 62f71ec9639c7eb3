// The files of a job. The keeper loads this file, and stays small by loading no zod: only our own code writes them.

/** A program and its arguments. */
export type Argv = [string, ...string[]];

/** A process for good: a pid alone is used again, within one boot and after it. */
export interface ProcessId {
  boot: string;
  pid: number;
  /** Clock ticks from boot to its start. */
  start: number;
}

/** job.json: what to run. */
export interface JobSpec {
  argv: Argv;
  cwd: string;
  umask: number;
  /** Added to the caller's environment; null removes a variable. A copy keeps a secret out of this file. */
  env: Record<string, string | null | { copyOf: string }>;
  /** Nothing, the job's `stdin` file, or the files of its inbox. */
  stdin: 'none' | 'file' | 'inbox';
  stdout: string;
  stderr: string;
  /** If given, stdout keeps only the JSON objects, each as `{"at", "event"}`, with its arrival on the steady clock plus this. */
  clockOffsetMs?: number;
  deadlineSeconds: number;
  /** A pattern of paths. A process that has such a file open, and its descendants, outlive the job unless it is cancelled. */
  spare: string | null;
  /** It holds the time at which the lease of the job's host ends. Then nothing is spared. */
  expiryFile?: string;
}

/** `deadline` is the keeper's own reason; the others are given to it. */
export type StopReason = 'deadline' | 'silence' | 'lingering' | 'credentials' | 'mcp_server' | 'cancel';

/** exit.json: the last thing that a keeper writes. */
export interface JobExit {
  /** Negative for a signal; null if the program never started. */
  status: number | null;
  /** Why it never started. */
  refusal: string | null;
  stopped: StopReason | null;
  startedAt: number;
  endedAt: number;
}

export type JobEnd = { state: 'exited'; exit: JobExit } | { state: 'lost' };
export type JobState = { state: 'unstarted' } | { state: 'running' } | JobEnd;

/** In the environment of all that a job starts, as `<execution>/<job>`: its children leave its process group. */
export const JOB_MARKER = 'CONCORDE_E2E_JOB';
