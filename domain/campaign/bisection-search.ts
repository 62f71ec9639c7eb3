// Where a bisection stands, and which trial it wants next.

import { bestProbe } from '../bisect/choice.js';
import { halvingOf } from '../bisect/halving.js';
import { type Evidence, posteriorOf } from '../bisect/posterior.js';
import type { BisectionPlan, Probe } from '../bisect/schema.js';
import { groupBy } from '../common/lists.js';
import { sum } from '../statistics/statistics.js';
import { isSample, MAX_TRIALS, type Outline } from './campaign.js';
import type { Ledger } from './ledger.js';
import { type Outcome, openIn } from './outcomes.js';

export interface Search {
  evidence: Evidence;
  /** By commit: that it is the first bad one. The good end's place holds the chance that there is none. */
  chances: number[];
  skipped: Set<number>;
  /** Once they have the confidence together: the places in `chances` that no trial could tell apart. */
  answer: number[] | null;
  /** Null when it is over. It waits for trials that run. */
  next(): Probe | 'wait' | null;
}

/** With no verdict, and so many trials given up, a test is not tried again on one commit, or on any. */
const [GIVEN_UP_ON_ONE, GIVEN_UP_ON_ALL] = [2, 4];

type Trial = Probe & { outcome?: Outcome; isOpen: boolean };

const keyOf = ({ test, commit }: Probe): string => `${test} ${commit}`;

const isJudged = ({ outcome }: Trial): boolean => outcome !== undefined && outcome.status !== 'unbuilt';

const isHopeless = (trials: Trial[] = [], limit: number): boolean =>
  !trials.some(isJudged) && trials.filter(({ outcome, isOpen }) => !outcome && !isOpen).length >= limit;

function usableAmong({ tests, arms }: Outline, trials: Trial[]): Probe[][] {
  const [byProbe, byTest] = [groupBy(trials, keyOf), groupBy(trials, ({ test }) => test)];
  const unbuilt = trials.filter(({ outcome }) => outcome?.status === 'unbuilt');
  return tests.map((_, test) => {
    // A scenario builds a Concorde of its own, with its fault.
    const broken = new Set(
      unbuilt.filter((one) => one.test === test || tests[one.test]?.type !== 'dogfood').map(({ commit }) => commit),
    );
    if (isHopeless(byTest.get(test), GIVEN_UP_ON_ALL)) return [];
    return arms
      .map((_arm, commit) => ({ test, commit }))
      .filter((probe) => !broken.has(probe.commit) && !isHopeless(byProbe.get(keyOf(probe)), GIVEN_UP_ON_ONE));
  });
}

/** Two suspects look alike if the same commits that can be tried lie before both. With all or none before it, one looks like no change. */
function answerAmong(chances: number[], tried: Set<number>, confidence: number): number[] | null {
  let before = 0;
  const alike = groupBy([...chances.keys()], (first) => {
    if (tried.has(first - 1)) before += 1;
    return before === tried.size ? 0 : before;
  });
  return [...alike.values()].find((group) => sum(group.map((first) => chances[first] ?? 0)) >= confidence) ?? null;
}

export function searchOf(outline: Outline, { chosen, confidence }: BisectionPlan, ledger: Ledger): Search {
  const { tests, arms } = outline;
  const isOpen = openIn(ledger);
  const trials = chosen.map(
    (probe, at): Trial => ({ ...probe, outcome: ledger.outcomes?.[at + 1], isOpen: isOpen(at + 1) }),
  );
  const [judged, running] = [groupBy(trials.filter(isJudged), keyOf), trials.filter((trial) => trial.isOpen)];
  const evidence = tests.map((_test, test) =>
    arms.map((_arm, commit) => {
      const own = judged.get(keyOf({ test, commit })) ?? [];
      return { passed: own.filter(({ outcome }) => outcome?.status === 'passed').length, judged: own.length };
    }),
  );
  const usable = usableAmong(outline, trials);
  const [usableKeys, tried] = [new Set(usable.flat().map(keyOf)), new Set(usable.flat().map(({ commit }) => commit))];

  function bySampling(): { chances: number[]; choose(): Probe | null | undefined } {
    const posterior = posteriorOf(evidence);
    const canTry = (probe: Probe): boolean => usableKeys.has(keyOf(probe));
    return { chances: posterior.chances, choose: () => bestProbe(evidence, posterior, running, canTry) };
  }

  function byHalving(): ReturnType<typeof bySampling> {
    const { chances, needed } = halvingOf(arms.length, usable, (probe) => judged.get(keyOf(probe))?.[0].outcome);
    return { chances, choose: () => needed.find((probe) => !running.some((one) => keyOf(one) === keyOf(probe))) };
  }

  const isSampled = tests.some(isSample) && arms.length > 1;
  const { chances, choose } = isSampled ? bySampling() : byHalving();
  // Replays leave no doubt, so they go on to the end.
  const answer = answerAmong(chances, tried, isSampled ? confidence : 1 - 1e-9);
  return {
    ...{ evidence, chances, answer },
    skipped: new Set([...arms.keys()].filter((commit) => !tried.has(commit))),
    // Failures may take longer than passes, so it ends only when all that it began has ended.
    next: () => (answer === null && chosen.length < MAX_TRIALS && choose()) || (running.length > 0 ? 'wait' : null),
  };
}
