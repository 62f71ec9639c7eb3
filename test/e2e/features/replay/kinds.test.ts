/** @slow */
// Each kind of command that is recorded is replayed on another machine, where no model answers.

import { readFileSync, statSync } from 'node:fs';
import { expect, jest, test } from '@jest/globals';
import { fingerprint, prepareArgs, variant } from '../../../support/dogfood.js';
import { withFaultyApi } from '../../../support/faulty-api.js';
import { edited } from '../../../support/plant.js';
import { python } from '../../../support/python.js';
import { expectSame, saved, useElsewhere } from '../../../support/replays.js';
import { IS_CHAOS } from '../../../support/speed.js';
import { commandPrompt, DETACHED_RUN, readJson, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';
import { claudeWorkers, realPi, workersApi } from '../../../support/workers.js';

const [stage, elsewhere] = [useStage(), useElsewhere()];

jest.setTimeout(IS_CHAOS ? 3_600_000 : 400_000);

const withoutWrites = (body) => body.replace('\\"write\\": {', '\\"write\\": {}, \\"skipped\\": {');

/** The reviewers of a Module all begin at once, but each waits for the one before it in the given order. */
const withReviewers = (where, order) =>
  edited(
    where,
    'method/panel.py',
    'seats = {name: pool.submit(ask, context, assignment, name, stop) for name in names}',
    `after = lambda earlier, name: wait(earlier) and ask(context, assignment, name, stop)
            begun = {}
            for name in ${order}:
                begun[name] = pool.submit(after, list(begun.values()), name)
            seats = {name: begun[name] for name in names}`,
  );

const lastWorkerOf = ({ workers }) =>
  workers.toSorted((a, b) => statSync(a.transcript).mtimeMs - statSync(b.transcript).mtimeMs).at(-1).name;

test('a run through Claude Code, whose reviewers end in the other order, leaves the recorded project as it is', async () => {
  const { project } = await stage.prepare();
  const recorded = await stage.ok(['run', project, '--reinstall'], {
    ...withReviewers(stage, 'names'),
    ...realPi(stage),
  });
  const [before, file] = [fingerprint(project), await saved(stage, project)];
  const { CONCORDE_CHECKOUT } = withReviewers(elsewhere, 'reversed(names)');
  const result = await expectSame(elsewhere, file, 'passed', '--checkout', CONCORDE_CHECKOUT);
  const replayed = readJson(elsewhere.executionFile(result.execution, 'parts/test/result.json')).answer.value;
  expect([recorded, replayed].map(lastWorkerOf)).toEqual(['reviewer2', 'reviewer1']);
  expect(result.steps.map(({ step, status }) => `${step} ${status}`)).toEqual(
    ['survey', 'scaffold', ...['pricing', 'basket', 'project'].map((name) => `describe:module.${name}`)]
      .concat('spec_panel', 'validate', 'delivery')
      .map((step) => `${step} ok`),
  );
  expect([result.project.startsWith(elsewhere.dir), fingerprint(project)]).toEqual([true, before]);
});

test.each(['pi', 'claude'])(
  'a run by the driver, in which a %s worker has an outage and a repair round',
  async (backend) => {
    const { project } = await stage.ok(stage.prepareArgs(), backend === 'claude' ? claudeWorkers(stage) : {});
    const isLazy = (body) => body.includes('Describe the code of module.basket') && !body.includes('Repair this');
    const { workers } = await withFaultyApi(
      stage,
      (number, _, body) => (number === 1 ? 529 : isLazy(body) ? withoutWrites(body) : undefined),
      (api) => stage.ok(['run', project, '--via', 'driver'], workersApi(stage, api.ANTHROPIC_BASE_URL)),
    );
    expect(workers.map(({ rounds }) => rounds).slice(0, 3)).toEqual([2, 1, 2]);
    await expectSame(elsewhere, await saved(stage, project));
  },
);

test('a session that is woken by a run, in a project with changes of its own', async () => {
  const { project } = await stage.prepare();
  write(`${project}/notes/to do.txt`, `Look at ${project}/cart.\n`);
  write(`${project}/.claude/worktrees/adopt/picture.bin`, Buffer.from([0xff, 0, 0xfe]));
  const prompt = commandPrompt(
    ['cat notes/*; cksum <.claude/worktrees/adopt/picture.bin', DETACHED_RUN.replace('&& ', '&& sleep 0 && ')],
    ['git status --short'],
  );
  const gate = stage.gate('task-validation');
  const session = stage.start(['session', 'start', project, '--prompt', prompt]);
  await stage.untilStep(await session.id(), /Wait/);
  gate.open();
  expect((await session.done).json.rounds).toHaveLength(2);
  await expectSame(elsewhere, await saved(stage, project));
});

test('a dogfood session that fails has the same five checks', async () => {
  const misjudged = variant(stage, (scenario) => (scenario.expect.types = ['limitation']));
  const { directory } = await stage.ok(prepareArgs(...misjudged));
  const { evaluation } = await stage.ok(['dogfood', 'run', directory], realPi(stage));
  const { project } = await expectSame(elsewhere, await saved(stage, directory), 'failed');
  const checksOf = ({ checks }) => checks.map(({ check, passed }) => [check, passed]);
  expect(checksOf(evaluation).map(([, passed]) => passed)).toEqual([true, true, true, false, true]);
  expect(checksOf(readJson(`${project}/../evaluation.json`))).toEqual(checksOf(evaluation));
});

test('a repair of the Specs', async () => {
  const { project } = await stage.prepare();
  await stage.ok(['repair-specs', project], realPi(stage));
  const { steps } = await expectSame(elsewhere, await saved(stage, project));
  expect(steps).toHaveLength(5);
});

test.each([
  ['with Concorde', '--via=driver'],
  ['without it', '--without-concorde'],
])('a case %s gives the same patch', async (name, flag) => {
  const args = ['case', 'run', '--instance', stage.path('demo__cart-1.json'), '--python', python, '--name', name, flag];
  const recorded = await stage.ok(args, realPi(stage));
  const { execution } = await expectSame(elsewhere, await saved(stage, recorded.execution));
  const { predictions } = readJson(elsewhere.executionFile(execution, 'parts/test/result.json')).answer.value;
  const { model_patch } = readJson(recorded.predictions);
  expect([model_patch, predictions]).toEqual([
    expect.stringContaining('cart/pricing.py'),
    expect.stringContaining(elsewhere.dir),
  ]);
  expect(JSON.parse(readFileSync(predictions, 'utf8')).model_patch).toBe(model_patch);
});
