// The line that says how far a campaign is.

import { bisectionOf } from '../../domain/campaign/bisection-result.js';
import { type Outline, trialCount } from '../../domain/campaign/campaign.js';
import { begunIn, type Ledger } from '../../domain/campaign/ledger.js';
import { allowedAtOnce } from '../../domain/campaign/throttle.js';
import { standingText } from '../../report/bisection.js';
import { count } from '../../report/shared/words.js';

export function progressOf(ledger: Ledger, outline: Outline): { step: string; costUsd: number | null } {
  const [{ counts, running, chargedUsd, throttle, saved = [] }, { bisection }] = [ledger, outline];
  const { passed, failed, unjudged } = counts;
  const begun = begunIn(ledger).length;
  const done = passed + failed + unjudged;
  const trials = bisection
    ? count(done, 'trial')
    : `${done} of ${outline.stopEarly ? 'at most ' : ''}${trialCount(outline)} trials`;
  const parts = [
    `${trials}: ${passed} passed, ${failed} failed, ${unjudged} unjudged, ${begun} running`,
    saved.length > 0 && `${saved.length} are not needed`,
    throttle !== null && `at most ${allowedAtOnce(ledger)} at once, as the provider refused workers`,
    begun < Object.keys(running).length && 'waiting for a host with room',
    bisection && standingText(bisectionOf(outline, bisection, ledger)),
  ];
  return { step: parts.filter(Boolean).join('; '), costUsd: chargedUsd || null };
}
