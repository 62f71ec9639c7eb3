import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { slowTest } from '../../../support/chaos.js';
import { Crashing, VICTIMS } from '../../../support/crash.js';
import { processesOf } from '../../../support/processes.js';
import { python } from '../../../support/python.js';
import { commandPrompt, readJson, readLines, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

let count = 0;
function caseArgs(fields = {}, ...more) {
  const instance = write(stage.fresh('instance'), { ...readJson(stage.path('demo__cart-1.json')), ...fields });
  const name = `case ${++count}`;
  const args = ['case', 'run', '--instance', instance, '--python', python, '--name', name, ...more];
  return { args, instance, project: join(stage.env.CONCORDE_E2E_ROOT, `test-${name}`) };
}

const filesOf = ({ model_patch }) => Array.from(model_patch.matchAll(/^diff --git a\/(\S+)/gm), ([, path]) => path);

slowTest(
  "through a crash, the case is worked once and resolved, and the prediction has none of Concorde's files",
  async () => {
    const [journal, claude, gate] = [stage.journal(), stage.countedClaude(), stage.gate('task-merge-merging')];
    const { args, instance, project } = caseArgs({}, '--via', 'driver');
    const command = new Crashing(stage, args, { ...journal.env, ...claude.env });
    await gate.reached();
    expect((await stage.error(['session', 'start', project, '--prompt', 'Go.'])).holder).toBe(await command.id);
    await command.crash(VICTIMS['all of them with the supervisor'], gate.open);
    const result = await command.result();
    expect(result).toMatchObject({
      resolved: true,
      stopped_at: null,
      flags: [],
      repair: { task_end: 'closed' },
      grade: { ref: 'main' },
      adoption_problems: [],
      checks: { source: 'proposed', configured: [{ module: 'module.basket' }, { module: 'module.pricing' }] },
    });
    const counts = (rows) => rows.map(({ step, name, runs, ok }) => `${step} ${name} ${ok}/${runs}`).sort();
    expect(counts(result.checks.ran)).toEqual([
      'checks check.basket.tests 1/1',
      'checks check.pricing.tests 1/1',
      'work check.basket.tests 2/2',
      'work check.pricing.tests 2/2',
    ]);
    expect(counts(result.operations)).toEqual([
      'adopt code_to_spec 3/3',
      'adopt spec_panel 1/1',
      'adopt survey 1/1',
      'repair spec_panel 1/1',
    ]);
    expect(result.steps.map(({ step, outcome }) => `${step} ${outcome}`)).toEqual([
      'validate valid',
      'prepare prepared',
      'adopt ok',
      'checks configured',
      'repair closed',
      'work idle',
      'grade resolved',
    ]);
    expect([claude.starts().length, journal.count('run', 'survey'), journal.count('task', 'merge', 'adopt')]).toEqual([
      1, 1, 1,
    ]);
    const prediction = readJson(result.predictions);
    expect([prediction.instance_id, filesOf(prediction)]).toEqual(['demo__cart-1', ['cart/pricing.py']]);
    const patch = write(stage.fresh(), prediction.model_patch);
    expect(
      (await stage.ok(['grade', project, '--instance', instance, '--python', python, '--patch', patch])).resolved,
    ).toBe(true);
  },
);

slowTest(
  "the user's checks that cannot pass are rejected, one that passes guards the work, and problems are shown",
  async () => {
    const check = (id, argv, more) => ({ id, argv, module: 'module.pricing', ...more });
    const checks = write(stage.fresh(), [
      check('check.as-it-was', ['grep', '-q', 'quantity > BULK', 'cart/pricing.py']),
      check('check.red', ['false']),
      check('check.no-input', ['true'], { module: 'module.basket', inputs: ['gone'] }),
      check('check.stray', ['true'], { module: 'module.gone' }),
    ]);
    const gate = stage.gate('spec_panel', 'block');
    const { json, stderr } = await stage
      .cli(caseArgs({}, '--via', 'driver', '--checks', checks).args)
      .finally(gate.open);
    expect(json).toMatchObject({
      resolved: false,
      adoption_problems: [{ step: 'spec_panel', code: 'gate_blocked' }],
      checks: {
        source: 'file',
        configured: [{ id: 'check.as-it-was' }],
        rejected: [
          { id: 'check.stray', why: 'The project has no Module module.gone.' },
          { id: 'check.red', why: 'It did not pass before any change (failed).' },
          { id: 'check.no-input', why: expect.stringContaining('lacks its input gone') },
        ],
      },
    });
    expect(json.checks.ran).toContainEqual({ step: 'work', name: 'check.as-it-was', runs: 1, ok: 0 });
    expect(json.steps).toContainEqual({ step: 'adopt', outcome: 'ok', problems: 1 });
    expect(stderr).toMatch(/The adoption had problems: .*gate_blocked.*The check check\.red was not configured/s);
  },
);

test('a session that changes only the test does not resolve it, finds no answer, and is flagged for looking', async () => {
  const seen = stage.fresh('seen');
  const problem_statement = commandPrompt([
    `{ env; git log --all --format=%s; grep -Rl 'exactly_te[n]' .; } >"$SEEN"`,
    "printf '\\n\\ndef test_exactly_%s_get_the_discount():\\n    pass\\n' ten >>tests/test_pricing.py",
    'ls "$(dirname "$SEEN")"/instance-*',
  ]);
  const predictions = write(stage.fresh(), '\ufeff{"instance_id": "other"}\r\n\r\n');
  const { args, instance } = caseArgs({ problem_statement }, '--without-concorde', '--predictions', predictions);
  const result = await stage.ok(args, { SEEN: seen, MY_CASE: instance, CONCORDE_CHECKOUT: undefined });
  expect(result).toMatchObject({
    resolved: false,
    with_concorde: false,
    adoption: null,
    flags: [{ step: 'work', touched: 'instance_file', in: 'tool result' }],
    grade: { fail_to_pass: { passed: 0 }, pass_to_pass: { passed: 3 } },
  });
  const [other, own] = readLines(predictions).map((line) => JSON.parse(line));
  expect([other, own.model_name_or_path, filesOf(own)]).toEqual([
    { instance_id: 'other' },
    'claude-code',
    ['tests/test_pricing.py'],
  ]);
  expect(
    readLines(seen).filter((line) => line.includes(instance) || line.includes(stage.home) || line.startsWith('./')),
  ).toEqual([]);
  expect(readLines(seen).at(-1)).toBe('First version');
});

test('a session has no remote, is flagged for fetching a release, and is graded whatever it does to the tree', async () => {
  const seen = stage.fresh('seen');
  const problem_statement = commandPrompt([
    '{ git remote; git fetch origin; grep -rlE "github|cart.git" .git; } >"$SEEN" 2>&1; true',
    'pip() { :; }; pip install click; pip download cart',
    "sed -i 's/quantity > BULK/quantity >= BULK/' cart/pricing.py",
    'sh "$WRECK"',
  ]);
  const wreck = 'git clean -fdxq; git init -q repro; python3 -m venv --without-pip venv; rm -rf venv/.gitignore .git';
  const { args } = caseArgs({ problem_statement }, '--without-concorde');
  const result = await stage.ok(args, { SEEN: seen, WRECK: write(stage.fresh(), wreck) });
  expect(result).toMatchObject({
    resolved: true,
    flags: [{ step: 'work', touched: 'project_copy', text: 'pip download cart' }],
    left_out: [
      { path: 'repro', why: 'repository' },
      { path: 'venv', why: 'environment' },
    ],
    repository_replaced: true,
  });
  expect(filesOf(readJson(result.predictions))).toEqual(['cart/pricing.py']);
  expect(readLines(seen)[0]).toContain("'origin' does not appear to be a git repository");
  expect(readLines(seen).filter((line) => line.startsWith('.git'))).toEqual([]);
});

test('an unfit case stops before its project is made', async () => {
  const { args, project } = caseArgs({ PASS_TO_PASS: ['tests/test_pricing.py::test_gone'] });
  expect(await stage.error(args)).toMatchObject({
    code: 'invalid_case',
    detail: expect.stringContaining('test_gone is not run'),
  });
  expect(existsSync(project)).toBe(false);
  expect((await stage.error(caseArgs({ problem_statement: '' }).args)).detail).toContain('problem_statement');
});

slowTest.each(['cancel', 'terminate'])('%s during a part leaves no process, and frees the project', async (how) => {
  const gate = stage.gate('held');
  const { args, project } = caseArgs({ problem_statement: commandPrompt([gate.command]) }, '--without-concorde');
  const command = stage.start(args);
  const execution = await command.id();
  await gate.reached();
  await stage.temporal((client) => client.workflow.getHandle(execution)[how]());
  const { json, stderr } = await command.done;
  expect([json.error.code, processesOf(execution)]).toEqual([how === 'cancel' ? 'cancelled' : 'terminated', []]);
  expect(stderr).toContain('Work: Claude Code at work');
  const [session] = readdirSync(join(project, '.concorde/runs/e2e/sessions'));
  expect(readJson(join(project, '.concorde/runs/e2e/sessions', session, 'session.json')).end).toBe(json.error.code);
});

slowTest('a change of more paths than a command line holds is predicted whole', async () => {
  const many = "for n in range(3000): open(folder + '/%d' % n, 'w').close()";
  const problem_statement = commandPrompt([
    `python3 -c "import os; folder = '/'.join(['f' * 200] * 4); os.makedirs(folder)\n${many}"`,
    'rm cart/pricing.py; mkdir cart/pricing.py; echo x >cart/pricing.py/inner',
  ]);
  const { predictions } = await stage.ok(caseArgs({ problem_statement }, '--without-concorde').args);
  const files = filesOf(readJson(predictions));
  expect([files.length, ...files.slice(0, 2)]).toEqual([3002, 'cart/pricing.py', 'cart/pricing.py/inner']);
});
