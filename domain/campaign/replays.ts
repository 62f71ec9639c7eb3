import type { Attempt } from './attempt.js';
import { type Outline, replayPairsOf } from './campaign.js';
import type { ReplayEntry } from './summary.js';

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
export const replaysOf = (outline: Outline, attempts: Attempt[]): ReplayEntry[] =>
  replayPairsOf(outline).map((pair, index) =>
    replayEntryOf(
      { ...pair, trial: index + 1 },
      attempts.findLast(({ trial }) => trial === index + 1),
    ),
  );
