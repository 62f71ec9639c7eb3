import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { Crashing, VICTIMS } from '../../support/crash.js';
import { isRunning, processesOf, until } from '../../support/processes.js';
import { commandPrompt, DETACHED_RUN, readJson } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();
let project: string;

beforeAll(async () => {
  ({ project } = await stage.prepare());
});

async function temporalCli(action, id) {
  const args = ['workflow', action, '--workflow-id', id, '--address', (await stage.runtime()).server.address];
  execFileSync(stage.env.CONCORDE_E2E_TEMPORAL, args, { env: stage.env });
}

function expectNothingLeft(id, ...pids) {
  expect([...processesOf(id), ...pids.filter(isRunning)]).toEqual([]);
  expect(readdirSync(`${stage.home}/open`)).toEqual([]);
}

// It leaves its process group and its parent, and ignores nothing: only the marker finds it.
const DAEMON = '(setsid sleep 1000 >/dev/null 2>&1 &)';

describe.each([
  ['our cancel', 'cancelled', (id) => stage.ok(['cancel', id])],
  ["Temporal's cancel", 'cancelled', (id) => temporalCli('cancel', id)],
  ["Temporal's terminate", 'terminated', (id) => temporalCli('terminate', id)],
])('%s', (_way, code, end) => {
  test.each(['during a round', 'between two rounds'])(
    '%s leaves no process, frees the project and keeps the logs',
    async (when) => {
      const [turn, run] = [stage.gate('turn'), stage.gate('task-validation')];
      const session = stage.start([
        'session',
        'start',
        project,
        '--prompt',
        commandPrompt([DETACHED_RUN, DAEMON, turn.command]),
      ]);
      const [id, shell, runner] = [await session.id(), await turn.reached(), await run.reached()];
      if (when === 'between two rounds') await stage.untilStep(id, /Wait for/, turn.open());
      await end(id);

      expect(await session.done).toMatchObject({ status: 1, json: { error: { code } } });
      expectNothingLeft(id, shell, runner);
      const sessions = `${project}/.concorde/runs/e2e/sessions`;
      const shown = await stage.ok(['session', 'show', `${sessions}/${readdirSync(sessions).at(-1)}`]);
      expect(shown).toMatchObject({ execution: id, end: code, rounds: [{ actions: { length: 3 } }] });
      const statusOf = () =>
        stage.temporal(async (client) => (await client.workflow.getHandle(id).describe()).status.name);
      await until(`Temporal to have it as ${code}`, async () => (await statusOf()) === code.toUpperCase());
    },
  );
});

test("cancelling a headless run, or only its session's workflow, ends its step and spares another execution", async () => {
  const held = stage.gate('bystander');
  const bystander = stage.start(['session', 'start', stage.repository(), '--prompt', commandPrompt([held.command])]);
  await held.reached();
  for (const [label, end] of [
    ['ours', (id) => stage.ok(['cancel', id])],
    ['child', (id) => temporalCli('cancel', `${id}/session`)],
  ]) {
    const gate = stage.gate('survey');
    const running = stage.start(['run', project, '--restart', `survey=${label}`]);
    const [id, runner] = [await running.id(), await gate.reached()];
    await end(id);
    expect((await running.done).json.error.code).toBe('cancelled');
    expect([...processesOf(id), runner].filter(isRunning)).toEqual([]);
    expect(readJson(`${project}/.concorde/runs/e2e/adopt-claude/session.json`)).toMatchObject({
      end: 'cancelled',
      rounds: [{ stopped: 'cancel' }],
    });
  }
  held.open();
  expect((await bystander.done).json.end).toBe('idle');
});

test('cancel works after everything was killed, and on a child that ignores SIGTERM', async () => {
  const env = stage.tinyClaude((kit) => kit.forever(process.on('SIGTERM', () => {}) && kit.put('stubborn', '')));
  const repository = stage.repository();
  const session = new Crashing(stage, ['session', 'start', repository, '--prompt', 'Go.'], env);
  await until('the child', () => readdirSync(repository).includes('stubborn'));
  const id = await session.id;
  await session.crash(VICTIMS['all of them with the supervisor'], async () => {
    expect(await stage.ok(['cancel', id])).toMatchObject({ id, state: 'cancelled' });
    expectNothingLeft(id);
  });
  expect((await session.cli.done).json.error.code).toBe('cancelled');
});

test('the same request after a terminate is new work', async () => {
  const gate = stage.gate('turn');
  const args = ['session', 'start', project, '--prompt', commandPrompt([gate.command])];
  const { id } = await stage.ok([...args, '--detach']);
  await gate.reached();
  await temporalCli('terminate', id);
  const again = stage.start(args);
  expect(await again.id()).not.toBe(id);
  gate.open();
  expect((await again.done).json.end).toBe('idle');
});
