import { readFileSync, rmSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Execution } from '../../engine/executions/execution.js';
import { jobsOf } from '../../engine/jobs/start.js';
import { openPrepared } from '../../features/dogfood/seal.js';
import { findFindings } from '../../features/evaluation/evaluate.js';
import { findFacts } from '../../features/owners/case.js';
import { findSession } from '../../features/session/state.js';
import { baselineOf } from '../../features/work/baseline.js';
import { knownStarters } from '../../features/work/starters.js';
import { Stage, write } from '../support/stage.js';
import { savedFiles } from './saved.js';

const stage = new Stage();
beforeAll(() => stage.up({ name: 'stage' }));
afterAll(() => stage.down());

function restore(file) {
  const sample = JSON.parse(readFileSync(file, 'utf8').replaceAll('/stage/', `${stage.dir}/`));
  for (const [path, text] of Object.entries(sample.files)) write(stage.path(path), text);
  return sample;
}

/** A sample is of an open execution, of a folder that a command reads, of a scenario's seal, or else of a closed execution. */
const samplesOf = (kind) =>
  savedFiles('records').filter(([name]) => (/-(open|folder|seal)\.json$/.exec(name)?.[1] ?? 'closed') === kind);

test.each(samplesOf('folder'))('%s is read as it was', async (_name, file) => {
  const { args, printed } = restore(file);
  expect(await stage.ok(args)).toMatchObject(printed);
});

test.each(savedFiles('recordings'))('%s replays as it was recorded', async (_name, file) => {
  expect(await stage.ok(['replay', file])).toMatchObject({ replay: 'same', verdict: 'passed' });
});

test.each(samplesOf('seal'))('%s still vouches for its scenario directory', (_name, file) => {
  const { files } = restore(file);
  const sealed = (name) => Object.entries(files).find(([path]) => path.endsWith(`/${name}`))[1];
  const directory = stage.fresh();
  for (const name of ['dogfood.json', 'baselines.json']) write(`${directory}/${name}`, sealed(name));
  const [record, { scenario }] = ['dogfood.json', 'seal.json'].map((name) => JSON.parse(sealed(name)));
  expect(openPrepared(stage.home, directory)).toMatchObject({ record, scenario });
});

test.each(samplesOf('closed'))('%s opens whole, and prints what it printed', async (_name, file) => {
  const { id, status, printed, files } = restore(file);
  expect(await stage.cli(['resume', id])).toMatchObject({ status, json: printed });
  expect((await stage.ok(['status', id])).executions).toMatchObject([{ id, outcome: expect.any(String) }]);

  const execution = Execution.open(stage.home, id);
  const readers = {
    'session.json': () => findSession(execution),
    'starters.json': () => knownStarters(execution),
    'baseline.json': () => baselineOf(execution),
    'facts.json': () => findFacts(execution),
    'findings.json': () => findFindings(execution),
    'closing.json': () => execution.closing(),
    'progress.json': () => execution.progress(),
  };
  for (const [name, read] of Object.entries(readers)) {
    const text = files[`state/executions/${id}/${name}`];
    if (text) expect(read()).toMatchObject(JSON.parse(text));
  }
  for (const job of jobsOf(execution))
    expect([job.spec().cwd, job.state().state]).toEqual([expect.any(String), expect.stringMatching(/exited|lost/)]);
});

test.each(samplesOf('open'))('%s goes on to its end, and its session can be shown', async (_name, file) => {
  await stage.ok(['runtime', 'stop']);
  rmSync(stage.home, { recursive: true, force: true });
  const { id } = restore(file);
  const variables = { ...stage.env, ...stage.tinyClaude((kit) => kit.answer({ result: kit.message })) };
  write(`${stage.home}/open/${id}`, { variables, retired: [] });
  const record = await stage.ok(['resume', id]);
  expect(record).toMatchObject({
    end: 'idle',
    rounds: [{ exit: 0, woke_for: [expect.any(String)] }, { lost: true }, { exit: 0, continues: 2 }],
  });
  expect(record.final).toContain(record.rounds[0].woke_for[0]);
  expect((await stage.ok(['session', 'show', record.directory])).rounds[0].result.text).toBe('answer 1');
});

test('a session that the Python script kept can be shown', async () => {
  const directory = stage.fresh();
  const round = { round: 1, log: '/elsewhere/round-1.jsonl', exit: 0, result: null, actions: 1, woke_for: [] };
  write(`${directory}/session.json`, { project: '/elsewhere', session_id: 's', end: 'idle', rounds: [round] });
  write(`${directory}/round-1.jsonl`, {
    type: 'assistant',
    session_id: 's',
    message: { content: [{ type: 'tool_use', name: 'Read', input: { file_path: 'a' } }] },
  });
  expect(await stage.ok(['session', 'show', directory])).toMatchObject({
    end: 'idle',
    rounds: [{ session_id: 's', actions: [{ tool: 'Read', target: 'a' }] }],
  });
});
