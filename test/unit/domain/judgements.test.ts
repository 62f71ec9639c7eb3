import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { redactJson, redactorFor } from '../../../domain/common/secrets.js';
import { clock, parseMicros } from '../../../domain/common/time.js';
import { belongsToRound, whyUnsettled } from '../../../domain/concorde/runs.js';
import { relaunchArgs, unknownKeys, whyNoResult } from '../../../domain/concorde/workflow-run.js';

test('instants compare to the microsecond, in any spelling', () => {
  const second = Date.parse('2026-10-08T06:00:00Z') * 1000;
  const spellings = ['06:00:00Z', '06:00:00.000001Z', '06:00:00.5Z', '08:00:00.123456789+02:00'];
  expect(spellings.map((time) => parseMicros(`2026-10-08T${time}`) - second)).toEqual([0, 1, 500_000, 123_456]);
  expect(['2026-10-08', '2026-13-08T06:00:00Z', 7, null].map(parseMicros)).toEqual([null, null, null, null]);
  expect([7_999, 3_727_000].map(clock)).toEqual(['0:07', '1:02:07']);
});

test("a run is the round's if it began during the session and nobody else is known to have started it", () => {
  const belongs = (startedMicros, starter) =>
    belongsToRound({ kind: 'command', startedMicros }, starter, { sessionStartedAt: 1000, roundEndedAt: 2000 });
  expect([belongs(999_999, 'session'), belongs(1_000_000, 'unknown'), belongs(1_500_000, 'other')]).toEqual([
    false,
    true,
    false,
  ]);
  expect([belongs(2_500_000, 'unknown'), belongs(2_500_000, 'session')]).toEqual([false, true]);
});

test('whether a run wakes the session does not depend on how late we look', () => {
  const property = fc.property(
    fc.nat(100_000),
    fc.nat(200_000),
    fc.constantFrom(null, 'cancelled', 'refused'),
    fc.boolean(),
    (finishedAt, lateMs, errorCode, unattended) => {
      const roundEndedAt = 50_000;
      const seenAt = (now) =>
        now < finishedAt
          ? { state: 'running', finishedAt: null }
          : { state: 'finished', finishedAt, errorCode, unattended };
      const wakes = (now) => whyUnsettled(seenAt(now), roundEndedAt, false) !== null;
      expect(wakes(roundEndedAt + lateMs)).toBe(wakes(roundEndedAt));
    },
  );
  fc.assert(property, { seed: 1 });
});

const step = (key) => ({ key, run: null, superseded: false });

test('a key is known from the record, or from the script while the record has none of its family', () => {
  const script = 'step(\'survey\'); step("describe:" + id)';
  expect(unknownKeys(['survey', 'describe:any', 'surveys'], [], script)).toEqual(['surveys']);
  expect(unknownKeys(['describe:a', 'describe:b'], [step('describe:a#again')], script)).toEqual(['describe:b']);
});

test('a relaunch does not retry again what this run has retried', () => {
  const args = { retry: ['survey', 'scaffold'], restart: { survey: 'x' } };
  expect(relaunchArgs(args, [step('survey#x')])).toEqual({ retry: ['scaffold'], restart: { survey: 'x' } });
});

test.each([
  [{ status: 'ok', stepsAdded: 0, launched: 'completed' }, true],
  [{ status: 'failed', stepsAdded: 2, launched: 'failed' }, true],
  [{ status: 'running', stepsAdded: 2, launched: 'stopped' }, false],
  [{ status: 'ok', stepsAdded: 0, launched: 'failed' }, false],
  [{ status: 'ok', stepsAdded: 0, launched: null }, false],
])("a report with %j is this run's result: %s", (evidence, counts) => {
  expect(whyNoResult(evidence) === null).toBe(counts);
});

test('credentials are redacted at any depth, and settings that only look like them are not', () => {
  const redact = redactorFor({
    ANTHROPIC_API_KEY: 'sk-$&-12345',
    HTTPS_PROXY: 'http://me:proxy-pass@proxy:80',
    GIT_AUTHOR_NAME: 'Rehearsal',
    GIT_CONFIG_KEY_0: 'user.email',
    USE_TOKEN: 'true',
    POSTGRES_PASSWORD: 'concorde',
  });
  expect(
    redactJson(
      {
        list: [{ text: 'sk-$&-12345 proxy-pass' }],
        detail: 'Rehearsal user.email true concorde',
        project: '/proxy-pass',
      },
      redact,
    ),
  ).toEqual({
    list: [{ text: '[ANTHROPIC_API_KEY] [HTTPS_PROXY]' }],
    detail: 'Rehearsal user.email true concorde',
    project: '/proxy-pass',
  });
});
