import { expect, test } from '@jest/globals';
import { shareUsedUp } from '../../../../domain/campaign/budget-stop.js';
import { compareAll, wasCompared } from '../../../../domain/campaign/comparison.js';
import { verdictOfTrial } from '../../../../domain/executions/trial-verdict.js';
import { verdictOfAnswer } from '../../../../domain/executions/verdict.js';
import { verdictOfTest } from '../../../../domain/kinds/index.js';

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

test.each([
  'run',
  'owners',
  'case run',
  'dogfood run',
  'dogfood evaluate',
  'session start',
  'prepare',
  'repair-specs',
  'grade',
  'diagnose',
  'doctor',
  'trust',
  'trial',
])('a result of `%s` that is not understood is unjudged', (command) => {
  for (const value of [{}, { status: 'ok', checks: [], steps: [], phases: [] }])
    expect(verdictOfAnswer(command, { value, outcome: 'ok' }).status).toBe('unjudged');
});

const link = (code) => ({ code, detail: `It was ${code}.`, causes: [] });

function workflow(status, ...codes) {
  const problems = codes.map((code, at) => ({ step: `step-${at}`, status: 'failed', error: link(code) }));
  return {
    status,
    summary: 'So it went.',
    steps: problems.map(({ step }) => ({ key: step, status: 'failed' })),
    problems,
  };
}

test.each([
  [workflow('ok'), 'passed', 'passed'],
  [workflow('ok', 'bug'), 'step-0', 'passed'],
  [workflow('failed', 'bug', 'other_bug'), 'step-0', 'step-1'],
  [workflow('failed', 'launch_failed', 'bug'), 'launch_failed', 'launch_failed'],
  [workflow('ok', 'bug', 'launch_failed'), 'step-0', 'launch_failed'],
  [workflow('failed'), 'workflow_failed', 'workflow_failed'],
])('the workflow %j has the cause %s, and %s with allow_problems', (value, strict, lenient) => {
  const causeOf = (allowProblems) => verdictOfTest({ type: 'workflow', allowProblems }, { value, outcome: '' }).cause;
  expect([causeOf(false), causeOf(true)]).toEqual([strict, lenient]);
});

test.each([
  [workflow('ok'), 'passed'],
  [workflow('running'), 'failed'],
  [undefined, 'failed'],
])('a run that meets its timeout with the saved result %j has %s', (workflow_result, status) => {
  const outcome = { status: 'unjudged', cause: 'timeout', detail: 'Too slow.' };
  expect(verdictOfAnswer('run', { error: { code: 'run_failed', detail: '', outcome, workflow_result } }).status).toBe(
    status,
  );
});

test.each([
  ['bug', false, 'passed'],
  ['cancelled', false, 'passed'],
  ['launch_failed', true, 'passed'],
  ['launch_failed', false, 'unjudged'],
])('a sound evaluation after a run that failed with %s (made good: %s) is %s', (code, recovered, status) => {
  const failed_runs = [
    { run: 'r', name: 'survey', modules: [], status: 'failed', error: link(code), recovered, evidence: '/' },
  ];
  const value = { evaluation: { checks: [{ check: 'classified', passed: true, detail: '' }] }, failed_runs };
  expect(verdictOfAnswer('dogfood run', { value, outcome: '' }).status).toBe(status);
});

const worker = (more) => ({
  ...{ id: 'w', run: 'r', operation: 'survey', name: null, modules: [], backend: 'pi', model: null, local_model: null },
  ...{ status: 'lost', started_at: null, ended_at: null, rounds: 1, tokens: null, cost_usd: null, unpriced_tokens: 0 },
  ...{ usage_complete: true, error: null, transcript: null, folder: '/w', ...more },
});

test.each([
  ['timeout', true, 'unjudged'],
  ['timeout', false, 'failed'],
  ['budget_spent', true, 'failed'],
])('%s after a worker got 429 (still waiting for its retry: %s) is %s', (cause, usage_complete, status) => {
  const error = {
    ...{ code: 'run_failed', detail: '', outcome: { status: 'unjudged', cause, detail: '' } },
    workers: [worker({ transient_error: '429', usage_complete })],
    failed_runs: [
      {
        run: 'r',
        name: 'survey',
        modules: [],
        status: 'lost',
        error: link('cancelled'),
        recovered: false,
        evidence: '/',
      },
    ],
  };
  expect(verdictOfAnswer('run', { error }).status).toBe(status);
});

test.each([
  ['its own cap', 5.1, false],
  ['what workers had left of the share', 2, true],
])("a session that stops at %s, having cost $%d, is the campaign's stop: %s", (_, cost_usd, isShare) => {
  const account = { limit: { cause: 'max_cost' }, workers: [], cost_usd };
  expect(shareUsedUp({ limits: { maxCost: 5, maxTotalCost: 20 } }, { maxCost: 5 }, account) !== null).toBe(isShare);
});

test.each([
  [-1, 'budget'],
  [5000, 'cancelled'],
])("a trial that is cancelled %i ms before its deadline by the host's clock ends as %s", (early, cause) => {
  const trial = { test: { type: 'workflow' }, deadline: 1_000_000, directory: '/p' };
  const error = { code: 'cancelled', detail: 'It was cancelled.' };
  const facts = { own: null, judged: null, error, fullDisk: null, isHostLost: false, endedAt: trial.deadline - early };
  expect(verdictOfTrial(trial, facts).cause).toBe(cause);
});
