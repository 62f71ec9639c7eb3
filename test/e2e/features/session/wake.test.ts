// Which runs wake a session. The tiny `claude` programs here name the runs that they expect to hear of in their answer.
import { execFileSync } from 'node:child_process';
import { utimesSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { commandPrompt, DETACHED_RUN, readJson, readLines, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();
const argsFor = (project) => ['session', 'start', project, '--prompt', 'Go.'];

test("a queued run, a step's, an unbound one, a dead runner's and one stopped with the turn are all told of, once", async () => {
  const env = stage.tinyClaude(async (kit) => {
    if (kit.round > 1) return kit.answer();
    const live = ['lobby/<id>', 'tasks/t1/workspace/workflow/steps/1-survey/run'].map((place) => kit.writeRun(place));
    live.push(kit.writeRun('unbound/<id>', { workspace: null, kind: 'command' }));
    for (const run of live) await kit.holdRun(run, 1);
    const dead = kit.writeRun('tasks/t1/workspace/runs/<id>', { host_pid: 1 });
    const stopped = kit.writeRun('unbound/<id>', { result: { status: 'failed', error: { code: 'cancelled' } } });
    kit.answer({ result: [...live, dead, stopped].map(({ id }) => id).join(' ') });
  });
  const { end, rounds } = await stage.ok(argsFor(stage.repository()), env);
  const ids = rounds[0].result.text.split(' ');
  expect({ end, rounds: rounds.length, woke: rounds[0].woke_for.toSorted() }).toEqual({
    end: 'idle',
    rounds: 2,
    woke: ids.toSorted(),
  });
  const news = JSON.parse(readLines(env.CLAUDE_CALLS)[1]).message.split('\n');
  const lineOf = (id) => news.find((line) => line.includes(id));
  expect(news).toHaveLength(6);
  expect(lineOf(ids[2])).toMatch(/command run .* \(probe, no workspace\) ended, and its runner left no result/);
  expect(lineOf(ids[4])).toMatch(/ended failed: It ended\. Result: .*result\.json Ending your turn stopped it\.$/);
});

test('an earlier run, another failure, an old cancellation, a worker and an old broken file wake nobody', async () => {
  const project = stage.repository();
  const justNow = new Date().toISOString().replace('Z', '001Z');
  write(`${project}/.concorde/unbound/r-earlier/status.json`, {
    kind: 'operation',
    phase: 'running',
    started_at: justNow,
  });
  utimesSync(write(`${project}/.concorde/unbound/r-broken/status.json`, '{'), 1, 1);
  const env = stage.tinyClaude((kit) => {
    const failed = kit.writeRun('unbound/<id>', { result: { status: 'failed', error: { code: 'refused' } } });
    kit.put(`${failed.folder}/workers/w1/status.json`, {
      kind: 'operation',
      phase: 'running',
      started_at: kit.nowMicros(),
    });
    kit.writeRun('unbound/<id>', { kind: 'worker' });
    const { folder } = kit.writeRun('unbound/<id>', { result: { status: 'failed', error: { code: 'cancelled' } } });
    kit.fs.utimesSync(`${folder}/status.json`, Date.now() / 1000 - 40, Date.now() / 1000 - 40);
    kit.answer();
  });
  expect(await stage.ok(argsFor(project), env)).toMatchObject({ end: 'idle', rounds: [{ woke_for: [] }] });
});

test('a detached run that ended before the round did wakes the session, unless a tool told it of that end', async () => {
  const env = stage.tinyClaude((kit) => {
    if (kit.round > 1) return kit.answer();
    const [unseen, seen] = [1, 2].map(() => kit.writeRun('unbound/<id>', { result: { status: 'ok' } }));
    for (const { folder } of [unseen, seen]) kit.put(`${folder}/host.out`, '');
    kit.toolResult(JSON.stringify({ run_id: unseen.id, host_pid: 1 }));
    kit.toolResult([{ type: 'text', text: JSON.stringify({ run: seen.id, status: 'ok' }) }]);
    kit.answer({ result: unseen.id });
  });
  const { rounds } = await stage.ok(argsFor(stage.repository()), env);
  expect(rounds.map((round) => round.woke_for)).toEqual([[rounds[0].result.text], []]);
});

test.each([
  [
    'a progress file that is no JSON',
    (kit) => kit.answer(kit.put('.concorde/lobby/r-new/status.json', '{')),
    /status\.json$/,
  ],
  [
    'a progress file without a start',
    (kit) => kit.answer(void kit.writeRun('lobby/<id>', { started_at: 'today' })),
    /status\.json$/,
  ],
  [
    'a finished run without a result',
    (kit) => kit.answer(void kit.writeRun('lobby/<id>', { phase: 'finished' })),
    /result\.json$/,
  ],
])('%s is observation_failed, and the round is kept', async (_kind, behaviour, file) => {
  const error = await stage.error(argsFor(stage.repository()), stage.tinyClaude(behaviour));
  expect(error).toMatchObject({ code: 'observation_failed', file: expect.stringMatching(file) });
  expect(readJson(error.session)).toMatchObject({ end: 'observation_failed', file: error.file, final: 'answer 1' });
});

test('a progress file that breaks during the wait costs no round', async () => {
  const project = stage.repository();
  const env = stage.tinyClaude(async (kit) => kit.answer(await kit.holdRun(kit.writeRun('unbound/r-breaks'), 100)));
  const session = stage.start(argsFor(project), env);
  await stage.untilStep(await session.id(), /Wait for/);
  const file = write(`${project}/.concorde/unbound/r-breaks/status.json`, '{');
  expect((await session.done).json.error).toMatchObject({ code: 'observation_failed', file });
  expect(readLines(env.CLAUDE_CALLS)).toHaveLength(1);
});

test("someone else's run in the project is not taken for the session's", async () => {
  const { project } = await stage.prepare();
  const [turn, run] = [stage.gate('turn'), stage.gate('task-validation')];
  const session = stage.start(['session', 'start', project, '--prompt', commandPrompt([turn.command])]);
  await turn.reached();
  execFileSync('sh', ['-c', DETACHED_RUN], { cwd: project, env: stage.env });
  await run.reached();
  turn.open();
  const { json } = await session.done.finally(run.open);
  expect(json).toMatchObject({ end: 'idle', rounds: [{ woke_for: [] }] });
});
