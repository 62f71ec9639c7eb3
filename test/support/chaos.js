// `npm test` stays short. SLOW=1 adds the slow tests, and CHAOS=all also every variation of the crash tests.
// Whatever is left out is declared all the same, so Jest reports it as skipped.
import { describe, test } from '@jest/globals';

const IS_CHAOS = process.env.CHAOS === 'all';

const IS_SLOW = IS_CHAOS || Boolean(process.env.SLOW);

export const slowTest = IS_SLOW ? test : test.skip;

export const slowDescribe = IS_SLOW ? describe : describe.skip;

const eachOrSkip =
  (rows, isRun, declare) =>
  (...definition) => {
    for (const [index, row] of rows.entries())
      (isRun(row, index) ? declare : (declare.skip ?? declare)).each([row])(...definition);
  };

/** Like `test.each`, but a row that `isQuick` does not choose needs SLOW=1. */
export const slowEach = (rows, isQuick, declare = test) =>
  eachOrSkip(rows, (row, index) => IS_SLOW || isQuick(row, index), declare);

/** Like `test.each`, but a row outside the sample needs CHAOS=all. By default that is the last, which should be the hardest. */
export const chaosEach = (rows, { sample = rows.slice(-1), declare = test } = {}) =>
  eachOrSkip(rows, (row) => IS_CHAOS || sample.includes(row), declare);
