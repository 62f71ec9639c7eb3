import { expect, test } from '@jest/globals';
import { pauseAfter } from '../../../../domain/session/pauses.js';

const HOUR = 3_600_000;
const OUTAGE = { cause: 'api_unavailable' };
const after = (...reviews) => ({ rounds: reviews.map((review) => ({ review })) });

test.each([
  ['three hours off', 3 * HOUR, { pauseSeconds: 10_802, resumesAt: 4 * HOUR + 2000 }],
  ['past', -1000, { pauseSeconds: 5 }],
  ['a year off', 8760 * HOUR, { pauseSeconds: 5 }],
])('a reset that is %s', (_, away, pause) => {
  expect(pauseAfter(after(), OUTAGE, 1, { resetsAt: HOUR + away, endedAt: HOUR })).toEqual(pause);
});

test('a wait for a reset needs no retry, and uses none', () => {
  const [limit, outage] = [HOUR, null].map((resetsAt) => ({ resetsAt, endedAt: 0 }));
  const waited = pauseAfter(after(), OUTAGE, 0, limit);
  expect(waited.resumesAt).toBeGreaterThan(HOUR);
  expect(pauseAfter(after(waited, waited), OUTAGE, 1, outage)).toEqual({ pauseSeconds: 5 });
  expect(pauseAfter(after({ pauseSeconds: 5 }), OUTAGE, 1, outage)).toEqual({});
});
