import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { FIX, id, NEW_TEST, toyCase, waitAt } from '../../../support/cases.js';
import { slowTest } from '../../../support/chaos.js';
import { Crashing, VICTIMS } from '../../../support/crash.js';
import { processesOf } from '../../../support/processes.js';
import { python } from '../../../support/python.js';
import { readLines, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

const predicted = (instance_id, model_patch, model_name_or_path = 'a') => ({
  instance_id,
  model_name_or_path,
  model_patch,
});

const argsFor = (rows, predictions, ...more) => [
  ...['grade', '--instance', write(stage.fresh('dataset'), rows), '--python', python],
  ...['--predictions', write(stage.fresh('predictions'), predictions), ...more],
];

/** Has Git take these folders in place of repositories on GitHub. */
function leadingTo(folders) {
  const settings = Object.entries(folders).flatMap(([repo, folder], index) => [
    [`GIT_CONFIG_KEY_${index}`, `url.${folder}.insteadOf`],
    [`GIT_CONFIG_VALUE_${index}`, `https://github.com/${repo}.git`],
  ]);
  return { ...Object.fromEntries(settings), GIT_CONFIG_COUNT: `${settings.length / 2}` };
}

test('a file for several repositories is graded, and what has no verdict is named and not counted unresolved', async () => {
  const one = toyCase(stage, python, { instance_id: 'one', repo: 'toy/one' });
  const two = toyCase(stage, python, { instance_id: 'two', repo: 'toy/two', base: { README: 'Two\n' } });
  const rows = [one.instance, two.instance, { ...one.instance, instance_id: 'far', repo: 'toy/far' }];
  const predictions = [
    predicted('one', ''),
    predicted('one', one.instance.patch),
    predicted('two', two.patchOf({ README: 'Mended\n' })),
    predicted('far', one.instance.patch),
    predicted('unknown', one.instance.patch),
    predicted('one', 'Sorry, no patch.', 'b'),
    predicted('two', null, 'b'),
  ];
  const env = leadingTo({ 'toy/one': one.project, 'toy/two': two.project, 'toy/far': stage.fresh() });
  const { json, stderr } = await stage.cli(argsFor(rows, predictions, '--concurrency', '2'), env);
  expect(json).toMatchObject({
    ...{ total: 6, resolved: 1, unresolved: 1, empty: 1, not_graded: 3 },
    models: [
      { model: 'a', total: 4, resolved: 1, unresolved: 1, not_graded: 2 },
      { model: 'b', total: 2, empty: 1, not_graded: 1 },
    ],
    instances: [
      { instance: 'one', status: 'resolved', error: null },
      { instance: 'two', status: 'unresolved', grade: { fail_to_pass: { not_passed: { [id('three')]: 'FAILED' } } } },
      { instance: 'far', status: 'not_graded', error: { detail: expect.stringContaining('git fetch') } },
      { instance: 'unknown', status: 'not_graded', error: { code: 'invalid_case' } },
      { instance: 'one', status: 'not_graded', error: { detail: expect.stringContaining('does not apply') } },
      { instance: 'two', status: 'empty', grade: null },
    ],
  });
  expect(readFileSync(json.instances[1].grade.log, 'utf8')).toContain('1 failed');
  expect((await stage.ok(['why', json.instances[1].execution])).verdict).toBe('failed');
  expect(stderr).toContain('a: 1 of 4 resolved, 1 unresolved, 2 not graded');
  expect(stderr).toMatch(/far of a is not graded: command_failed: .*git fetch/);
  expect(stderr).toContain('The last of each is graded');
  expect([existsSync(stage.executionFile(json.execution, 'scratch')), one.leftovers()]).toEqual([false, []]);
});

test('where even the reference patch fails a test, no prediction is unresolved', async () => {
  const tests = { 'tests/test_calc.py': `${NEW_TEST}    import subprocess; subprocess.run(["no-such-tex"])\n` };
  const { instance, project } = toyCase(stage, python, { tests });
  const { instances } = await stage.ok(argsFor([instance], [predicted(instance.instance_id, instance.patch)], project));
  expect(instances).toMatchObject([
    { status: 'not_graded', error: { code: 'tests_not_run', detail: expect.stringContaining(id('three')) } },
  ]);
});

test.each([
  ['holds no prediction', []],
  ['has no `model_patch`', [{ instance_id: 'one', patch: 'diff' }]],
  ['has none of its instances, such as other', [predicted('other', 'diff')]],
])('a file is refused when it %s', async (why, predictions) => {
  const row = { instance_id: 'one', base_commit: 'abc', test_patch: 'x', FAIL_TO_PASS: ['a'], PASS_TO_PASS: [] };
  const error = await stage.error(argsFor([row], predictions));
  expect(error).toMatchObject({ code: 'invalid_input', detail: expect.stringContaining(why) });
});

test.each([[[]], [['.', '--concurrency', '2']], [['--predictions', 'p.json', '--validate']]])(
  'with %j the command line is malformed',
  async (more) => {
    expect((await stage.cli(['grade', '--instance', 'i.json', ...more])).status).toBe(2);
  },
);

/** Each patch names a gate for its test to wait at, and notes that the test began. */
function gated(...points) {
  const toy = toyCase(stage, python, {
    tests: { 'tests/test_calc.py': `${NEW_TEST}    import calc\n    calc.wait()\n` },
  });
  const began = stage.fresh('began');
  const patchFor = (point) =>
    toy.patchOf({
      'calc.py': `${FIX['calc.py']}def wait():\n    print("${point}", file=open(${JSON.stringify(began)}, "a"), flush=True)${waitAt(point)}`,
    });
  const rows = points.map((point) => ({ ...toy.instance, instance_id: point }));
  const keyed = Object.fromEntries(points.map((point) => [point, { model_patch: patchFor(point) }]));
  return { ...toy, began, args: argsFor(rows, keyed, toy.project, '--concurrency', '2') };
}

slowTest('grades run at once, and a crash repeats none', async () => {
  const [second, third] = [stage.gate('second'), stage.gate('third')];
  const { args, began } = gated('first', 'second', 'third');
  const command = new Crashing(stage, args);
  await Promise.all([second.reached(), third.reached()]);
  await command.crash(VICTIMS['all of them with the supervisor'], () => [second, third].map((gate) => gate.open()));
  expect(await command.result()).toMatchObject({ total: 3, resolved: 3, models: [{ model: null }] });
  expect(readLines(began).sort()).toEqual(['first', 'second', 'third']);
});

slowTest('a cancel ends the grades under way, begins no other, and leaves nothing', async () => {
  const gates = [stage.gate('left'), stage.gate('right')];
  const { args, began, leftovers } = gated('left', 'right', 'never');
  const cli = stage.start(args);
  await Promise.all(gates.map((gate) => gate.reached()));
  await stage.ok(['cancel', await cli.id()]);
  expect((await cli.done).json.error.code).toBe('cancelled');
  expect([readLines(began).sort(), leftovers(), processesOf(await cli.id())]).toEqual([['left', 'right'], [], []]);
});
