import { expect, test } from '@jest/globals';
import { entriesOf } from '../../../domain/transcripts/transcript.js';
import { AtifWriter } from '../../../report/atif.js';
import {
  answers,
  calls,
  campaignSaying,
  commandOf,
  HOSTILE,
  init,
  model,
  result,
  START,
  says,
} from '../../support/report-inputs.js';
import { useScratch } from '../../support/report-scratch.js';
import { ROOT } from '../../support/stage.js';
import { ATIF_PYTHON, askAtifPackage, expectValid } from '../../support/valid-atif.js';

const { fresh, log, render } = useScratch();

async function trajectoryOf(...logs) {
  const { atif } = await render(commandOf({ transcripts: [{ name: 'main', logs }] }));
  expect(atif).toHaveLength(1);
  expectValid(atif[0]);
  return atif[0];
}

const from = (events, message = null) => ({ file: log(events), message });
const ofAgent = ({ steps }) => steps.filter(({ source }) => source === 'agent');

test('a model call is one step, with its tool calls and their answers', async () => {
  const events = [
    init,
    model('m1', { type: 'thinking', thinking: 'Two files.' }),
    says('m1', 'Reading.'),
    calls('m1', 'c1', { command: 'cat a' }),
    answers('c1', 'A'),
    calls('m1', 'c2', { command: 'cat b' }),
    says('m2', 'From a subagent.', { parent_tool_use_id: 'c2' }),
    answers('c2', [{ type: 'text', text: 'B' }], true),
    says('m3', 'Done.'),
    result(0.25),
  ];
  const trajectory = await trajectoryOf(from(events, 'Read both.'));
  expect(trajectory).toMatchObject({ session_id: 's1', agent: { version: '2.1.358', model_name: 'model-1' } });
  expect(trajectory.steps[0]).toEqual({ step_id: 1, source: 'user', message: 'Read both.' });
  expect(ofAgent(trajectory)).toMatchObject([
    {
      message: 'Reading.',
      reasoning_content: 'Two files.',
      tool_calls: [{ function_name: 'Bash', arguments: { command: 'cat a' } }, { tool_call_id: 'c2' }],
      observation: {
        results: [
          { source_call_id: 'c1', content: 'A' },
          { source_call_id: 'c2', content: 'B', extra: { is_error: true } },
        ],
      },
      metrics: { prompt_tokens: 950, cached_tokens: 800, extra: { cache_creation_input_tokens: 50 } },
    },
    { message: 'From a subagent.', extra: { parent_tool_use_id: 'c2' } },
    { message: 'Done.' },
  ]);
});

test('the running totals of a resumed session are not added up', async () => {
  const { final_metrics } = await trajectoryOf(from([init, result(0.25)]), from([init, result(0.75)]));
  expect(final_metrics).toMatchObject({ total_cost_usd: 0.75, extra: { is_complete: true } });
});

test("a live session's lines are unwrapped, and give the time", async () => {
  const lines = [init, says('m1', 'Awake.'), result(0.5)].map((event) => ({ at: START / 1000, event }));
  const trajectory = await trajectoryOf(from(lines));
  expect(ofAgent(trajectory)).toMatchObject([{ message: 'Awake.', timestamp: '2026-01-05T22:00:00.000Z' }]);
  expect(trajectory.final_metrics.total_cost_usd).toBe(0.5);
});

test('a missing, empty, cut or strange log still gives a valid trajectory, which says so', async () => {
  expect((await trajectoryOf({ file: fresh(), message: null })).steps[0].message).toMatch(/is missing/);
  expect((await trajectoryOf({ file: ROOT, message: null })).steps[0].message).toMatch(/is not a file/);
  expect((await trajectoryOf(from([]))).steps).toHaveLength(1);
  const deep = JSON.stringify(calls('m2', 'c2', { deep: 0 })).replace(
    '"deep":0',
    `"deep":${'['.repeat(50_000)}${']'.repeat(50_000)}`,
  );
  const strange = [
    init,
    'stray',
    '[1]',
    { type: 'assistant', message: 3 },
    answers('c0', 'Orphan'),
    calls('m1', 'c1', 'text'),
    deep,
  ];
  const { steps, final_metrics } = await trajectoryOf(from([...strange, '{"type":"assis']));
  expect(steps[1].observation.results[0].content).toBe('Orphan');
  expect(ofAgent({ steps })).toHaveLength(2);
  expect(steps.at(-1).message).toMatch(/ends in the middle/);
  expect(final_metrics.total_cost_usd).toBeUndefined();
});

test('nothing is cut', async () => {
  const output = 'line\n'.repeat(400_000);
  const trajectory = await trajectoryOf(from([calls('m1', 'c1', {}), answers('c1', output)]));
  expect(trajectory.steps[0].observation.results[0].content === output).toBe(true);
});

test('a call that is never answered does not keep the rest of a huge log in memory', () => {
  let written = 0;
  const writer = new AtifWriter((text) => {
    written += text.length;
  });
  const megabyte = 'x'.repeat(1e6);
  const events = [calls('m', 'c1', {}), ...Array.from({ length: 40 }, (_, id) => says(`m${id}`, megabyte))];
  for (const entry of events.flatMap((event) => entriesOf(event, null))) writer.add(entry);
  expect(written).toBeGreaterThan(38e6);
});

test('hostile text is kept but for half characters, and reaches no file name', async () => {
  const { atif, names } = await render(campaignSaying(HOSTILE, fresh()));
  expect(names).toHaveLength(6);
  for (const name of names) expect(name).toMatch(/^trial-000[12]-attempt-1-[123]-[\w-]+\.json$/);
  for (const trajectory of atif) expectValid(trajectory);
  const kept = HOSTILE.toWellFormed();
  expect(atif[0].extra).toMatchObject({ test: kept, arm: kept, cause: kept, status: 'failed' });
  expect(ofAgent(atif[0])).toMatchObject([{ message: kept, tool_calls: [{ arguments: { file_path: kept } }] }]);
});

test('half a character, which a program leaves when it cuts a text, is replaced', async () => {
  const half = '😀'.slice(0, 1);
  const events = [init, says('m1', `a${half}`), calls('m1', 'c1', { [half]: '\\ud83d' }), answers('c1', `\\${half}😀`)];
  expect(ofAgent(await trajectoryOf(from(events)))).toMatchObject([
    {
      message: 'a\ufffd',
      tool_calls: [{ arguments: { '\ufffd': '\\ud83d' } }],
      observation: { results: [{ content: '\\\ufffd😀' }] },
    },
  ]);
});

(ATIF_PYTHON ? test : test.skip)('the `atif` package refuses a trajectory that was spoilt', async () => {
  const trajectory = await trajectoryOf(from([init, says('m1', 'Done.')], 'Begin.'));
  trajectory.steps.reverse();
  expect(askAtifPackage(trajectory)).toEqual({ status: 1, complaint: expect.stringContaining('not sequential') });
});
