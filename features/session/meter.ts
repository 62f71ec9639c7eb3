import type { RoundDigest } from '../../domain/claude/round-digest.js';
import { carriesTotals, type Meter } from '../../domain/claude/spending.js';

const SIGKILL = -9;

/** `exit` is null for a process that was lost. */
export const meterOf = (digest: RoundDigest, resumes: boolean, exit: unknown): Meter => ({
  totals: digest.totals,
  carried: resumes && carriesTotals(digest.version),
  final: digest.isDone,
  saved: exit !== null && exit !== SIGKILL,
  idle: digest.neverBegan && digest.failure !== null,
});
