import { expect, test } from '@jest/globals';
import { trialAt } from '../../../../domain/campaign/campaign.js';
import { decide, hasWork, newLedger, reopened, settle, take } from '../../../../domain/campaign/ledger.js';
import { rebuiltLedger } from '../../../../domain/campaign/rebuild.js';

const outlineOf = (tests, more = {}) => ({
  tests: tests.map((name) => ({ name, type: 'session' })),
  arms: [
    { name: 'a', commit: null },
    { name: 'b', commit: null },
  ],
  repeats: 2,
  concurrency: 1,
  retries: 2,
  pauseAfter: 5,
  limits: { maxCost: null },
  ...more,
});

const PASSED = { status: 'passed', cause: 'judge', costUsd: 1, isCostComplete: true };
const CUT = { status: 'unjudged', cause: 'output_cut', costUsd: 1, isCostComplete: true };
const SILENT = { status: 'unjudged', cause: 'timeout', costUsd: null, isCostComplete: false };

/** Starts all the trials that may start, ends the oldest, and so on. Gives each attempt's share. */
function play(ledger, outline, dollars, resultOf) {
  const [shares, lanes] = [[], []];
  for (;;) {
    const next = lanes.length < outline.concurrency && decide(ledger, outline, { dollars, seconds: null }, 0);
    if (typeof next === 'object') {
      lanes.push(`lane ${shares.push(next.reservedUsd)}`);
      take(ledger, lanes.at(-1), { ...next.take, ...next, slot: null });
    } else if (lanes.length === 0) return shares;
    else {
      const running = ledger.running[lanes[0]];
      const { name } = outline.tests[trialAt(outline, running.trial).test];
      settle(ledger, lanes.shift(), { test: name, ...resultOf(name, running) }, outline);
    }
  }
}

const byName = (name) => (name === 'sound' ? PASSED : CUT);

test('one broken test pauses nothing', () => {
  const ledger = newLedger('id', 0);
  play(ledger, outlineOf(['broken', 'sound']), null, byName);
  expect([ledger.halt, ledger.counts]).toEqual([null, { passed: 4, failed: 0, unjudged: 4 }]);
});

test('with several broken tests, resuming leads to the end in a bounded number of attempts', () => {
  const outline = outlineOf(['broken', 'broken too', 'sound']);
  let [ledger, attempts] = [newLedger('id', 0), 0];
  for (; hasWork(ledger, outline) && attempts < 100; ledger = reopened(ledger, 'id', 0))
    attempts += play(ledger, outline, null, byName).length;
  expect(ledger.counts).toEqual({ passed: 4, failed: 0, unjudged: 8 });
  expect(attempts).toBeLessThanOrEqual(4 + 8 * 6);
});

test('sessions of unknown cost are never allowed more than the budget in all, and one does not use it up', () => {
  const outline = outlineOf(['slow'], { repeats: 10, pauseAfter: 100 });
  const shares = play(newLedger('id', 0), outline, 10, () => SILENT);
  expect(shares.slice(0, 2)).toEqual([1, 0.9]);
  expect(shares.reduce((sum, share) => sum + share)).toBeLessThanOrEqual(10);
});

test('a budget that is too small for all still buys verdicts', () => {
  const ledger = newLedger('id', 0);
  play(ledger, outlineOf(['dear'], { concurrency: 4 }), 3.6, (_name, { reservedUsd }) =>
    reservedUsd < 1 ? { ...CUT, cause: 'budget', costUsd: reservedUsd } : PASSED,
  );
  expect(ledger.counts.passed).toBe(2);
});

const WITH_WORKERS = { arms: [{ name: 'a', commit: 'c' }], repeats: 10, concurrency: 4 };

test('trials with dear workers are not cut off while the budget has room for them', () => {
  const ledger = newLedger('id', 0);
  const causes = [];
  play(ledger, outlineOf(['dear'], WITH_WORKERS), 500, (_name, { reservedUsd }) => {
    const result =
      reservedUsd < 80
        ? { ...CUT, cause: 'budget', costUsd: 0, workersCostUsd: reservedUsd }
        : { ...PASSED, workersCostUsd: 79 };
    causes.push(result.cause);
    return result;
  });
  expect([causes, ledger.chargedUsd]).toEqual([[...Array(6).fill('judge'), 'budget'], 500]);
});

test.each([
  ['a session of unknown cost', { ...SILENT, workersCostUsd: 7 }, 17],
  ['a lost trial', { ...SILENT, directory: null }, 10],
])('%s is not charged all that its workers might have had', (_, result, charged) => {
  const [ledger, outline] = [newLedger('id', 0), outlineOf(['one'], WITH_WORKERS)];
  const { take: entry, ...share } = decide(ledger, outline, { dollars: 100, seconds: null }, 0);
  take(ledger, 'lane', { ...entry, ...share, slot: null });
  settle(ledger, 'lane', result, outline);
  expect([share.reservedUsd, ledger.chargedUsd]).toEqual([100, charged]);
});

const ENDED = { rounds: 2, tokens: { input: 1 }, cost_usd: 6, unpriced_tokens: 0, usage_complete: true };
const CUT_SHORT = { rounds: 1, tokens: null, cost_usd: null, unpriced_tokens: 0, usage_complete: false };

test.each([
  ['as much as the dearest round', [ENDED, CUT_SHORT, CUT_SHORT], 1 + 6 + 3 + 3],
  ["the session's cap while no round has ended", [CUT_SHORT], 1 + 10],
  ['nothing beside workers without a price', [{ ...ENDED, cost_usd: null }, CUT_SHORT], 1],
])('a round that was cut short is charged %s', (_, workers, charged) => {
  const [ledger, outline] = [newLedger('id', 0), outlineOf(['one'], WITH_WORKERS)];
  const { take: entry, ...share } = decide(ledger, outline, { dollars: 100, seconds: null }, 0);
  take(ledger, 'lane', { ...entry, ...share, slot: null });
  settle(ledger, 'lane', { ...PASSED, workers, workersCostUsd: workers[0].cost_usd }, outline);
  expect(ledger.chargedUsd).toBe(charged);
});

test.each([
  ['nothing if it had done nothing', {}, 0],
  ['its cap if it had called a tool', { didWork: true }, 10],
  ['its cap if an earlier round had cost something', { costUsd: 1 }, 10],
])('a session that was locked out is charged %s', (_, more, charged) => {
  const [ledger, outline] = [newLedger('id', 0), outlineOf(['one'], WITH_WORKERS)];
  const { take: entry, ...share } = decide(ledger, outline, { dollars: 100, seconds: null }, 0);
  take(ledger, 'lane', { ...entry, ...share, slot: null });
  settle(ledger, 'lane', { ...SILENT, cause: 'authentication', ...more }, outline);
  expect(ledger.chargedUsd).toBe(charged);
});

test('without a cap, an unknown cost is taken for that of the dearest session', () => {
  const ledger = newLedger('id', 0);
  play(ledger, outlineOf(['one'], { retries: 0 }), null, (_name, { trial }) => (trial === 1 ? PASSED : SILENT));
  expect(ledger.chargedUsd).toBe(4);
});

const SERVED = { ...PASSED, workers: [{ ...ENDED, error: null }] };
const REFUSED = { ...CUT, cause: 'api_unavailable', workers: [{ ...ENDED, error: { code: 'pi_failed' } }] };

test('a provider that takes 5 at once halves the concurrency, which comes back when it takes all', () => {
  const [ledger, peaks] = [newLedger('id', 0), []];
  const outline = outlineOf(['one'], { ...WITH_WORKERS, repeats: 300, concurrency: 16, retries: 0 });
  play(ledger, outline, null, (_name, { trial, peak }) => {
    peaks.push(peak);
    return trial <= 100 && peak > 5 ? REFUSED : SERVED;
  });
  expect([ledger.halt, ledger.counts, ledger.throttle]).toEqual([null, { passed: 300, failed: 0, unjudged: 0 }, null]);
  expect([peaks[0], Math.min(...peaks) <= 4, peaks.at(-1)]).toEqual([16, true, 16]);
  expect(peaks.length - 300).toBeLessThan(100);
});

test('a provider that refuses everyone still pauses the campaign', () => {
  const ledger = newLedger('id', 0);
  const attempts = play(ledger, outlineOf(['one'], WITH_WORKERS), null, () => REFUSED).length;
  expect([ledger.halt.cause, attempts]).toEqual(['api_unavailable', 4 + 2 + 5]);
});

test('a ledger that is made anew charges an unknown cost its cap, and leaves trials without a verdict to do', () => {
  const attempts = [
    { ...PASSED, trial: 1 },
    { ...SILENT, trial: 3, capUsd: 7 },
  ].map((one) => ({ attempt: 1, startedAt: 0, endedAt: 1, ...one }));
  expect(rebuiltLedger(outlineOf(['one']), attempts, 'id', 2)).toMatchObject({
    chargedUsd: 8,
    next: 4,
    again: [
      { trial: 2, attempt: 1 },
      { trial: 3, attempt: 2 },
    ],
    counts: { passed: 1, unjudged: 0 },
    halt: { state: 'stopped' },
  });
});

test('a trial that was cancelled alone is not tried again, and pauses nothing', () => {
  const ledger = newLedger('id', 0);
  const shares = play(ledger, outlineOf(['one', 'two']), null, () => ({ ...CUT, cause: 'cancelled' }));
  expect([shares.length, ledger.halt, ledger.counts.unjudged]).toEqual([8, null, 8]);
});

test('a wrong scenario pauses the campaign at once, and after that only gives its own trials up', () => {
  const outline = outlineOf(['broken', 'sound']);
  const resultOf = (name) => (name === 'sound' ? PASSED : { ...CUT, cause: 'invalid_scenario' });
  const ledger = newLedger('id', 0);
  expect([play(ledger, outline, null, resultOf).length, ledger.halt.cause]).toEqual([1, 'invalid_scenario']);
  const resumed = reopened(ledger, 'later', 0);
  expect([play(resumed, outline, null, resultOf).length, resumed.halt, resumed.counts]).toEqual([
    7,
    null,
    { passed: 4, failed: 0, unjudged: 4 },
  ]);
});

test('a replay runs with no budget left, and is not charged, even if it is lost', () => {
  const tests = [
    { name: 'sound', type: 'session' },
    { name: 'recorded', type: 'replay' },
  ];
  const outline = outlineOf([], { tests, arms: [{ name: 'a', commit: 'c' }], retries: 0 });
  const ledger = { ...newLedger('id', 0), chargedUsd: 5, dearestTotalUsd: 5, mostTokens: 100 };
  expect(play(ledger, outline, 5, () => ({ ...SILENT, directory: null }))).toEqual([0]);
  expect([ledger.chargedUsd, ledger.chargedTokens]).toEqual([5, 0]);
});
