import { expect, test } from '@jest/globals';
import { compareAll, wasCompared } from '../../domain/comparison.js';
import { verdictOfAnswer } from '../../domain/trial-verdict.js';

test.each([
  ['concorde', 'failed'],
  ['workflow_runtime', 'unjudged'],
  ['testing_conditions', 'unjudged'],
])('a diagnosis that points to %s is %s', (side, status) => {
  expect(verdictOfAnswer('diagnose', { value: { side, detail: 'Why.' }, outcome: side })).toMatchObject({
    status,
    detail: 'Why.',
  });
});

test.each([
  [[10, 0], [0, 10], false],
  [[10, 0], [1, 10], true],
  [[10], [0], false],
  [[10], [1], true],
])('sides with %j and %j judged trials per test were compared: %s', (baseline, candidate, expected) => {
  const side = (counts) => ({ name: '', cells: counts.map((passed, at) => ({ test: `${at}`, passed, failed: 0 })) });
  expect(compareAll([{ baseline: side(baseline), candidate: side(candidate) }]).map(wasCompared)).toEqual([expected]);
});
