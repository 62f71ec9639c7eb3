// Keeps the queue of a campaign that decides by its results in step with them.

import { searchOf } from './bisection-search.js';
import type { Outline } from './campaign.js';
import { hasWork, type Ledger } from './ledger.js';
import { isAdaptive } from './outcomes.js';
import { dropUnneeded, requeueSaved } from './stop-early.js';

export function steer(ledger: Ledger, outline: Outline): void {
  if (outline.stopEarly) dropUnneeded(ledger, outline);
  if (outline.bisection) ledger.wanted = searchOf(outline, outline.bisection, ledger).next();
}

/** New verdicts may give a campaign its answer, or take that away. */
export function steerAfterRejudging(ledger: Ledger, outline: Outline): void {
  if (!isAdaptive(outline)) return;
  requeueSaved(ledger);
  steer(ledger, outline);
  const reason = 'With the new verdicts, it needs more trials for an answer.';
  ledger.halt = hasWork(ledger, outline) ? (ledger.halt ?? { state: 'stopped', cause: 'rejudged', reason }) : null;
}

/** The plan with the trial that its bisection wants, if the ledger has just given that one a number. */
export function withWanted(outline: Outline, { next, wanted }: Ledger): Outline | null {
  const { bisection } = outline;
  if (!bisection || !wanted || wanted === 'wait' || next <= bisection.chosen.length + 1) return null;
  return { ...outline, bisection: { ...bisection, chosen: [...bisection.chosen, wanted] } };
}
