/** @slow */
import { cpSync, rmSync, statSync } from 'node:fs';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { until } from '../../support/processes.js';
import { readJson, Stage, write } from '../../support/stage.js';

// A bare `resume` chooses among all the executions of a home.
let stage: Stage;
beforeEach(async () => {
  stage = await new Stage().up();
});
afterEach(() => stage.down());

const stateOf = async (id) => (await stage.ok(['status', id])).executions[0];

test('with nothing begun, status lists nothing and resume says so', async () => {
  expect(await stage.ok(['status'])).toEqual({ executions: [] });
  expect((await stage.error(['resume'])).code).toBe('no_execution');
  for (const command of ['status', 'resume', 'cancel']) {
    for (const id of ['run-20260101-000000-abcdef', '../open'])
      expect((await stage.error([command, id])).code).toBe('no_execution');
  }
});

test('--detach returns at once; resume takes the only pending command, lists several, and prints a result again', async () => {
  const [first, second] = [stage.heldSession('first'), stage.heldSession('second')];
  const { id, ui } = await stage.ok([...first.args, '--detach']);
  expect(ui).toBe(`${(await stage.runtime()).server.ui}/namespaces/default/workflows/${id}`);
  expect(await stateOf(id)).toMatchObject({
    id,
    command: 'session start',
    state: 'running',
    project: first.project,
    ui,
  });
  expect(statSync(stage.home).mode & 0o777).toBe(0o700);
  const other = await stage.ok([...second.args, '--detach']);
  const ambiguous = await stage.error(['resume']);
  expect(ambiguous).toMatchObject({ code: 'ambiguous_execution', executions: [{ id: other.id }, { id }] });

  for (const { gate } of [first, second]) gate.open();
  const record = await stage.ok(['resume', id]);
  await until('the other to end', async () => (await stateOf(other.id)).state === 'completed');
  expect((await stage.ok(['resume'])).execution).toBe(other.id);
  expect((await stage.error(['resume'])).code).toBe('no_execution');
  rmSync(first.project, { recursive: true });
  expect(await stage.ok(['resume', id])).toEqual(record);
  expect(await stage.ok(['cancel', id])).toMatchObject({ state: 'completed', outcome: 'idle', printed: true });
});

test('status --limit gives the newest, also of those that began in one second', async () => {
  const { execution } = await stage.ok(['session', 'start', stage.repository(), '--prompt', 'Hello.']);
  const record = readJson(stage.executionFile(execution, 'execution.json'));
  const ids = ['run-20200101-000000-00000c', 'trust-20200101-000001-00000b', 'run-20200101-000001-00000a'];
  for (const [index, id] of ids.entries()) {
    cpSync(stage.executionFile(execution), stage.executionFile(id), { recursive: true });
    write(stage.executionFile(id, 'execution.json'), { ...record, id, createdAt: index + 1 });
  }
  const { executions } = await stage.ok(['status']);
  expect(executions.map(({ id }) => id)).toEqual([execution, ...ids.toReversed()]);
  for (const limit of [1, 2, 3, 9])
    expect((await stage.ok(['status', '--limit', String(limit)])).executions).toEqual(executions.slice(0, limit));
});
