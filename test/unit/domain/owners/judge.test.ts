import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { answerTo } from '../../../../domain/claude/live-events.js';
import { listedStatus } from '../../../../domain/concorde/task-listing.js';
import { judgePlay, windowOf } from '../../../../domain/owners/judge.js';
import { evidenceIn } from '../../../../features/owners/record.js';
import { write } from '../../../support/stage.js';

const folder = mkdtempSync(join(tmpdir(), 'concorde-e2e-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

const system = (subtype, fields = {}) => ({ type: 'system', subtype, ...fields });
const EVENTS = {
  turn: system('init'),
  end: { type: 'result' },
  notified: system('task_notification', { task_id: 'b' }),
  slow: system('task_started', { task_id: 'f', is_backgrounded: false }),
  moved: system('task_updated', { task_id: 'f', patch: { is_backgrounded: true } }),
  slowEnd: system('task_notification', { task_id: 'f' }),
  talk: { type: 'assistant', text: 'é😀' },
};
const stamped = (pairs) => pairs.map(([at, name]) => ({ at, event: EVENTS[name] }));

// The launching turn lasts from 10 to 20, and the run ends at 30. The wake may take 20, and the grace is 10.
const facts = { task: 't1', sessions: ['owner', 'other'], wake: 20, grace: 10 };
const take = { prompts: [{ session: 'owner', purpose: 'launch owned-by-claude', uuid: 'u', at: 10 }] };
const play = {
  phase: 'owned-by-claude',
  owner: 'owner',
  launchedAt: 10,
  run: 'r',
  result: { at: 30, status: 'ok' },
  asked: {},
};
const LAUNCH = [
  [10, 'turn'],
  [20, 'end'],
];
const WAKE = [
  [31, 'notified'],
  [31, 'turn'],
  [35, 'end'],
];

const evidenceOf = (events) => ({ eventsOf: (session) => events[session], keptOutput: () => '' });
const judge = (evidence) => judgePlay(facts, take, play, evidence);

describe('at the edges of the window', () => {
  test.each([
    ['during the launching turn', WAKE, [[19.999, 'notified']], []],
    ['just after the launching turn', WAKE, [[20.001, 'notified']], ['other']],
    ['at the last moment of the grace', WAKE, [[45, 'turn']], ['other']],
    ['just after the grace', WAKE, [[45.001, 'turn']], []],
    ['in the grace that follows a wait in vain', [], [[59.9, 'turn']], ['the owner', 'other']],
    [
      'by a slow foreground command',
      WAKE,
      [
        [5, 'slow'],
        [32, 'slowEnd'],
      ],
      [],
    ],
    [
      'by a command that was moved to the background',
      WAKE,
      [
        [5, 'slow'],
        [6, 'moved'],
        [32, 'slowEnd'],
      ],
      ['other'],
    ],
    [
      'never, and the owner only before its run ended',
      [
        [25, 'notified'],
        [25, 'turn'],
        [26, 'end'],
      ],
      [],
      ['the owner'],
    ],
    [
      'never, and the owner only by a slow foreground command',
      [
        [21, 'slow'],
        [32, 'slowEnd'],
      ],
      [],
      ['the owner'],
    ],
    ['never, and the owner late, in the grace', [[55, 'notified']], [], []],
    ['never, and the owner too late', [[60.001, 'notified']], [], ['the owner']],
  ])('the other is stirred %s', (_when, owner, other, blamed) => {
    const { problems } = judge(evidenceOf({ owner: stamped([...LAUNCH, ...owner]), other: stamped(other) }));
    expect(
      problems.filter((problem) => problem.includes('woken')).map((problem) => /^(the owner|other)/.exec(problem)[1]),
    ).toEqual(blamed);
  });

  test('a launching turn that arrived in one piece is no wake, and a notification in the same piece is one', () => {
    const verdictOn = (owner) => judge(evidenceOf({ owner: stamped(owner), other: [] })).verdicts[0];
    expect(
      verdictOn([
        [20, 'turn'],
        [20, 'end'],
      ]),
    ).toMatchObject({ woken: false });
    expect(
      verdictOn([
        [20, 'turn'],
        [20, 'end'],
        [20, 'notified'],
      ]),
    ).toMatchObject({ turns: 0, notifications: ['task_notification'] });
  });
});

describe('for any events', () => {
  const eventsAfter = (from) =>
    fc
      .array(fc.tuple(fc.integer({ min: from, max: 80 }), fc.constantFrom(...Object.keys(EVENTS))), { maxLength: 12 })
      .map((pairs) => pairs.sort((a, b) => a[0] - b[0]));
  const sessions = fc.record({
    owner: eventsAfter(20).map((rest) => stamped([...LAUNCH, ...rest])),
    other: eventsAfter(0).map(stamped),
  });
  const arrivedBy = (events, now) =>
    evidenceOf({
      owner: events.owner.filter(({ at }) => at <= now),
      other: events.other.filter(({ at }) => at <= now),
    });

  test('whenever we first find the window closed, the verdict is the one that all events give', () => {
    const property = fc.property(sessions, fc.array(fc.integer({ min: 30, max: 100 })), (events, looks) => {
      const closedAt = [...looks.sort((a, b) => a - b), 100].find(
        (now) => now > windowOf(facts, take, play, arrivedBy(events, now)).until,
      );
      expect(judge(arrivedBy(events, closedAt))).toEqual(judge(evidenceOf(events)));
    });
    fc.assert(property, { seed: 3, numRuns: 500 });
  });

  test('the verdict is the same in whatever batches the logs are read', () => {
    const property = fc.property(
      sessions,
      fc.array(fc.integer({ min: 1, max: 150 }), { minLength: 1 }),
      (events, cuts) => {
        const evidence = evidenceIn(folder);
        const logs = Object.entries(events).map(([session, list]) => ({
          file: write(join(folder, `${session}.jsonl`), ''),
          bytes: Buffer.from(list.map((line) => `${JSON.stringify(line)}\n`).join('')),
        }));
        for (let at = 0, turn = 0; logs.some(({ bytes }) => at < bytes.length); at += cuts[turn++ % cuts.length]) {
          for (const { file, bytes } of logs) appendFileSync(file, bytes.subarray(at, at + cuts[turn % cuts.length]));
          judge(evidence);
        }
        expect(judge(evidence)).toEqual(judge(evidenceOf(events)));
      },
    );
    fc.assert(property, { seed: 3, numRuns: 40 });
  });
});

test("a wake's turn is not taken for the answer to a prompt", () => {
  const results = [
    { origin: { kind: 'task-notification' } },
    { user_message_uuids: ['earlier'] },
    { user_message_uuids: ['u'], origin: { kind: 'task-notification' } },
  ];
  const events = results.map((fields, index) => ({ at: 11 + index, event: { type: 'result', ...fields } }));
  expect(answerTo(events, { uuid: 'u', at: 10 }).at).toBe(13);
});

test('a run is found in a listing with any text around it, cut anywhere after it, and only under `runs`', () => {
  const listing = JSON.stringify(
    { runs: [{ run_id: 'a', note: '}]"{', nested: [{}] }, { run_id: 'r', status: 'ok' }, { run_id: 'z' }], busy: null },
    null,
    2,
  );
  const enough = listing.indexOf('}', listing.indexOf('"ok"')) + 1;
  const property = fc.property(
    fc.string(),
    fc.string(),
    fc.integer({ min: enough, max: listing.length }),
    (before, after, cut) => {
      expect(listedStatus(`${before}\n${listing.slice(0, cut)}${after}`, 'r')).toBe('ok');
    },
  );
  fc.assert(property, { seed: 3 });
  expect(listedStatus('{"runs": [], "other": [{"run_id": "r", "status": "ok"}]}', 'r')).toBeUndefined();
});
