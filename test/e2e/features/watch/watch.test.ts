import { spawn } from 'node:child_process';
import { existsSync, renameSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { fitted, runTable } from '../../../../cli/views/run-table.js';
import { takeSnapshot } from '../../../../features/watch/snapshot.js';
import { killNow, until } from '../../../support/processes.js';
import { write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

const finished = (id) => ({
  run_id: id,
  workspace: 't1',
  phase: 'finished',
  step: null,
  status: 'ok',
  summary: `${id} done`,
});
const record = (workspace, steps) => ({ metadata: { workspace }, content: { data: { steps, reports: [] } } });

function project(files) {
  const root = stage.fresh('project');
  for (const [path, content] of Object.entries(files)) write(`${root}/.concorde/${path}`, content);
  return root;
}

test('lists direct, step, ended, unbound and lobby runs in order, with the steps, and needs no runtime', async () => {
  const root = project({
    'lobby/r-lobby/status.json': finished('r-lobby'),
    'unbound/r-unbound/status.json': { phase: 'finished' },
    'unbound/r-silent/trace.json': {},
    'history/t0/workspace/runs/r-ended/status.json': finished('r-ended'),
    'history/t0/workspace/workflow/trace.json': record('t0', []),
    'tasks/t1/workspace/runs/r-direct/status.json': finished('r-direct'),
    'tasks/t1/workspace/runs/r-direct/workers/w/status.json': finished('a-worker'),
    'tasks/t1/workspace/workflow/steps/10-last/run/status.json': finished('r-ten'),
    'tasks/t1/workspace/workflow/steps/2-first/run/status.json': finished('r-two'),
    'tasks/t1/workspace/workflow/trace.json': record('t1', [
      { key: 'first', run_id: 'r-two', superseded: true },
      { key: 'starting', run_id: null, superseded: false },
    ]),
  });
  const snapshot = await stage.ok(['watch', root]);
  expect(snapshot.runs.map(({ run }) => run)).toEqual([
    'r-direct',
    'r-two',
    'r-ten',
    'r-ended',
    'r-unbound',
    'r-lobby',
  ]);
  expect(snapshot.runs[0]).toEqual({
    run: 'r-direct',
    workspace: 't1',
    phase: 'finished',
    step: null,
    status: 'ok',
    summary: 'r-direct done',
    folder: expect.stringMatching(/\/tasks\/t1\/workspace\/runs\/r-direct$/),
  });
  expect(snapshot.runs[4]).toEqual({
    run: 'r-unbound',
    folder: expect.stringMatching(/\/r-unbound$/),
    workspace: null,
    phase: 'finished',
    step: null,
    status: null,
    summary: null,
  });
  expect(snapshot.workflows).toEqual({
    t1: [
      { key: 'first', run: 'r-two', superseded: true },
      { key: 'starting', run: null, superseded: false },
    ],
    t0: [],
  });
  const worktree = project({ 'workspace.json': { concorde: `${root}/.concorde` } });
  expect(await stage.ok(['watch', worktree])).toEqual(snapshot);
  expect(existsSync(stage.home)).toBe(false);
});

test('a broken file is named and hides nothing else', async () => {
  const root = project({
    'unbound/r-broken/status.json': '{"phase": ',
    'unbound/r-whole/status.json': finished('r-whole'),
    'tasks/t1/workspace/workflow/trace.json': '[]',
  });
  const { runs, problems } = await stage.ok(['watch', root]);
  expect(runs.map(({ run }) => run)).toEqual(['r-whole']);
  expect(problems.map(({ file }) => file.slice(root.length))).toEqual([
    '/.concorde/unbound/r-broken/status.json',
    '/.concorde/tasks/t1/workspace/workflow/trace.json',
  ]);
});

function workerFiles(folder, { cost = 0.25, ...fields } = {}) {
  const metadata = { operation: 'survey', worker: 'survey', backend: 'pi', model: 'fast', modules: ['module.cart'] };
  return {
    [`${folder}/trace.json`]: { status: 'ok', started_at: '2026-01-05T22:00:00Z', metadata, ...fields },
    [`${folder}/rounds/1/trace.json`]: { status: 'ok', usage: { tokens_in: 1000, tokens_out: 100, cost_usd: cost } },
  };
}

test('lists each worker, with the deepest message of its error and no key, and says which tokens have no price', async () => {
  const key = 'Zq7-not-a-real-key';
  const error = {
    code: 'pi_failed',
    detail: 'It failed.',
    causes: [{ code: 'pi_error', detail: `401\n\u001b[2J${key}` }],
  };
  const root = project({
    'unbound/r-1/status.json': finished('r-1'),
    ...workerFiles('unbound/r-1/workers/w-1'),
    ...workerFiles('unbound/r-1/workers/w-2', { status: 'failed', cost: 0, error }),
    'unbound/r-1/workers/w-3/trace.json': '{"status": ',
    'unbound/r-2/status.json': finished('r-2'),
    'unbound/r-2/workers': 'not a folder',
  });
  const { json, stdout, stderr } = await stage.cli(['watch', root, '--follow'], { GATEWAY_API_KEY: key });
  json.workers.sort((a, b) => a.id.localeCompare(b.id));
  expect(json).toMatchObject({
    workers: [
      {
        id: 'w-1',
        run: 'r-1',
        operation: 'survey',
        modules: ['module.cart'],
        model: 'fast',
        rounds: 1,
        cost_usd: 0.25,
      },
      { id: 'w-2', cost_usd: null, error: { code: 'pi_failed' } },
      { id: 'w-3', status: 'lost' },
    ],
    workers_cost_usd: 0.25,
    unpriced_tokens: 1100,
    warnings: [expect.stringContaining('1,100 tokens at a price of $0')],
    problems: [{ file: `${root}/.concorde/unbound/r-1/workers/w-3/trace.json` }],
  });
  expect(stderr.split('\n').filter((line) => /survey|pi_error/.test(line))).toEqual([
    '  survey for module.cart: ok, 1 round · fast · 1,100 tokens · $0.250',
    '  survey for module.cart: failed, 1 round · fast · 1,100 tokens at $0',
    '    pi_error: 401 [GATEWAY_API_KEY]',
  ]);
  expect(stderr).toContain('3 workers: $0.250 and 1,100 tokens at $0, of unknown cost');
  expect(stdout).not.toContain(key);
});

test('a run that moves between the reading of its state and of its workers keeps them', () => {
  const store = `${project({ 'lobby/r-1/status.json': finished('r-1'), ...workerFiles('lobby/r-1/workers/w-1') })}/.concorde`;
  // The cache is asked just before a run's workers are read.
  const cache = Object.assign(new Map(), {
    get: () => void (existsSync(`${store}/lobby`) && renameSync(`${store}/lobby`, `${store}/unbound`)),
  });
  expect(takeSnapshot(store, cache).workers).toMatchObject([
    { folder: `${store}/unbound/r-1/workers/w-1`, cost_usd: 0.25 },
  ]);
});

test('on a small screen, the workers that ended well give way first, and an error keeps its end', () => {
  const error = { code: 'pi_error', detail: `${'pi gave no result. '.repeat(9)}401 The key has expired` };
  const root = project({
    'unbound/r-1/status.json': finished('r-1'),
    ...workerFiles('unbound/r-1/workers/w-1', { status: 'failed', error }),
    ...workerFiles('unbound/r-1/workers/w-2'),
    ...workerFiles('unbound/r-1/workers/w-3'),
  });
  expect(fitted(runTable(takeSnapshot(`${root}/.concorde`), { now: 0, columns: 44 }), 5)).toEqual(
    [/^WORKSPACE/, /r-1 done/, /failed/, /^ {4}pi_error: ….{6}401 The key has expired$/, /^3 workers: \$0.750$/].map(
      (line) => expect.stringMatching(line),
    ),
  );
});

test('a mistyped project is refused', async () => {
  for (const path of [stage.fresh(), stage.repository()])
    expect((await stage.error(['watch', path])).code).toBe('no_project');
});

test('--follow draws a run while its lock is held, and ends when its runner dies, which it calls lost', async () => {
  const root = project({
    'unbound/r-1/status.json': { run_id: 'r-1', name: 'survey\u001b[2J', phase: 'running', step: 'read', host_pid: 1 },
    'unbound/r-2/status.json': { run_id: 'r-2', name: 'never-locked', phase: 'running', host_pid: 1 },
    'locks/runs/r-1.lock': '',
  });
  const holder = spawn('flock', ['-F', `${root}/.concorde/locks/runs/r-1.lock`, 'sh', '-c', 'echo; exec sleep 100']);
  await new Promise((resolve) => holder.stdout.once('data', resolve));
  const following = stage.start(['watch', root, '--follow']);
  await until('the table', () => /survey +running: read/.test(following.output.stderr)).finally(() =>
    killNow(holder.pid),
  );
  const { json, stderr } = await following.done;
  expect(json.runs.map(({ phase }) => phase)).toEqual(['lost', 'lost']);
  expect(stderr).toMatch(/survey +lost/);
  expect(stderr).not.toContain('\u001b');
  expect(existsSync(`${root}/.concorde/locks/runs/r-2.lock`)).toBe(false);
});
