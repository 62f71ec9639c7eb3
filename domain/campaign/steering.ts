// Keeps the queue of a campaign that decides by its results in step with them.
import { searchOf } from './bisection-search.js';
import type { Outline } from './campaign.js';
import type { Ledger } from './ledger.js';
import { dropUnneeded } from './stop-early.js';

export function steer(ledger: Ledger, outline: Outline): void {
  if (outline.stopEarly) dropUnneeded(ledger, outline);
  if (outline.bisection) ledger.wanted = searchOf(outline, outline.bisection, ledger).next();
}

/** The plan with the trial that its bisection wants, if the ledger has just given that one a number. */
export function withWanted(outline: Outline, { next, wanted }: Ledger): Outline | null {
  const { bisection } = outline;
  if (!bisection || !wanted || wanted === 'wait' || next <= bisection.chosen.length + 1) return null;
  return { ...outline, bisection: { ...bisection, chosen: [...bisection.chosen, wanted] } };
}
