/** @slow */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { setupWarnings } from '../../../../domain/campaign/setup.js';
import { Execution } from '../../../../engine/executions/execution.js';
import { setupOf } from '../../../../features/campaign/setup.js';
import { attemptsIn, campaignArgs, shellClaude } from '../../../support/campaigns.js';
import { withFaultyApi } from '../../../support/faulty-api.js';
import { ROOT, readJson, readLines, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

const VERSION = readJson(join(ROOT, 'node_modules/@anthropic-ai/claude-code/package.json')).version;

/** An execution that has ended, with the environment that it would have while it is open. */
const reopen = (id, env = {}) =>
  Object.assign(Execution.open(stage.home, id), { environment: () => ({ ...stage.env, ...env }) });

const worker = (backend, operation, local_model) => ({ backend, operation, name: 'main', model: 'm', local_model });

test("a setup has the session's model, its fallback and its version, also when its project is gone", async () => {
  const project = stage.repository();
  const { execution } = await withFaultyApi(
    stage,
    (_number, _ofAgent, body) => (JSON.parse(body).model === 'claude-opus-5-6' ? 404 : undefined),
    (api) => stage.ok(['session', 'start', project, '--prompt', 'Hello.'], api),
  );
  rmSync(project, { recursive: true });
  expect(await setupOf(reopen(execution), [])).toEqual({
    models: [expect.stringMatching(/^claude-opus-(?!5-6)/), 'claude-opus-5-6'],
    agentModels: [],
    workerModels: {},
    versions: { 'Claude Code': VERSION },
  });
});

test("workers' programs are asked for their versions once, and only if a worker ran with them", async () => {
  const { execution } = await stage.ok(['session', 'start', stage.repository(), '--prompt', 'Hello.']);
  const calls = stage.fresh('calls');
  const pi = write(stage.fresh('pi'), '#!/bin/sh\necho "$1" >>"$CALLS"; echo 0.70.2\n', 0o755);
  const trial = reopen(execution, { CONCORDE_PI: pi, CALLS: calls });
  expect((await setupOf(trial, [worker('claude', 'survey', 'a')])).versions).toEqual({ 'Claude Code': VERSION });
  const workers = [worker('pi', 'survey', 'a'), worker('pi', 'specify', 'b')];
  for (const setup of await Promise.all([setupOf(trial, workers), setupOf(trial, workers)]))
    expect(setup).toMatchObject({
      workerModels: { 'survey/main': ['a'], 'specify/main': ['b'] },
      versions: { pi: '0.70.2' },
    });
  expect(readLines(calls)).toEqual(['--version']);
  expect((await setupOf(reopen(execution, { CONCORDE_PI: stage.fresh() }), workers)).versions.pi).toBeUndefined();
});

const setup = (fields = {}) => ({ models: ['opus'], agentModels: [], workerModels: {}, versions: {}, ...fields });
const arm = (name, setups, fields = {}) => ({ name, model: null, workerModel: null, setups, ...fields });
const workers = (workerModels) => setup({ workerModels });

test.each([
  ['nothing', [setup()], [setup({ agentModels: ['haiku'], versions: { pi: '1' } })], {}, []],
  ['a model that the file gives', [setup()], [setup({ models: ['sonnet'] })], { model: 'sonnet' }, []],
  ['how far their workers came', [workers({ x: ['1'] })], [workers({ x: ['1'], y: ['2'] })], {}, []],
  ["a workers' model that the file gives", [workers({ x: ['1'] })], [workers({ x: ['2'] })], { workerModel: '2' }, []],
  [
    'a default model',
    [setup()],
    [setup({ models: ['sonnet'] })],
    {},
    ["b and a differ in the sessions' model: sonnet against opus."],
  ],
  [
    "their workers' model",
    [workers({ x: ['1'], y: ['1'] })],
    [workers({ x: ['2'], y: ['2'] })],
    { model: 'opus' },
    ["b and a differ in the workers' model: 2 against 1."],
  ],
  [
    'an update in mid-campaign',
    [setup({ versions: { pi: '1' } })],
    [setup({ versions: { pi: '1' } }), setup({ versions: { pi: '2' } })],
    {},
    ['The trials of b differ in the version of pi: 1, 2.', 'b and a differ in the version of pi: 1, 2 against 1.'],
  ],
])('the warnings for arms that differ in %s', (_what, olds, news, fields, expected) => {
  const [a, b] = [arm('a', olds), arm('b', news, fields)];
  expect(setupWarnings([a, b], [[a, b]])).toEqual(expected);
});

test('the summary and `compare` warn of a version that differs between arms, and between campaigns', async () => {
  const claude = shellClaude(stage, 'touch solved');
  const arms = ['a', 'b'].map((name) => ({ name, concorde: false }));
  const run = async (versions, fields = {}) => {
    const { campaign, directory } = await stage.ok(campaignArgs(stage, { arms, repeats: 1, ...fields }), claude.env);
    for (const attempt of attemptsIn(directory))
      write(join(directory, 'trials', `${attempt.trial}.${attempt.attempt}.json`), {
        ...attempt,
        setup: setup({ versions: { pi: versions[attempt.arm] } }),
      });
    return campaign;
  };
  const [first, second] = [await run({ a: '1', b: '2' }), await run({ a: '1', b: '3' }, { user_config: true })];
  const within = await stage.cli(['compare', first]);
  expect(within.json.warnings).toEqual(['b and a differ in the version of pi: 2 against 1.']);
  expect(within.stderr).toContain(within.json.warnings[0]);
  expect((await stage.ok(['campaign', 'rejudge', first], claude.env)).warnings).toEqual(within.json.warnings);
  expect((await stage.ok(['compare', first, second])).warnings).toEqual([
    `Only the sessions of ${second} had the user's own Claude Code configuration.`,
    `b of ${second} and b of ${first} differ in the version of pi: 3 against 2.`,
  ]);
});
