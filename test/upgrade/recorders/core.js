import { join } from 'node:path';
import { killNow, until } from '../../support/processes.js';
import { commandPrompt, DETACHED_RUN, readLines } from '../../support/stage.js';

async function savePrepareAndTrust({ stage, saveHistory, finish, throughGate }) {
  const { project } = (await throughGate('prepare', 'install', stage.prepareArgs())).json;
  await finish('prepare-failed', stage.start([...stage.prepareArgs(), '--rev', 'no-such-tag']));
  const { id } = await finish('trust', stage.start(['trust', project]));
  await saveHistory('trust-in-flight', id, { cut: 6 });
  return project;
}

async function saveRuns({ stage, saveHistory, finish }, project) {
  for (const via of ['claude', 'driver']) {
    const gate = stage.gate('survey');
    const running = stage.start(['run', project, '--via', via, '--restart', `survey=${via}`]);
    const id = await running.id();
    await gate.reached();
    await saveHistory(`run-${via}-in-flight`, id, { waiting: true });
    if (via === 'claude') await saveHistory('headless-session-in-flight', `${id}/session`, { waiting: true });
    else await killNow(stage.job(id, 'driver-1').keeper);
    gate.open();
    await finish(`run-${via}`, running);
    if (via === 'claude') await saveHistory('headless-session', `${id}/session`);
  }
}

async function saveSessions({ stage, saveHistory, finish }, project) {
  for (const name of ['session-woken', 'session-cancelled']) {
    const gate = stage.gate('task-validation');
    const session = stage.start(['session', 'start', project, '--prompt', commandPrompt([DETACHED_RUN])]);
    const id = await session.id();
    await stage.untilStep(id, /Wait for/);
    if (name === 'session-cancelled') await stage.ok(['cancel', id]);
    else await saveHistory('session-in-flight', id, { waiting: true });
    gate.open();
    await finish(name, session);
  }
}

/** An open execution as a reboot leaves it: its first round has ended, and its second has lost its process. */
async function saveOpenSession({ stage, saveHistory, saveRecords }) {
  const project = stage.repository();
  const env = stage.tinyClaude((kit) =>
    kit.round === 1 ? kit.answer(void kit.writeRun('unbound/<id>')) : kit.forever(kit.init()),
  );
  const session = stage.start(['session', 'start', project, '--prompt', 'Go.'], env);
  const id = await session.id();
  await until('the second round', () => readLines(env.CLAUDE_CALLS).length === 2);
  const { keeper } = stage.job(id, 'round-2');
  saveRecords('session-open', [stage.executionFile(id), join(project, '.concorde'), join(stage.home, 'runtime')], {
    id,
    open: true,
  });
  await killNow(keeper);
  await until('the third round', () => readLines(env.CLAUDE_CALLS).length === 3);
  await stage.ok(['cancel', id]);
  await saveHistory('session-lost-round', id);
}

export async function core(saver) {
  const project = await savePrepareAndTrust(saver);
  await saveRuns(saver, project);
  await saveSessions(saver, project);
  await saveOpenSession(saver);
}
