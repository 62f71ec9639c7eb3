// A campaign's replays, which are kept apart from its samples.
import type { Attempt, TranscriptFiles } from './attempt.js';
import { type Outline, replayPairsOf } from './campaign.js';
import { lastAttempts } from './root-causes.js';
import type { ReplayEntry, ReplayTally } from './summary.js';

/** By its last attempt. */
export function replayEntryOf(
  pair: Pick<ReplayEntry, 'trial' | 'test' | 'arm'>,
  last: Attempt | undefined,
): ReplayEntry {
  const { trial, test, arm } = pair;
  if (last === undefined) return { trial, test, arm, replay: 'pending', detail: 'It has not been played.' };
  // Concorde may fail before there is anything to compare.
  const replay = last.status === 'unjudged' ? last.status : (last.replay?.replay ?? 'changed');
  return { trial, test, arm, replay, detail: last.detail };
}

/** The attempts come oldest first. */
export function replaysOf(outline: Outline, attempts: Attempt[]): ReplayEntry[] {
  const last = new Map(lastAttempts(attempts).map((attempt) => [attempt.trial, attempt]));
  return replayPairsOf(outline).map((pair, index) => replayEntryOf({ ...pair, trial: index + 1 }, last.get(index + 1)));
}

/** Those that are not of a replay. */
export function samplesAmong(outline: Outline, attempts: Attempt[]): Attempt[] {
  const replays = replayPairsOf(outline).length;
  return attempts.filter(({ trial }) => trial > replays);
}

export function replayTally(replays: ReplayEntry[]): ReplayTally {
  const tally = { same: 0, changed: 0, incomplete: 0, unjudged: 0, pending: 0 };
  for (const { replay } of replays) tally[replay] += 1;
  return tally;
}

/** As "2 of 3 replays are the same as their recordings". */
export function sameText(replays: ReplayEntry[]): string {
  const { same } = replayTally(replays);
  const all = `${replays.length} replay${replays.length === 1 ? '' : 's'}`;
  return `${same} of ${all} ${same === 1 || replays.length === 1 ? 'is the same as its recording' : 'are the same as their recordings'}`;
}

/** Whether a transcript is the recording's side of the conversation with this role. */
export const isRecordedAs = ({ name, isRecorded }: TranscriptFiles, role: string | null): boolean =>
  isRecorded === true && name === recordedName(role);

export const recordedName = (role: string | null): string => `as recorded: ${role}`;
