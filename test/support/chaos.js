// `npm test` stays short. CI adds the slow tests, and `npm run chaos` also every variation of them.
import { describe, test } from '@jest/globals';

export const IS_CHAOS = process.env.CHAOS === 'all';

/** All the variations, or the last, which should be the hardest. */
export const allOrLast = (variations) => (IS_CHAOS ? variations : variations.slice(-1));

const IS_SLOW = IS_CHAOS || Boolean(process.env.SLOW);

export const slowTest = IS_SLOW ? test : test.skip;

export const slowDescribe = IS_SLOW ? describe : describe.skip;

/** The whole of a long table with the slow tests, and every third row without them. */
export const allOrThird = (rows) => rows.filter((_, index) => IS_SLOW || index % 3 === 0);
