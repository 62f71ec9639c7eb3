/** @slow */
// A replay with another Concorde than the recorded one, through a crash, and with real models from where it ends.
import { execFileSync } from 'node:child_process';
import { beforeAll, expect, jest, test } from '@jest/globals';
import { Crashing, VICTIMS } from '../../../support/crash.js';
import { withFaultyApi } from '../../../support/faulty-api.js';
import { edited } from '../../../support/plant.js';
import { killNow, processesOf } from '../../../support/processes.js';
import { expectSame, saved, useElsewhere } from '../../../support/replays.js';
import { commandPrompt, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';
import { realPi, workersApi } from '../../../support/workers.js';

const [stage, elsewhere] = [useStage(), useElsewhere()];

jest.setTimeout(400_000);

const CRASH = ['method/scaffold.py', 'proposed["id"], proposed["title"]', 'proposed["id"], proposed["name"]'];

async function recordRun(env, ...more) {
  execFileSync('python3', ['scripts/concorde.py', 'build'], {
    cwd: env.CONCORDE_CHECKOUT ?? stage.path('concorde'),
    env: stage.env,
  });
  const { project } = await stage.ok(stage.prepareArgs(), env);
  await stage.cli(['run', project, ...more], { ...env, ...realPi(stage) });
  return saved(stage, project);
}

const files = {};
beforeAll(async () => {
  files.sound = await recordRun({});
  files.claude = await recordRun(edited(stage, ...CRASH));
  files.driver = await recordRun(edited(stage, ...CRASH), '--via', 'driver');
});

test('a reworded brief is shown as a diff, and the recorded actions go on to the end', async () => {
  const env = edited(elsewhere, 'method/code_to_spec.py', 'Describe the code of', 'Write up the code of');
  const { status, json, stderr } = await elsewhere.cli(['replay', files.sound, '--fail-on-change'], env);
  expect(json).toMatchObject({ replay: 'changed', verdict: 'passed', answers: { served: json.answers.recorded } });
  expect(json.differences[0]).toMatchObject({
    step: 'describe:module.pricing',
    conversation: 'code_to_spec worker for module.pricing',
    turn: 1,
    diff: expect.stringMatching(/^- .*Describe the code of.*\n\+ .*Write up the code of/m),
  });
  expect([status, stderr]).toEqual([3, expect.stringContaining('Write up the code of')]);
});

test("a step's crash is not hidden by the recorded relay of its success", async () => {
  const result = await elsewhere.ok(['replay', files.sound], edited(elsewhere, ...CRASH));
  expect(result).toMatchObject({ replay: 'changed', verdict: 'failed', recorded_verdict: 'passed' });
  expect(result.steps[1]).toEqual({ step: 'scaffold', status: 'failed', recorded_status: 'ok', changed: true });
  expect([result.differences[0].step, result.root_cause.detail]).toEqual(['scaffold', expect.stringContaining('name')]);
});

test.each(['claude', 'driver'])(
  'after a fix, the recorded failure by %s is incomplete, and stops there',
  async (via) => {
    const result = await elsewhere.ok(['replay', files[via]]);
    expect(result).toMatchObject({
      ...{ replay: 'incomplete', verdict: 'unjudged', recorded_verdict: 'failed', cost_usd: 0 },
      stopped_at: { step: 'describe:module.pricing', turn: 1 },
    });
    expect(result.steps.filter(({ changed }) => changed)).toEqual([
      { step: 'scaffold', status: 'ok', recorded_status: 'failed', changed: true },
    ]);
    expect(processesOf(result.execution)).toEqual([]);
  },
);

/** What `replay --then-live` prints, and the requests that the paid model got. */
async function thenLive(file, env = {}, ...more) {
  const asked = [];
  const result = await withFaultyApi(
    stage,
    (_number, _isAgent, body) => void asked.push(body),
    (api) =>
      stage.ok(['replay', file, '--then-live', ...more], {
        ...env,
        ...api,
        ...workersApi(stage, api.ANTHROPIC_BASE_URL),
      }),
  );
  const briefs = (text) => asked.filter((body) => body.includes(text) && body.includes('concorde_result')).length;
  return { result, asked, briefs };
}

test.each(['claude', 'driver'])(
  '--then-live ends it by %s, pays only from there, and leaves a whole recording',
  async (via) => {
    const { result, briefs } = await thenLive(files[via]);
    expect(result).toMatchObject({ live: true, verdict: 'passed', recorded_verdict: 'failed' });
    expect([briefs('Propose'), briefs('Describe the code of module.pricing')]).toEqual([0, 4]);
    expect(result.workers_cost_usd).toBeCloseTo(0.036, 6);
    await expectSame(elsewhere, await saved(stage, result.execution));
  },
);

test('--then-live leaves the recording at its first difference, and keeps to a cap', async () => {
  const env = edited(stage, 'method/code_to_spec.py', 'Describe the code of', 'Write up the code of');
  const { result } = await thenLive(files.sound, env, '--max-total-cost', '0.01');
  expect(result).toMatchObject({
    ...{ replay: 'changed', live: true, verdict: 'failed', root_cause: { code: 'max_cost' } },
    stopped_at: { step: 'describe:module.pricing', turn: 1 },
  });
});

test('--then-live resumes a session with all that it was told, and asks nothing if nothing differs', async () => {
  const [project, outside] = [stage.repository(), write(stage.fresh('outside'), 'Before.')];
  const prompt = commandPrompt(['echo first', 'cat "$OUTSIDE"', 'echo last']);
  await stage.ok(['session', 'start', project, '--prompt', prompt], { OUTSIDE: outside });
  const same = await thenLive(project, { OUTSIDE: outside });
  expect([same.result.replay, same.result.live, same.asked]).toEqual(['same', false, []]);
  const { result, asked } = await thenLive(project, { OUTSIDE: write(outside, 'After.') });
  expect(result).toMatchObject({ live: true, verdict: 'passed', stopped_at: { turn: 3 }, answers: { served: 2 } });
  expect(asked[0]).toMatch(/"first".*"After\."/);
});

test('with the command, the worker and the server killed in the middle, `resume` gives the same result', async () => {
  const [journal, gate] = [elsewhere.journal(), elsewhere.gate('spec_panel')];
  const command = new Crashing(elsewhere, ['replay', files.sound], journal.env);
  await gate.reached();
  await command.crash(VICTIMS['all of them with the supervisor'], gate.open);
  expect(await command.result()).toMatchObject({ replay: 'same', verdict: 'passed', differences: [] });
  expect(journal.count('run', 'survey')).toBe(1);
});

test('if the recorded model itself is killed, the replay begins anew', async () => {
  const gate = elsewhere.gate('scaffold');
  const command = new Crashing(elsewhere, ['replay', files.sound]);
  await gate.reached();
  await killNow(elsewhere.job(await command.id, 'model').child);
  gate.open();
  expect(await command.result()).toMatchObject({ replay: 'same', verdict: 'passed', differences: [] });
});
