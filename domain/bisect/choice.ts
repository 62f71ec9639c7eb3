// Which trial tells most about where the first bad commit is.

import { sum } from '../statistics/statistics.js';
import { type Evidence, type Posterior, posteriorOf } from './posterior.js';
import type { Probe } from './schema.js';

const entropyOf = (rate: number): number =>
  rate <= 0 || rate >= 1 ? 0 : -rate * Math.log(rate) - (1 - rate) * Math.log(1 - rate);

/** For each test and commit: the mutual information of a trial's result and the first bad commit. */
function gainsOf({ chances, rates }: Posterior): number[][] {
  return rates.map((own) => {
    let passes = sum(own.map(({ before }, first) => (chances[first] ?? 0) * before));
    let noise = sum(own.map(({ before }, first) => (chances[first] ?? 0) * entropyOf(before)));
    return own.map(({ before, after }, commit) => {
      passes += (chances[commit] ?? 0) * (after - before);
      noise += (chances[commit] ?? 0) * (entropyOf(after) - entropyOf(before));
      return entropyOf(passes) - noise;
    });
  });
}

/** How many ways in which the running trials may end are weighed. */
const FUTURES = 12;
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** The evidence as it may be once the running trials have ended. The futures are spread evenly, not drawn by chance. */
function futureOf(evidence: Evidence, { chances, rates }: Posterior, running: Probe[], future: number): Evidence {
  let rest = (future + 0.5) / FUTURES;
  const first = chances.findIndex((chance) => {
    rest -= chance;
    return rest <= 0;
  });
  const imagined = evidence.map((counts) => counts.map((count) => ({ ...count })));
  for (const [index, { test, commit }] of running.entries()) {
    const [count, expected] = [imagined[test]?.[commit], rates[test]?.[first]];
    if (!count || !expected) continue;
    const luck = ((future * running.length + index + 1) * GOLDEN) % 1;
    count.judged += 1;
    count.passed += Number(luck < (commit < first ? expected.before : expected.after));
  }
  return imagined;
}

/** As a share of the doubt that is left. It would take thousands of trials that tell less. */
const LEAST_GAIN = 0.0002;

/** What a running trial will tell is not asked again. Null if no trial that can be held is worth it. */
export function bestProbe(
  evidence: Evidence,
  posterior: Posterior,
  running: Probe[],
  canTry: (probe: Probe) => boolean,
): Probe | null {
  const futures =
    running.length === 0
      ? [posterior]
      : Array.from({ length: FUTURES }, (_, future) => posteriorOf(futureOf(evidence, posterior, running, future)));
  const gains = futures.map(gainsOf);
  let [best, most]: [Probe | null, number] = [null, LEAST_GAIN * (1 - Math.max(...posterior.chances)) * futures.length];
  for (const [test, counts] of evidence.entries())
    for (const commit of counts.keys()) {
      const gain = sum(gains.map((each) => each[test]?.[commit] ?? 0));
      if (gain > most && canTry({ test, commit })) [best, most] = [{ test, commit }, gain];
    }
  return best;
}
