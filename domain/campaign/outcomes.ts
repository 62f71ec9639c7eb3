// The trials' results in brief. A campaign that decides by them keeps them in its ledger, so that no lane reads every attempt.
import * as z from 'zod';
import type { Attempt } from './attempt.js';
import type { Outline } from './campaign.js';
import type { Ledger } from './ledger.js';

/** Only the trials of a bisection have this cause. No retry can mend it. */
export const BUILD_FAILED = 'build_failed';

export const outcomeSchema = z.object({
  status: z.enum(['passed', 'failed', 'unbuilt']),
  /** For a replay: the verdict of the replayed command. */
  replayPassed: z.boolean().optional(),
});
export type Outcome = z.infer<typeof outcomeSchema>;

export const isAdaptive = ({ stopEarly, bisection }: Outline): boolean => Boolean(stopEarly || bisection);

/** By trial, from its last attempt. An unjudged one has none. */
export const outcomesOf = (last: Attempt[]): Record<string, Outcome> =>
  Object.fromEntries(
    last.flatMap(({ trial, status, cause, replay }): [number, Outcome][] => {
      if (status === 'unjudged') return cause === BUILD_FAILED ? [[trial, { status: 'unbuilt' }]] : [];
      return [[trial, { status, ...(replay && { replayPassed: replay.verdict === 'passed' }) }]];
    }),
  );

/** Says whether a trial runs, or has yet to. */
export function openIn({ again, running, next }: Ledger): (trial: number) => boolean {
  const open = new Set([...again, ...Object.values(running)].map(({ trial }) => trial));
  return (trial) => trial >= next || open.has(trial);
}
