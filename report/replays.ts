// What every format says of replays.
import type { Attempt } from '../domain/campaign/attempt.js';
import { replayTally } from '../domain/campaign/replays.js';
import type { ReplayEntry } from '../domain/campaign/summary.js';
import { differenceText, placeText, type Replay } from '../domain/replay/result.js';
import { type Report, resultsOf } from './model.js';
import { count } from './shared/words.js';

export interface ReplayRow extends ReplayEntry {
  /** Undefined if there was nothing to compare. */
  result: Replay | undefined;
  /** Its first difference, or why it has none to show. */
  news: string;
}

const ORDER: ReplayEntry['replay'][] = ['changed', 'incomplete', 'unjudged', 'pending', 'same'];

export const answersText = ({ answers: { served, recorded } }: Replay): string =>
  `${served.toLocaleString('en')} of ${count(recorded, 'recorded answer')} served`;

/** As "failed → passed", or one word if the verdict has stayed. */
export const verdictsText = ({ verdict, recorded_verdict }: Replay): string =>
  verdict === recorded_verdict ? verdict : `${recorded_verdict} → ${verdict}`;

export const stopText = ({ stopped_at, live }: Replay): string | null =>
  stopped_at && `${live ? 'Real models took over at' : 'No answer is recorded for'} ${placeText(stopped_at)}.`;

export const stepText = ({ step, status, recorded_status }: Replay['steps'][number]): string =>
  status === recorded_status
    ? `${step}: ${status}, with another result`
    : `${step}: ${recorded_status ?? 'not run'} → ${status ?? 'not run'}`;

/** Such a root cause says only that the replay differs, which is shown in full anyway. */
export const failedByDiffering = ({ replay, cause }: Attempt): boolean => replay?.replay === cause;

/** A campaign's replays, those that need attention first. */
export function replayRows(report: Report): ReplayRow[] {
  const results = new Map(resultsOf(report).map(({ trial, replay }) => [trial, replay]));
  return (report.summary?.replays ?? [])
    .map((entry) => {
      const result = results.get(entry.trial);
      const first = result?.differences[0];
      const own =
        result && entry.replay !== 'unjudged' ? (first ? differenceText(first) : stopText(result)) : entry.detail;
      return { ...entry, result, news: own ?? '' };
    })
    .sort((a, b) => ORDER.indexOf(a.replay) - ORDER.indexOf(b.replay));
}

/** As "2 changed, 1 pending". Empty if all are the same. */
export function othersText(replays: ReplayEntry[]): string {
  const tally = replayTally(replays);
  return ORDER.flatMap((word) => (word === 'same' || tally[word] === 0 ? [] : `${tally[word]} ${word}`)).join(', ');
}
