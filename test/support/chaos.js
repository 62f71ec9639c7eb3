// Whatever is left out is declared all the same, so Jest reports it as skipped.
import { describe, test } from '@jest/globals';
import { IS_CHAOS, IS_SLOW } from './speed.js';

export const slowTest = IS_SLOW ? test : test.skip;

export const slowDescribe = IS_SLOW ? describe : describe.skip;

/** Like `test.each`, but a row outside the sample needs CHAOS=all. By default that is the last, which should be the hardest. */
export const chaosEach =
  (rows, { sample = rows.slice(-1), declare = test } = {}) =>
  (...definition) => {
    for (const row of rows)
      (IS_CHAOS || sample.includes(row) ? declare : (declare.skip ?? declare)).each([row])(...definition);
  };
