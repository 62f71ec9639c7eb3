import { expect, test } from '@jest/globals';
import { bisectionOf } from '../../../../domain/campaign/bisection-result.js';
import { hasWork } from '../../../../domain/campaign/ledger.js';
import { rebuiltLedger } from '../../../../domain/campaign/rebuild.js';
import { bisectionLines } from '../../../../report/bisection.js';
import { seeded } from '../../../support/campaigns.js';
import { slowTest } from '../../../support/chaos.js';
import { rowIn } from '../../../support/doc-tables.js';
import { bisectionOutline, draw, simulate } from '../../../support/simulation.js';

function search(fields, resultOf, dollars) {
  const played = simulate(bisectionOutline({ commits: 17, ...fields }), resultOf, dollars);
  return { ...played, ...bisectionOf(played.outline, played.outline.bisection, played.ledger) };
}

const from = (first) => (_test, commit) => (commit < first ? 'passed' : 'failed');
const UNBUILT = { status: 'unjudged', cause: 'build_failed' };
const names = ({ candidates }) => candidates.map(({ commit }) => commit).sort();

test.each([1, 2, 9, 15, 16])('finds commit %d, at an end too', (first) => {
  const found = search({}, from(first));
  expect(found).toMatchObject({ state: 'found', commit: `${first}`, candidates: [{ commit: `${first}` }] });
  expect(found.confidence).toBeGreaterThanOrEqual(0.95);
});

test.each([
  ['always pass', () => 'passed'],
  ['always fail', () => 'failed'],
  ['get better', (_test, commit) => (commit < 6 ? 'failed' : 'passed')],
])('ends whose tests %s have no difference', (_name, resultOf) => {
  expect(search({}, resultOf)).toMatchObject({ state: 'no_difference', commit: null, candidates: [] });
});

test('a good end that always fails is no all-clear', () => {
  expect(search({}, () => 'failed').detail).toMatch(/^All \d+ trials failed.*earlier --good/);
});

test('a higher confidence takes more trials, and is reached', () => {
  const [usual, sure] = [0.95, 0.9999].map((confidence) => search({ confidence }, from(5)));
  expect(sure).toMatchObject({ state: 'found', commit: '5' });
  expect(sure.trials).toBeGreaterThan(usual.trials);
});

test('a commit that does not build is tried once, and stays a candidate', () => {
  const unbuilt = (...broken) =>
    search({ retries: 2 }, (test, commit) => (broken.includes(commit) ? UNBUILT : from(9)(test, commit)));
  expect(unbuilt(4, 12)).toMatchObject({ state: 'found', commit: '9' });
  const open = unbuilt(7, 8);
  expect(open).toMatchObject({ state: 'stopped', commit: null });
  expect(names(open)).toEqual(['7', '8', '9']);
  expect(open.detail).toContain('Only skipped commits could tell more (7, 8)');
  expect(open.attempts.filter(({ cause }) => cause === 'build_failed')).toHaveLength(2);
});

test('if the bad end does not build and all others pass, it may or may not be to blame', () => {
  const open = search({}, (_test, commit) => (commit === 16 ? UNBUILT : 'passed'));
  expect([open.state, names(open)]).toEqual(['stopped', ['16']]);
  expect(open.detail).toMatch(/^The ends do not differ, or/);
});

test('it ends when nothing builds, or nothing is judged', () => {
  expect(search({}, () => UNBUILT)).toMatchObject({ state: 'stopped', trials: 16 });
  expect(search({}, () => 'unjudged')).toMatchObject({ state: 'stopped', trials: 4 });
});

test('one commit that cannot be judged is skipped, while an outage pauses it', () => {
  const fields = { retries: 2, pauseAfter: 5 };
  const [first] = search(fields, from(3)).outline.bisection.chosen;
  const skipping = search(fields, (test, commit) => (commit === first.commit ? 'unjudged' : from(3)(test, commit)));
  expect(skipping).toMatchObject({ state: 'found', commit: '3', ledger: { halt: null } });
  expect(search(fields, () => 'unjudged').ledger.halt).toMatchObject({ state: 'paused' });
});

test('among several tests it finds the one that was harmed, and spends most on that', () => {
  const random = seeded(3);
  const found = search({ tests: 3 }, (test, commit) =>
    test === 2 ? from(6)(test, commit) : draw(random, test ? 0.5 : 1),
  );
  expect(found).toMatchObject({ state: 'found', commit: '6' });
  expect(found.attempts.slice(-3).map((attempt) => attempt.test)).toEqual(Array(3).fill('test 2'));
});

test('it ends when only an unharmed test can be held where the answer lies', () => {
  const open = search({ tests: 2 }, (test, commit) =>
    test === 0 ? 'passed' : commit === 6 ? 'unjudged' : from(6)(test, commit),
  );
  expect([open.state, names(open)]).toEqual(['stopped', ['6', '7']]);
  expect(open.trials).toBeLessThan(60);
});

test('trials that run at once try different commits, and all count before it ends', () => {
  const found = search({ concurrency: 4 }, (test, commit) => ({
    status: from(11)(test, commit),
    takes: commit < 11 ? 1 : 7,
  }));
  expect(found).toMatchObject({ state: 'found', commit: '11', mostAtOnce: 4 });
  expect(new Set(found.outline.bisection.chosen.slice(0, 4).map(({ commit }) => commit)).size).toBeGreaterThan(2);
  expect(found.attempts).toHaveLength(found.trials);
});

test('a budget stops it, with work left and the likeliest commits', () => {
  const open = search({}, from(11), 4);
  expect(open).toMatchObject({ state: 'stopped', commit: null, trials: 4 });
  expect(names(open)).toContain('11');
  expect(hasWork(open.ledger, open.outline)).toBe(true);
});

test('a ledger that is made anew gives the same answer', () => {
  const { outline, attempts, confidence } = search({}, from(11));
  const ledger = rebuiltLedger(outline, attempts, 'id', 0);
  expect(bisectionOf(outline, outline.bisection, ledger)).toMatchObject({ state: 'found', commit: '11', confidence });
});

const replay = (isSame, verdict) => ({ status: isSame ? 'passed' : 'failed', replay: { verdict } });

test.each([1, 7, 16])('replays find commit %d with one trial for each end and each halving', (first) => {
  const ofPass = (_test, commit) => (commit < first ? replay(true, 'passed') : replay(false, 'failed'));
  const ofFailure = (_test, commit) => (commit < first ? replay(false, 'passed') : replay(true, 'failed'));
  for (const resultOf of [ofPass, ofFailure])
    expect(search({ type: 'replay', concurrency: 4 }, resultOf)).toMatchObject({
      commit: `${first}`,
      confidence: 1,
      trials: 6,
    });
});

test('replays follow a change of verdict rather than a harmless change before it', () => {
  const resultOf = (test, commit) => replay(commit < 3, test === 1 && commit >= 10 ? 'failed' : 'passed');
  expect(search({ type: 'replay', tests: 2 }, resultOf)).toMatchObject({ commit: '10', trials: 8 });
  expect(search({ type: 'replay' }, resultOf)).toMatchObject({ commit: '3' });
  expect(search({ type: 'replay' }, () => replay(true, 'passed'))).toMatchObject({ state: 'no_difference', trials: 2 });
});

test('replays keep a commit that does not build as a candidate', () => {
  const open = search({ type: 'replay' }, (_test, commit) => (commit === 8 ? UNBUILT : replay(commit < 9, 'passed')));
  expect([open.state, names(open)]).toEqual(['stopped', ['8', '9']]);
});

test('a thousand commits are drawn in a screenful', () => {
  const lines = bisectionLines(search({ commits: 1001 }, from(777)));
  expect(lines.length).toBeLessThan(40);
  expect(lines.find((line) => line.startsWith('777 '))).toMatch(/█{19}/);
});

const SEARCHES = 400;

slowTest.each([
  ['100% and 0%', 1, 13.3, 1],
  ['90% and 20%', 1, 38.5, 0.95],
  ['90% and 50%', 1, 116.6, 0.95],
  ['100% and 100%', 1, 30, 1],
  ['90% and 90%', 1, 120, 0.94],
  ['90% and 20%, 4 at a time', 4, 50, 0.95],
])(
  'among 64 commits with rates of %s it takes what the docs say',
  (head, concurrency, most, least) => {
    const [random, [before, after]] = [seeded(64), head.match(/\d+(?=%)/g).map((rate) => rate / 100)];
    let [trials, right] = [0, 0];
    for (let run = 0; run < SEARCHES; run += 1) {
      const first = 1 + (run % 63);
      const resultOf = (_test, commit) => ({
        status: draw(random, commit < first ? before : after),
        takes: 1 + random(),
      });
      const found = search({ commits: 64, concurrency }, resultOf);
      trials += found.trials / SEARCHES;
      right += Number(before === after ? found.state === 'no_difference' : found.commit === `${first}`);
    }
    expect(rowIn('bisect.md', head)?.slice(0, 3)).toEqual([
      head,
      trials.toFixed(1),
      `${((100 * right) / SEARCHES).toFixed(1)}%`,
    ]);
    expect(trials).toBeLessThanOrEqual(most);
    expect(right / SEARCHES).toBeGreaterThanOrEqual(least);
  },
  600_000,
);
