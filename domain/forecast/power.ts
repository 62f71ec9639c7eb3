// What each comparison of a plan could show. It asks the same questions as `compareAll`.
import { type Arm, canRun, isSample, type Outline } from '../campaign/campaign.js';
import type { Power, Smallest } from '../campaign/description-schema.js';
import { groupBy } from '../common/lists.js';
import { canDiffer, type Design, isExact, smallestDrop, smallestGain } from '../statistics/smallest-difference.js';
import { LEVEL, sum } from '../statistics/statistics.js';
import { type EarlierTrials, trialsLike } from './earlier.js';

/** Where no earlier trial tells the baseline's rate. */
const ASSUMED_RATE = { test: 0.9, dataset: 0.5 };

type Tests = Outline['tests'];

/** From its own commit if that was tried, and else from earlier arms of its name. */
function baselineRate(tests: Tests, arm: Arm, earlier: EarlierTrials): { rate: number; trials: number } {
  const alike = tests.flatMap(({ name }) => trialsLike(earlier, name, arm));
  const own = alike.filter((trial) => trial.arm.commit === arm.commit);
  const trials = own.length > 0 ? own : alike.filter((trial) => trial.arm.name === arm.name);
  if (trials.length === 0)
    return { rate: ASSUMED_RATE[tests[0]?.dataset === undefined ? 'test' : 'dataset'], trials: 0 };
  return { rate: trials.filter(({ hasPassed }) => hasPassed).length / trials.length, trials: trials.length };
}

function smallestOf(design: Design): Smallest {
  const isPossible = canDiffer(design);
  let { repeats } = design;
  while (!design.isDataset && !canDiffer({ ...design, repeats })) repeats += 1;
  return {
    smallest_drop: smallestDrop(design),
    smallest_gain: smallestGain(design),
    exact: isExact(design),
    can_differ: isPossible,
    repeats_needed: isPossible || design.isDataset ? null : repeats,
    instances_needed: isPossible || !design.isDataset ? null : Math.ceil(Math.log2(2 / design.level)),
  };
}

/** For each later arm that has a test in common with the first. */
export function powerOf({ tests, arms, repeats, stopEarly }: Outline, earlier: EarlierTrials): Power[] {
  const [baseline, ...candidates] = arms;
  if (baseline === undefined) return [];
  const pairs = candidates.map((candidate) => {
    const shared = tests.filter((test) => isSample(test) && canRun(test, baseline) && canRun(test, candidate));
    return { candidate, groups: [...groupBy(shared, ({ name, dataset }) => dataset ?? name)] };
  });
  const level = LEVEL / sum(pairs.map(({ groups }) => (groups.length > 1 ? groups.length + 1 : 1)));
  // Many tests and arms ask the same.
  const answers = new Map<string, Smallest>();
  const answer = (rates: number[], isDataset: boolean): Smallest => {
    const key = `${isDataset} ${rates}`;
    const found = answers.get(key) ?? smallestOf({ rates, repeats, isDataset, stopsEarly: stopEarly, level });
    answers.set(key, found);
    return found;
  };
  return pairs.flatMap(({ candidate, groups }) => {
    if (groups.length === 0) return [];
    const each = groups.map(([test, members]) => {
      const { rate, trials } = baselineRate(members, baseline, earlier);
      return { test, rate, trials, rates: members.map(() => rate), isDataset: members[0].dataset !== undefined };
    });
    return {
      ...{ baseline: baseline.name, candidate: candidate.name, level },
      ...answer(
        each.flatMap(({ rates }) => rates),
        each.every(({ isDataset }) => isDataset),
      ),
      tests: each.map(({ test, rate, trials, rates, isDataset }) => ({
        ...{ test, baseline_rate: rate, earlier_trials: trials },
        ...answer(rates, isDataset),
      })),
    };
  });
}
