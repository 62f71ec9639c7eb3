// How long a session waits when its provider does not serve it.
import { OUTAGE, type Outcome } from './outcome.js';
import { type Review, reviewsOf, type Session } from './session.js';

const FIRST_PAUSE_SECONDS = 5;
const MAX_PAUSE_SECONDS = 900;

/** The longest limit is reset after a week. */
const MAX_RESET_MS = 8 * 86_400_000;
/** For a clock that is a little ahead of the provider's. */
const RESET_MARGIN_MS = 2000;

/** When to go on after a usage limit that was met at `at`. Null for a reset that is past, or too far off to be believed. */
export const afterReset = (resetsAt: number | null, at: number): number | null =>
  resetsAt !== null && resetsAt > at && resetsAt - at <= MAX_RESET_MS ? resetsAt + RESET_MARGIN_MS : null;

/** Nothing if the session does not go on. The wait for a usage limit uses none of the retries. */
export function pauseAfter(
  session: Session,
  { cause }: Outcome,
  retries: number,
  { resetsAt, endedAt }: { resetsAt: number | null; endedAt: number },
): Pick<Review, 'pauseSeconds' | 'resumesAt'> {
  if (cause !== OUTAGE) return {};
  const resumesAt = afterReset(resetsAt, endedAt);
  if (resumesAt !== null) return { pauseSeconds: Math.ceil((resumesAt - endedAt) / 1000), resumesAt };
  const used = reviewsOf(session).filter((one) => one.pauseSeconds !== undefined && one.resumesAt === undefined).length;
  return used < retries ? { pauseSeconds: Math.min(FIRST_PAUSE_SECONDS * 3 ** used, MAX_PAUSE_SECONDS) } : {};
}
