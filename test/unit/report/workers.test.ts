import { expect, test } from '@jest/globals';
import { XMLParser } from 'fast-xml-parser';
import { cellsOf } from '../../../domain/campaign/cells.js';
import { workerEvidence } from '../../../features/evidence/evidence.js';
import { attemptCost, costText } from '../../../report/costs.js';
import {
  answers,
  attemptOf,
  calls,
  campaignOf,
  commandOf,
  failedTrial,
  inPiFormat,
  model,
  START,
  says,
  withWorkers,
  workerOf,
} from '../../support/report-inputs.js';
import { useScratch } from '../../support/report-scratch.js';
import { expectValid } from '../../support/valid-atif.js';

const { fresh, log, render } = useScratch();

const UNPRICED = { cost_usd: null, unpriced_tokens: 3300 };

test.each([
  ['no workers', [], '$0.50'],
  ['two', [{}, {}], '$2.00 (sessions $0.50, workers $1.50)'],
  ['one cut short', [{ usage_complete: false }], 'at least $1.25 (sessions $0.50, workers at least $0.75)'],
  ['one without a price', [UNPRICED], 'at least $0.50 (sessions $0.50, workers unknown, with 3,300 tokens at $0)'],
])('the cost of an attempt with %s', (_what, workers, text) => {
  expect(costText(attemptCost(attemptOf(withWorkers(workers.map(workerOf)))))).toBe(text);
});

test('an attempt that was stored without its workers still counts their cost', () => {
  expect(costText(attemptCost(attemptOf({ workersCostUsd: 2 })))).toBe('$2.50 (sessions $0.50, workers $2.00)');
});

test("a cell adds up every attempt's cost, and averages the judged trials'", () => {
  const attempts = [
    attemptOf({ status: 'unjudged', ...withWorkers([workerOf({ cost_usd: 10 }), workerOf(UNPRICED)]) }),
    attemptOf({ attempt: 2, ...withWorkers([workerOf({ cost_usd: 3 })]) }),
    attemptOf({ trial: 2 }),
  ];
  expect(cellsOf([attempts[0]], 2, attempts)).toMatchObject([
    {
      ...{ cost_usd: 1.5, workers_cost_usd: 13, total_cost_usd: 14.5, unpriced_tokens: 3300 },
      ...{ mean_cost_usd: 0.5, mean_workers_cost_usd: 1.5, mean_total_cost_usd: 2 },
    },
  ]);
});

test('a worker has a span once it has started, and a transcript once it has left one', () => {
  const workers = [
    workerOf({ transcript: '/t' }),
    workerOf({ id: 'w-2', status: 'lost', ended_at: null }),
    workerOf({ id: 'w-3', started_at: null }),
  ];
  const [label, from] = ['code_to_spec for module.cart', START + 50_000];
  expect(workerEvidence(workers, START + 70_000)).toEqual({
    timeline: [
      { kind: 'worker', id: 'w-1', label: `${label}: ok`, from, to: START + 100_000, isGood: true },
      { kind: 'worker', id: 'w-2', label: `${label}: lost`, from, to: START + 70_000, isGood: false },
    ],
    transcripts: [{ name: label, worker: 'w-1', logs: [{ file: '/t', message: null }] }],
  });
});

test('JUnit begins a failure with its root cause, and lists the workers and the setup', async () => {
  const trial = failedTrial(fresh());
  const { junit } = await render(
    campaignOf([trial, { ...trial, trial: 2, status: 'unjudged' }], { warnings: ['Mind this.'] }),
  );
  const { testcase, properties } = new XMLParser({ ignoreAttributes: false, htmlEntities: true }).parse(junit)
    .testsuites.testsuite;
  const rootCause = [
    'Root cause: check_failed: No module named cart.',
    'Step: describe:module.cart',
    'Worker: code_to_spec for module.cart (w-2)',
    `Evidence: ${trial.workers[1].transcript}`,
    '/projects/cart/result.json',
  ];
  for (const { '#text': text } of [testcase[0].failure, testcase[1].skipped])
    expect(text.split('\n').slice(0, 5)).toEqual(rootCause);
  expect(testcase[0]['system-out'].split('\n')).toEqual([
    'Cost: $2.00 (sessions $0.50, workers $1.50)',
    "Sessions' models: model-1",
    "Workers' models: local/m",
    'Versions: Claude Code 2.1.358, pi 1.10.0',
    'Worker survey: ok · fast (local/m) on pi · 2 rounds · 3,300 tokens · cost $0.75',
    'Worker code_to_spec for module.cart: failed · fast (local/m) on pi · 2 rounds · 3,300 tokens · cost $0.75',
    '  Error: check_failed: No module named cart.',
    `  Transcript: ${trial.workers[1].transcript}`,
  ]);
  expect(properties.property).toContainEqual({ '@_name': 'warnings', '@_value': 'Mind this.' });
});

test('Markdown groups root causes and workers for a campaign, and lists each for a command', async () => {
  const trial = failedTrial(fresh());
  const textOf = async (input) => (await render(input)).markdown.replace(/\\|&#8203;/g, '');
  const campaign = await textOf(campaignOf([trial, { ...trial, trial: 2 }], { warnings: ['Mind this.'] }));
  expect(campaign).toContain('> Mind this.\n\n**Root causes**\n\n- 2 in main, as in trial 1: check_failed: No module');
  expect(campaign).toContain('mean cost $2.00 (sessions $0.50, workers $1.50)');
  expect(campaign).toContain('Cost: $4.00 (sessions $1.00, workers $3.00).');
  expect(campaign).toContain(
    '- code_to_spec: 2 workers, 2 not ok · fast (local/m) · 4 rounds · 6,600 tokens · cost $1.50',
  );
  expect(campaign).toContain('- Versions: Claude Code 2.1.358, pi 1.10.0');
  const command = await textOf(commandOf(trial));
  expect(command).toContain('**Root cause**\n\n- check_failed: No module named cart.\n  - Step: describe:module.cart');
  expect(command).toMatch(/- code_to_spec for module.cart: failed .*\n {2}- check_failed.*\n- survey: ok/);
});

test("every format of a command's report says that tokens at $0 are an unknown cost", async () => {
  const { html, junit, markdown } = await render(commandOf(withWorkers([workerOf(UNPRICED)])));
  for (const text of [html, junit, markdown]) expect(text).toContain('Workers used 3,300 tokens at a price of');
});

async function trajectoryOf(lines, fields = {}) {
  const worker = workerOf({ transcript: log(lines), ...fields });
  const { atif } = await render(commandOf({ ...withWorkers([worker]), setup: failedTrial(fresh()).setup }));
  expectValid(atif[0]);
  return atif[0];
}

test("pi's thinking, failed tools and compactions are kept, and its version is the setup's", async () => {
  const events = [
    model('m', { type: 'thinking', thinking: 'Hm.' }),
    calls('m', 'c1', { path: 'a' }, 'read'),
    answers('c1', 'No such file', true),
  ];
  const { agent, steps, final_metrics } = await trajectoryOf([
    ...inPiFormat(events),
    { type: 'compaction', summary: 'So far.' },
  ]);
  expect(agent).toEqual({ name: 'pi', version: '1.10.0', model_name: 'm' });
  expect(steps).toMatchObject([
    {
      reasoning_content: 'Hm.',
      metrics: { prompt_tokens: 950, completion_tokens: 10, cached_tokens: 800, cost_usd: 0.01 },
    },
    { observation: { results: [{ content: 'No such file', extra: { is_error: true } }] } },
    { source: 'system', message: 'The conversation was compacted.\nSo far.' },
  ]);
  expect(final_metrics).toMatchObject({ total_cost_usd: 0.75, total_prompt_tokens: 3000 });
});

test("a session file's own totals serve where Concorde recorded none", async () => {
  const unrecorded = { tokens: null, cost_usd: null, usage_complete: false };
  const pi = await trajectoryOf(inPiFormat([says('m1', 'One.'), says('m2', 'Two.')]), unrecorded);
  expect(pi.final_metrics).toMatchObject({
    total_cost_usd: 0.02,
    total_completion_tokens: 20,
    extra: { is_complete: false },
  });
  const saved = (totalCostUSD) => ({ type: 'cost-state', sessionId: 's', totalCostUSD });
  const claude = await trajectoryOf([says('m1', 'One.'), saved(0.25), says('m2', 'Two.'), saved(0.5)], unrecorded);
  expect(claude).toMatchObject({ agent: { name: 'claude-code' }, final_metrics: { total_cost_usd: 0.5 } });
});

test('a strange or missing session file still gives a valid trajectory', async () => {
  const roles = ['system', 'user', 'assistant', 'toolResult', 7];
  const strange = roles.map((role) => ({
    type: 'message',
    message: { role, content: [3, {}, { type: 'toolCall' }], usage: 'x' },
  }));
  const { steps } = await trajectoryOf([
    { type: 'session' },
    'stray',
    { type: 'message' },
    ...strange,
    '{"type":"mess',
  ]);
  expect(steps.map(({ source }) => source)).toEqual(['system', 'user', 'agent', 'system']);
  const missing = await trajectoryOf([], { transcript: fresh() });
  expect(missing).toMatchObject({ agent: { name: 'pi' }, steps: [{ message: expect.stringContaining('is missing') }] });
});
