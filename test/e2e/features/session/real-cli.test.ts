import { expect, test } from '@jest/globals';
import { withFaultyApi } from '../../../support/faulty-api.js';
import { killNow, processesOf } from '../../../support/processes.js';
import { commandPrompt, readJson, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

const argsFor = (prompt, ...more) => ['session', 'start', stage.repository(), '--prompt', prompt, ...more];

test.concurrent('after two outages the same session goes on, through a killed worker, and uses up no round', async () => {
  const claude = stage.countedClaude();
  const fault = () => [529, 429][claude.starts().length - 1];
  const record = await withFaultyApi(stage, fault, async (api) => {
    const session = stage.start(argsFor(commandPrompt(['echo worked']), '--rounds', '1'), { ...claude.env, ...api });
    await stage.untilStep(await session.id(), /Wait 15 s/);
    await killNow((await stage.runtime()).worker.pid);
    return (await session.done).json;
  });
  expect(record).toMatchObject({
    end: 'idle',
    final: 'Done.\nworked',
    outcome: { status: 'completed' },
    cost_usd: expect.closeTo(0.012, 6),
    rounds: [
      { paused_seconds: 5, cost_usd: 0 },
      { paused_seconds: 15, continues: 1 },
      { exit: 0, continues: 2 },
    ],
  });
  expect(claude.starts().map(({ flag, session }) => `${flag} ${session}`)).toEqual(
    ['--session-id', '--resume', '--resume'].map((flag) => `${flag} ${record.session_id}`),
  );
});

test.concurrent.each([
  [401, 'authentication', [], { CLAUDE_CODE_MAX_RETRIES: undefined }, 1],
  [429, 'api_unavailable', ['--retries', '0'], {}, 1],
  [500, 'api_unavailable', ['--retries', '1'], {}, 2],
  [529, 'api_unavailable', ['--retries', '0'], {}, 1],
  ['cut', 'api_unavailable', ['--retries', '0'], {}, 1],
  ['stall', 'stalled', ['--idle-timeout', '4'], {}, 1],
])('an API that always answers %s leaves the session unjudged: %s', async (fault, cause, more, env, rounds) => {
  const record = await withFaultyApi(
    stage,
    () => fault,
    (api) => stage.ok(argsFor('Hello.', ...more), { ...api, ...env }),
  );
  const detail = expect.stringContaining(typeof fault === 'number' ? String(fault) : '');
  expect(record).toMatchObject({ end: 'exited', outcome: { status: 'unjudged', cause, detail } });
  expect([record.rounds.length, processesOf(record.execution)]).toEqual([rounds, []]);
});

test.concurrent("a rule that denies a granted tool leaves it unjudged, and a project's hook that refuses a call does not", async () => {
  const hooks = { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: 'exit 2' }] }] };
  const causes = [];
  for (const settings of [{ permissions: { deny: ['Bash(touch a)'] } }, { hooks }]) {
    const args = argsFor(commandPrompt(['touch a']));
    write(`${args[2]}/.claude/settings.json`, settings);
    causes.push((await stage.ok(args)).outcome.cause);
  }
  expect(causes).toEqual(['tool_denied', 'answered']);
});

test.concurrent('a session that was stopped at its cap is continued under its id, in its folder, with its whole cost', async () => {
  const stopped = await stage.ok(argsFor(commandPrompt(['echo one', 'echo two']), '--max-cost', '0.01'));
  expect(stopped).toMatchObject({ outcome: { cause: 'max_cost' }, cost_usd: expect.closeTo(0.012, 6) });
  const record = await stage.ok(['session', 'continue', stopped.directory, '--max-cost', '0.02']);
  expect(record).toMatchObject({
    session_id: stopped.session_id,
    prompt: stopped.prompt,
    end: 'idle',
    final: 'Done.\ntwo',
    outcome: { status: 'completed' },
    cost_usd: expect.closeTo(0.03, 6),
    rounds: [stopped.rounds[0], { round: 2, log: `${stopped.directory}/round-2.jsonl`, cost_usd: 0.018 }],
  });
  expect(readJson(`${stopped.directory}/session.json`)).toEqual(record);
  const said = await stage.ok(['session', 'continue', stopped.directory, '--prompt', commandPrompt(['echo three'])]);
  expect([said.final, said.rounds.length]).toEqual(['Done.\nthree', 3]);
});
