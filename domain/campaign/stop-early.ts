// A campaign with `stop_early`: its trials as rounds, and those that it no longer needs.
import { dollarsOf } from '../claude/spending.js';
import { follow, type Result } from '../statistics/stopping.js';
import { canRun, isReplayTrial, isSample, type Outline, trialAt, trialCount } from './campaign.js';
import { cellKey } from './cells.js';
import type { Ledger } from './ledger.js';
import { openIn } from './outcomes.js';
import type { Cell, Saving } from './summary.js';

export type ResultsOf = (pair: { test: string; arm: string }) => Result[];

function placeOf(outline: Outline, trial: number): { key: string; arm: string; repeat: number } {
  const { test, arm, repeat } = trialAt(outline, trial);
  return { key: cellKey({ test: outline.tests[test]?.name ?? '', arm: arm.name }), arm: arm.name, repeat };
}

/** Gives a test's results on an arm, repeat by repeat. */
export function resultsIn(outline: Outline, ledger: Ledger): ResultsOf {
  const [results, isOpen, saved] = [new Map<string, Result[]>(), openIn(ledger), new Set(ledger.saved)];
  function resultOf(trial: number): Result {
    const status = ledger.outcomes?.[trial]?.status;
    if (isOpen(trial)) return 'open';
    if (saved.has(trial)) return 'saved';
    return status === 'passed' || status === 'failed' ? status : 'unjudged';
  }
  for (let trial = 1; trial < ledger.next; trial += 1) {
    const { key } = placeOf(outline, trial);
    const own = results.get(key) ?? [];
    own.push(resultOf(trial));
    results.set(key, own);
  }
  return (pair) => results.get(cellKey(pair)) ?? [];
}

/** Each arm whose comparison is over, and the baseline once all are. */
function finishedArms(outline: Outline, ledger: Ledger): Set<string> {
  const [[baseline, ...candidates], resultsOf] = [outline.arms, resultsIn(outline, ledger)];
  if (baseline === undefined) return new Set();
  const rounds = candidates.map((candidate) =>
    outline.tests
      .filter((test) => isSample(test) && canRun(test, baseline) && canRun(test, candidate))
      .map(({ name: test }) => ({
        baseline: resultsOf({ test, arm: baseline.name }),
        candidate: resultsOf({ test, arm: candidate.name }),
      })),
  );
  const courses = follow(rounds, outline.repeats);
  const finished = candidates.filter((_, index) => courses[index]?.end);
  return new Set((finished.length === candidates.length ? outline.arms : finished).map(({ name }) => name));
}

/** Takes the trials that can decide nothing any more off the head of the queue. Those that run are left to end. */
export function dropUnneeded(ledger: Ledger, outline: Outline): void {
  const finished = finishedArms(outline, ledger);
  if (finished.size === 0) return;
  const isUnneeded = (trial: number): boolean =>
    !isReplayTrial(outline, trial) && finished.has(placeOf(outline, trial).arm);
  const saved = ledger.saved ?? [];
  for (const { trial, attempt } of ledger.again.filter((entry) => isUnneeded(entry.trial))) {
    if (attempt === 1) saved.push(trial);
    else ledger.counts.unjudged += 1;
  }
  ledger.again = ledger.again.filter(({ trial }) => !isUnneeded(trial));
  for (; ledger.next <= trialCount(outline) && isUnneeded(ledger.next); ledger.next += 1) saved.push(ledger.next);
  ledger.saved = saved;
}

/** For a campaign that goes on. Those that are still not needed are dropped again. */
export function requeueSaved(ledger: Ledger): void {
  const saved = (ledger.saved?.splice(0) ?? []).map((trial) => ({ trial, attempt: 1, tries: 0 }));
  if (saved.length > 0) ledger.again = [...ledger.again, ...saved].sort((a, b) => a.trial - b.trial);
}

/** The cells without the saved trials among their pending ones, and what those would have cost. */
export function lessSaved(outline: Outline, { saved = [] }: Ledger, all: Cell[]): { cells: Cell[]; saving: Saving } {
  const cells = new Map(all.map((cell) => [cellKey(cell), { ...cell }]));
  const costs = saved.map((trial) => {
    const cell = cells.get(placeOf(outline, trial).key);
    if (cell) cell.pending = Math.max(0, cell.pending - 1);
    return cell?.mean_total_cost_usd ?? null;
  });
  const saving = {
    saved_trials: saved.length,
    planned_trials: all.length * outline.repeats,
    saved_usd: saved.length === 0 ? 0 : dollarsOf(costs),
  };
  return { cells: [...cells.values()], saving };
}
