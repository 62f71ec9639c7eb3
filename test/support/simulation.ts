// Plays a campaign on the product's own ledger, with results and durations from a function and no process.
import { trialAt } from '../../domain/campaign/campaign.js';
import { decide, newLedger, settle, take } from '../../domain/campaign/ledger.js';
import { steer, withWanted } from '../../domain/campaign/steering.js';

export const outlineOf = ({ tests = 1, arms = 2, type = 'session', ...more }) => ({
  tests: Array.from({ length: tests }, (_, index) => ({ name: `test ${index}`, type })),
  arms: Array.from({ length: arms }, (_, index) => ({ name: `${index}`, commit: `${index}` })),
  ...{ repeats: 1, concurrency: 1, retries: 0, pauseAfter: 1000, limits: { maxCost: null } },
  ...more,
});

export const bisectionOutline = ({ commits, confidence = 0.95, ...more }) =>
  outlineOf({
    arms: commits,
    bisection: {
      ...{ good: '0', bad: `${commits - 1}`, confidence, chosen: [] },
      commits: Array.from({ length: commits }, (_, index) => ({ subject: `Change ${index}`, sameFiles: [] })),
    },
    ...more,
  });

/** `resultOf` gets the places of a trial's test and arm, and its repeat. It gives a status, or an attempt's fields with `takes`. */
export function simulate(first, resultOf, dollars = null) {
  const [ledger, running, attempts] = [newLedger('id', 0), [], []];
  let [outline, now, mostAtOnce] = [first, 0, 0];
  steer(ledger, outline);
  for (;;) {
    const next = running.length < outline.concurrency && decide(ledger, outline, { dollars, seconds: null }, 0);
    if (typeof next === 'object') {
      const lane = `${next.take.trial}.${next.take.attempt}`;
      take(ledger, lane, { ...next.take, ...next, slot: null });
      outline = withWanted(outline, ledger) ?? outline;
      const { test, arm, repeat } = trialAt(outline, next.take.trial);
      const result = resultOf(test, Number(arm.name), repeat);
      const { takes = 1, ...fields } = typeof result === 'string' ? { status: result } : result;
      const place = { ...next.take, test: `test ${test}`, arm: arm.name, repeat, startedAt: now, endedAt: now + takes };
      const attempt = { ...place, cause: 'judge', costUsd: 1, workersCostUsd: null, isCostComplete: true, ...fields };
      mostAtOnce = Math.max(mostAtOnce, running.push({ lane, attempt }));
      if (running.length < outline.concurrency) steer(ledger, outline);
    } else if (running.length === 0) return { outline, ledger: { ...ledger, endedAt: now }, attempts, mostAtOnce };
    else {
      const { lane, attempt } = running.sort((a, b) => a.attempt.endedAt - b.attempt.endedAt).shift();
      now = attempt.endedAt;
      attempts.push(attempt);
      settle(ledger, lane, attempt, outline);
      steer(ledger, outline);
    }
  }
}

export const draw = (random, rate) => (random() < rate ? 'passed' : 'failed');
