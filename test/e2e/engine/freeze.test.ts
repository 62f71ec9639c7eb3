// A closed lid, played by stopping every process of ours and of the work.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from '@jest/globals';
import { shellClaude } from '../../support/campaigns.js';
import { slowTest } from '../../support/chaos.js';
import { prepareForOwners, tinyLive } from '../../support/owners.js';
import { isRunning, processesOf } from '../../support/processes.js';
import { commandPrompt, DETACHED_RUN } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();
const LIMIT = '15';

async function freeze(ids) {
  const pids = [...Object.values(await stage.runtime()).map(({ pid }) => pid), ...ids.flatMap(processesOf)];
  const signal = (name) => {
    for (const pid of pids.filter(isRunning)) {
      try {
        process.kill(pid, name);
      } catch {}
    }
  };
  signal('SIGSTOP');
  await sleep(Number(LIMIT) * 1000 + 2000).finally(() => signal('SIGCONT'));
  // Long enough for every limit to be looked at.
  await sleep(2000);
}

const detach = async (args, env) => (await stage.ok([...args, '--detach'], env)).id;

slowTest('frozen time counts towards neither --idle-timeout nor --timeout', async () => {
  const gate = stage.gate('silent');
  const args = ['session', 'start', stage.repository(), '--prompt', 'Go.', '--idle-timeout', LIMIT, '--timeout', LIMIT];
  const id = await detach(args, shellClaude(stage, gate.command).env);
  await gate.reached();
  await freeze([id]);
  gate.open();
  expect(await stage.ok(['resume', id])).toMatchObject({ end: 'idle', outcome: { status: 'completed' } });
});

slowTest('nor towards --wait-limit', async () => {
  const { project } = await stage.prepare();
  const gate = stage.gate('task-validation');
  const id = await detach([
    'session',
    'start',
    project,
    '--prompt',
    commandPrompt([DETACHED_RUN]),
    '--wait-limit',
    LIMIT,
  ]);
  await stage.untilStep(id, /Wait for/);
  await freeze([id]);
  gate.open();
  expect(await stage.ok(['resume', id])).toMatchObject({
    end: 'idle',
    rounds: [{ woke_for: [expect.any(String)] }, {}],
  });
});

slowTest('a phase of the owners case that was frozen is played again', async () => {
  const { project } = await prepareForOwners(stage);
  const gate = stage.gate('task-validation');
  const id = await detach(['owners', project, '--grace', '1'], tinyLive(stage));
  await gate.reached();
  await freeze([id]);
  gate.open();
  expect(await stage.ok(['resume', id])).toMatchObject({
    status: 'passed',
    void: [{ reason: 'the machine stood still' }],
  });
});
