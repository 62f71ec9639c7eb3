// Exact p-values for two arms that are looked at after every pair of trials. Each is the chance that equal arms reach
// so high a score at any look, so it holds whenever and why ever the looking stops.
import type { Stratum } from './statistics.js';

/** The pairs of trials that were judged on both sides. */
export interface Pairs {
  count: number;
  /** Those in which only the candidate passed, only the baseline, and both. */
  wins: number;
  losses: number;
  bothPassed: number;
}

export const NO_PAIRS: Pairs = { count: 0, wins: 0, losses: 0, bothPassed: 0 };

export const withPair = (pairs: Pairs, baseline: boolean, candidate: boolean): Pairs => ({
  count: pairs.count + 1,
  wins: pairs.wins + Number(candidate && !baseline),
  losses: pairs.losses + Number(baseline && !candidate),
  bothPassed: pairs.bothPassed + Number(baseline && candidate),
});

export const stratumOf = ({ count, wins, losses, bothPassed }: Pairs): Stratum => ({
  baseline: { passed: bothPassed + losses, judged: count },
  candidate: { passed: bothPassed + wins, judged: count },
});

export interface Boundary {
  /** The candidate's lead, in standard deviations. It is negative if the baseline leads. */
  lead(pairs: Pairs): number;
  /** How much a lead counts after so many pairs. It is 1 at the last look. */
  weight(count: number): number;
  /** The chance that the weighted lead of equal arms ever gets this far from 0, at their least favourable rate. */
  chanceOf(score: number): number;
  /** The least score whose chance is at most the level. */
  criticalScore(level: number): number;
}

/** Scores that are equal come out of the roots a little apart, and must count alike. */
const TIE = 1e-9;

function remembering<Value>(compute: (key: number) => Value): (key: number) => Value {
  const known = new Map<number, Value>();
  return (key) => known.get(key) ?? (known.set(key, compute(key)).get(key) as Value);
}

function boundaryOf({ lead, weight, chanceOf }: Omit<Boundary, 'criticalScore'>): Boundary {
  const criticalScore = (level: number): number => {
    let [low, high] = [1, 9];
    for (let step = 0; step < 10; step += 1) {
      const middle = (low + high) / 2;
      if (chanceOf(middle) > level) low = middle;
      else high = middle;
    }
    return high;
  };
  const exactChance = (score: number): number => (score === 0 ? 1 : Number(chanceOf(score).toPrecision(10)));
  return { lead, weight, chanceOf: remembering(exactChance), criticalScore: remembering(criticalScore) };
}

const leadOfCounts = (count: number, baseline: number, candidate: number): number => {
  const passed = baseline + candidate;
  return baseline === candidate ? 0 : (candidate - baseline) / Math.sqrt((passed * (2 * count - passed)) / (2 * count));
};

/** Early looks need a somewhat larger lead, which leaves more of the level to the last ones. */
const EARLY_DISCOUNT = 0.1;

/** Rates above one half mirror these. */
const RATES = Array.from({ length: 100 }, (_, index) => (index + 1) / 200);

/** Where paths through the lattice of counts first reach the score: the pairs, the passes, and the chance at a rate of one half. */
function exitsAt(score: number, most: number, weight: Boundary['weight']): [number, number, number][] {
  const exits: [number, number, number][] = [];
  const width = most + 2;
  // By the two arms' passes, after a row and a column of zeros.
  const chances = new Float64Array(width * width).fill(1, width + 1, width + 2);
  const at = (place: number): number => chances[place] ?? 0;
  for (let count = 1; count <= most; count += 1) {
    const [leaving, least] = [new Float64Array(2 * count + 1), (score - TIE) / weight(count)];
    for (let a = count; a >= 0; a -= 1)
      for (let b = count; b >= 0; b -= 1) {
        const place = (a + 1) * width + b + 1;
        const chance = (at(place) + at(place - 1) + at(place - width) + at(place - width - 1)) / 4;
        const leaves = chance > 0 && Math.abs(leadOfCounts(count, a, b)) >= least;
        chances[place] = leaves ? 0 : chance;
        if (leaves) leaving[a + b] = (leaving[a + b] ?? 0) + chance;
      }
    for (const [passed, chance] of leaving.entries()) if (chance > 0) exits.push([count, passed, chance]);
  }
  return exits;
}

/** For one test, over the lattice of the two arms' passes in up to `most` pairs. */
export const countsBoundary = remembering((most): Boundary => {
  const weight = (count: number): number => (count / most) ** EARLY_DISCOUNT;
  return boundaryOf({
    lead: ({ count, wins, losses, bothPassed }) => leadOfCounts(count, bothPassed + losses, bothPassed + wins),
    weight,
    chanceOf(score) {
      const exits = exitsAt(score, most, weight);
      // All paths to one exit have as many passes, so another rate only weighs them differently.
      const chanceAt = (rate: number): number => {
        const [pass, fail] = [Math.log(2 * rate), Math.log(2 - 2 * rate)];
        return exits.reduce(
          (total, [count, passed, chance]) => total + chance * Math.exp(passed * pass + (2 * count - passed) * fail),
          0,
        );
      };
      return Math.min(1, Math.max(...RATES.map(chanceAt)));
    },
  });
});

/** For pairs of tests with any rates. With equal arms, a pair whose trials differ is as likely a win as a loss. */
export const signsBoundary = remembering(
  (most): Boundary =>
    boundaryOf({
      lead: ({ wins, losses }) => (wins === losses ? 0 : (wins - losses) / Math.sqrt(wins + losses)),
      weight: () => 1,
      chanceOf(score) {
        // By wins.
        const chances = new Float64Array(most + 1).fill(1, 0, 1);
        let left = 0;
        for (let count = 1; count <= most; count += 1) {
          const reach = (score - TIE) * Math.sqrt(count);
          const fewest = Math.max(0, Math.floor((count - reach) / 2) - 1);
          for (let wins = count - fewest; wins >= fewest; wins -= 1) {
            const chance = ((chances[wins] ?? 0) + (wins > 0 ? (chances[wins - 1] ?? 0) : 0)) / 2;
            const leaves = Math.abs(2 * wins - count) >= reach;
            chances[wins] = leaves ? 0 : chance;
            if (leaves) left += chance;
          }
        }
        return Math.min(1, left);
      },
    }),
);
