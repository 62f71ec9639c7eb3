// When a comparison that is looked at after every round of trials has its answer. Nothing here knows of campaigns.
import { type Boundary, countsBoundary, NO_PAIRS, type Pairs, signsBoundary, withPair } from './boundaries.js';
import { holm, LEVEL } from './statistics.js';

/** Of one trial. An open one runs or has yet to, an unjudged one will not run again, and a saved one never ran. */
export type Result = 'passed' | 'failed' | 'unjudged' | 'open' | 'saved';

/** The results of one test on two arms, round by round. */
export interface Rounds {
  baseline: Result[];
  candidate: Result[];
}

/** One p-value of the family, over one test or over all tests of a comparison. */
export interface Look {
  pairs: Pairs;
  p: number;
  /** The weighted lead that was furthest from 0, with its sign. */
  peak: number;
}

export interface Course {
  /** Those that were looked at. */
  rounds: number;
  /** Why no more are needed. Null while they are, and if it ran out of rounds. */
  end: 'settled' | 'futile' | null;
  overall: Look;
  /** With one test, that is `overall`. */
  tests: Look[];
}

interface Question extends Look {
  boundary: Boundary;
  tests: Rounds[];
}

/** The lattice grows with the cube of the rounds. */
const MAX_LATTICE = 100;

/** A question is futile once not even a rest that is so many standard deviations luckier than expected would settle it. */
const LUCK = 1.65;

export const boundaryFor = (tests: number, most: number): Boundary =>
  tests === 1 && most <= MAX_LATTICE ? countsBoundary(most) : signsBoundary(most * tests);

const questionOf = (tests: Rounds[], most: number): Question => ({
  ...{ tests, pairs: NO_PAIRS, p: 1, peak: 0 },
  boundary: boundaryFor(tests.length, most),
});

function lookAt(question: Question, round: number): void {
  const { boundary, tests } = question;
  for (const { baseline, candidate } of tests) {
    const [ours, theirs] = [baseline[round - 1], candidate[round - 1]];
    if (ours !== 'unjudged' && theirs !== 'unjudged')
      question.pairs = withPair(question.pairs, ours === 'passed', theirs === 'passed');
  }
  const score = boundary.lead(question.pairs) * boundary.weight(question.pairs.count);
  if (Math.abs(score) > Math.abs(question.peak)) question.peak = score;
  // A higher p-value decides nothing, and is worked out only at the end.
  if (Math.abs(question.peak) > boundary.criticalScore(2 * LEVEL))
    question.p = boundary.chanceOf(Math.abs(question.peak));
}

/** By the normal approximation. Giving up can only make a false difference rarer, so this need not be exact. */
export function isFutile(boundary: Boundary, pairs: Pairs, pairsLeft: number, level: number): boolean {
  const share = pairs.count / (pairs.count + pairsLeft);
  const needed = boundary.criticalScore(level) * Math.sqrt(share) - LUCK * Math.sqrt(1 - share);
  return Math.abs(boundary.lead(pairs)) < needed;
}

const hasEnded = ({ baseline, candidate }: Rounds, round: number): boolean =>
  [baseline[round - 1], candidate[round - 1]].every((result) => result !== undefined && result !== 'open');

const wasSaved = ({ baseline, candidate }: Rounds, round: number): boolean =>
  baseline[round - 1] === 'saved' || candidate[round - 1] === 'saved';

/**
 * Follows comparisons, each of one or more tests, through up to `most` rounds. A round is looked at only once all of
 * it has ended, and all before it. So the order in which trials end decides nothing, and slow failures are waited for.
 */
export function follow(comparisons: Rounds[][], most: number): Course[] {
  const courses = comparisons.map((tests) => {
    const each = tests.map((test) => questionOf([test], most));
    const overall = each.length === 1 ? (each[0] as Question) : questionOf(tests, most);
    return { rounds: 0, end: null as Course['end'], overall, tests: each, asked: [...new Set([overall, ...each])] };
  });
  const family = courses.flatMap(({ asked }) => asked);
  for (let round = 1; round <= most; round += 1) {
    const going = courses.filter(
      ({ end, rounds, overall: { tests } }) =>
        end === null && rounds === round - 1 && tests.length > 0 && !tests.some((test) => wasSaved(test, round)),
    );
    if (going.length === 0 || !going.every(({ overall }) => overall.tests.every((test) => hasEnded(test, round))))
      break;
    for (const question of going.flatMap(({ asked }) => asked)) lookAt(question, round);
    const adjusted = holm(family.map(({ p }) => p));
    const settled = new Set(family.filter((_, index) => (adjusted[index] ?? 1) <= LEVEL));
    const level = LEVEL / Math.max(1, family.length - settled.size);
    for (const course of going) {
      course.rounds = round;
      const found = course.asked.filter((question) => settled.has(question));
      const isDone = (question: Question): boolean =>
        settled.has(question) ||
        (round < most && isFutile(question.boundary, question.pairs, (most - round) * question.tests.length, level));
      // A regression is the answer, whatever the other tests may show. An improvement does not rule one out.
      if (found.some(({ peak }) => peak < 0) || course.asked.every(isDone))
        course.end = found.length > 0 ? 'settled' : 'futile';
    }
  }
  for (const question of family) question.p = question.boundary.chanceOf(Math.abs(question.peak));
  return courses;
}
