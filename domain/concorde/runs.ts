/** A Concorde run as its files and its lock show it. Times of files are in milliseconds. */
export interface Run {
  id: string;
  folder: string;
  progressFile: string;
  resultFile: string;
  kind: string | null;
  name: string | null;
  workspace: string | null;
  phase: string | null;
  step: string | null;
  status: string | null;
  summary: string | null;
  hostPid: number | null;
  startedMicros: number | null;
  /** `lost`: it has no result, and nobody holds its lock. */
  state: 'running' | 'finished' | 'lost';
  finishedAt: number | null;
  /** The code of its result's error. */
  errorCode: string | null;
  /** It is finished, but its result cannot be read. */
  resultUnreadable: boolean;
  /** Its launcher returned without waiting for it, and no workflow step waits for it either. */
  unattended: boolean;
}

export type Unsettled = 'running' | 'runner_gone' | 'stopped_with_turn' | 'ended_unseen';

/** Who started a run, where its runner was seen alive. */
export type Starter = 'session' | 'other' | 'unknown';

export interface RoundSpan {
  sessionStartedAt: number;
  roundEndedAt: number;
}

/** A cancellation this close to a round's end is taken to be caused by that end. */
const TURN_END_MS = 30_000;

export const isWork = (run: Run): boolean => run.kind === 'operation' || run.kind === 'command';

export function belongsToRound(run: Run, starter: Starter, { sessionStartedAt, roundEndedAt }: RoundSpan): boolean {
  if (!isWork(run) || starter === 'other' || run.startedMicros === null) return false;
  if (run.startedMicros < sessionStartedAt * 1000) return false;
  return starter === 'session' || run.startedMicros < (roundEndedAt + 1) * 1000;
}

export const stoppedWithTurn = (run: Run, roundEndedAt: number): boolean =>
  run.errorCode === 'cancelled' && run.finishedAt !== null && Math.abs(run.finishedAt - roundEndedAt) <= TURN_END_MS;

/**
 * Why the session must be told of one of its runs, or null. It goes by recorded times, so a run that outlasted the
 * round is `running` even if it has ended by the time that we look.
 */
export function whyUnsettled(run: Run, roundEndedAt: number, sessionSawEnd: boolean): Unsettled | null {
  if (run.state === 'running') return 'running';
  if (run.finishedAt === null) return 'runner_gone';
  if (stoppedWithTurn(run, roundEndedAt)) return 'stopped_with_turn';
  if (run.finishedAt > roundEndedAt) return 'running';
  return run.unattended && !sessionSawEnd ? 'ended_unseen' : null;
}

/** Whether a tool's output names a finished run together with its status. */
export const tellsEnd = (output: string, run: Run): boolean =>
  run.status !== null && output.includes(run.id) && output.split(/\W+/).includes(run.status);
