import { appendFileSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { type Json, readJson, useStandIn, write } from '../../../support/stand-in.js';

const standIn = useStandIn();

const keys = (steps: Json[]) => steps.map(({ key }) => key);
const operationsRunIn = (worktree: string) =>
  standIn.journal(worktree).flatMap(([command, name]) => (command === 'run' ? [name] : []));

test('the workflow delivers Specs that follow the code, and a relaunch repeats no run', async () => {
  const { id, worktree } = await standIn.openTask();
  const result = await standIn.brownfield(worktree);

  expect(result).toMatchObject({ status: 'ok', workspace: id, problems: [], error: null });
  const described = ['pricing', 'basket', 'project'].map((name) => `describe:module.${name}`);
  expect(keys(result.steps)).toEqual(['survey', 'scaffold', ...described, 'spec_panel', 'validate', 'delivery']);
  expect(standIn.git(worktree, 'show', 'HEAD:specs/project/pricing/module.md')).toContain(
    '- `cart/pricing.py::line_total`: The price of one line',
  );
  expect(standIn.git(standIn.sample, 'status', '--porcelain')).toBe('');

  expect((await standIn.brownfield(worktree, { retry: ['survey'] })).steps).toEqual(result.steps);
  expect(operationsRunIn(worktree)).toHaveLength(5);

  appendFileSync(join(worktree, 'cart/pricing.py'), 'def tax(): ...\n');
  rmSync(join(worktree, 'cart/basket.py'));
  const review = await standIn.concorde(worktree, 'run', 'spec_panel', '--modules', 'module.pricing,module.basket');
  expect(review.json.output).toMatchObject({
    verdict: 'changes_required',
    modules: [
      { findings: [{ kind: 'unpromised', subject: 'cart/pricing.py::tax' }] },
      { findings: [{ kind: 'unimplemented', subject: 'cart/basket.py::Basket' }] },
    ],
  });
  expect((await standIn.concorde(worktree, 'task-validation')).json.summary).toContain('binds cart/basket.py');
});

test('a failed step stays failed until it is retried, and a restart supersedes all from its step on', async () => {
  const { worktree } = await standIn.openTask();
  standIn.closeGate('scaffold', 'fail');
  const failed = await standIn.brownfield(worktree);
  expect(failed).toMatchObject({ status: 'failed', error: { code: 'step_failed', causes: [{ code: 'gate_failed' }] } });

  standIn.openGates();
  expect((await standIn.brownfield(worktree)).steps).toEqual(failed.steps);

  standIn.closeGate('spec_panel', 'fail');
  const retried = await standIn.brownfield(worktree, { retry: ['scaffold'] });
  expect(retried).toMatchObject({ status: 'ok', superseded: [failed.steps[1]], problems: [{ step: 'spec_panel' }] });

  standIn.openGates();
  const restarted = await standIn.brownfield(worktree, { restart: { spec_panel: 'again' } });
  expect(restarted).toMatchObject({ status: 'ok', problems: [] });
  expect(keys(restarted.superseded)).toEqual(['scaffold', 'spec_panel', 'validate', 'delivery']);
  expect(keys(restarted.steps).slice(-3)).toEqual(['spec_panel#again', 'validate', 'delivery']);
});

test("interactive mode stops at the survey's decision, and goes on as it is answered", async () => {
  const { worktree } = await standIn.openTask();
  expect(await standIn.brownfield(worktree, { mode: 'interactive' })).toMatchObject({
    status: 'awaiting_decision',
    steps: [{ key: 'survey' }],
    pending: [{ id: 'd.split' }],
  });

  const answers = { survey: [{ id: 'd.split', answer: 'keep whole', answered_by: 'developer' }] };
  const result = await standIn.brownfield(worktree, { mode: 'interactive', answers });
  expect(result).toMatchObject({ status: 'ok', decisions: [{ decided_by: 'developer' }] });
  expect(readJson(worktree, '.concorde/specs.json').modules).toHaveLength(1);
});

test("a step's run outlives its caller, is started once, and is lost when killed", async () => {
  const { worktree, traces } = await standIn.openTask();
  const request = JSON.stringify({ workflow: 'brownfield', mode: 'no-ask', key: 'survey', argv: ['survey'] });
  const step = (wait: string) => standIn.concorde(worktree, 'workflow', 'step', '--json', request, '--wait', wait);
  standIn.closeGate('survey');
  const answers = await Promise.all([step('0'), step('0'), step('0')]);
  const runner = await standIn.reached('survey');

  const { run_id } = readJson(traces, 'workflow/steps/1-survey/run/status.json');
  expect(answers).toMatchObject(Array(3).fill({ exit: 3, json: { state: 'running', run_id } }));
  expect(operationsRunIn(worktree)).toEqual(['survey']);
  expect((await standIn.concorde(worktree, 'workflow', 'report')).json.status).toBe('running');

  process.kill(runner, 'SIGKILL');
  expect(await step('20')).toMatchObject({ exit: 1, json: { state: 'lost', run_id } });
  expect(await standIn.brownfield(worktree)).toMatchObject({ status: 'failed', error: { code: 'step_lost' } });
});

test('workflow commands refuse bad requests, and report a step that left no record as lost', async () => {
  const { worktree } = await standIn.openTask();
  const badKey = JSON.stringify({ workflow: 'brownfield', mode: 'no-ask', key: 'A', argv: ['survey'] });
  for (const [cwd, argv, exit, code] of [
    [worktree, ['report'], 1, 'no_workflow'],
    [worktree, ['step', '--json', badKey], 2, 'invalid_request'],
    [worktree, ['step', '--json', '[]'], 2, 'invalid_request'],
    [standIn.sample, ['report'], 1, 'binding_required'],
  ] as const) {
    expect(await standIn.concorde(cwd, 'workflow', ...argv)).toMatchObject({ exit, json: { error: { code } } });
  }

  const { result, calls } = await standIn.drive(worktree, { restart: { survey: 'Not A Label' } });
  expect(calls).toHaveLength(4);
  expect(result).toMatchObject({
    reported: { status: 'failed', summary: expect.stringContaining('survey (lost)') },
    relayed: { key: 'survey', outcome: { error: { code: 'invalid_request' } } },
  });
  expect(await standIn.drive(worktree, { module: '' })).toMatchObject({
    result: null,
    error: expect.stringContaining('args.module'),
  });
});

test('without a model map the workflow fails at its first step', async () => {
  const { worktree } = await standIn.openTask();
  expect((await standIn.brownfield(worktree, {}, { CONCORDE_MODEL_MAP: '' })).problems).toMatchObject([
    { step: 'survey', error: { code: 'worker_model_unavailable', causes: [{ code: 'model_map_missing' }] } },
  ]);
});

test('a project with broken files and odd names is described, with a question for each unreadable file', async () => {
  const project = standIn.repository({
    'src/project/__init__.py': `"""Clashes with the root Module's name."""\n${'import é\n'.repeat(20)}`,
    'src/project/old.py': 'print "two"\n',
    'src/project/latin.py': Buffer.from('# coding: latin-1\ndef caf\xe9(): "\\ud800 \\d"\n', 'latin1'),
    'src/é/binary.py': Buffer.alloc(100, Buffer.from([0xff, 0])),
    'it\'s `a`\n## "name".py': 'class Odd: ...\n',
  });
  writeFileSync(Buffer.concat([Buffer.from(`${project}/`), Buffer.from('\xff.py', 'latin1')]), 'def raw(): ...\n');
  symlinkSync('nowhere', join(project, 'dangling.py'));
  const { worktree } = await standIn.openTask(await standIn.adopt(project));
  const { status, problems, notes } = await standIn.brownfield(worktree);

  expect({ status, problems }).toEqual({ status: 'ok', problems: [] });
  expect(notes.map(({ text }: Json) => text)).toEqual([
    expect.stringContaining('binary.py'),
    expect.stringContaining('old.py'),
    expect.stringContaining('3 Module(s): accepted'),
  ]);
  expect(readFileSync(join(worktree, 'specs/project/project-2/module.md'), 'utf8')).toContain('latin.py::café');
  expect(readFileSync(join(worktree, 'specs/project/module.md'), 'utf8')).toMatch(/::Odd`.*::raw`/s);
});

test('a project with no Python at all keeps its one Module, and one of loose scripts is split', async () => {
  const { worktree } = await standIn.openTask(await standIn.adopt(standIn.repository({ README: 'Empty.\n' })));
  const { status, steps } = await standIn.brownfield(worktree);
  expect([status, steps.length]).toEqual(['ok', 6]);

  write(worktree, { 'a.py': 'import b\n', 'b.py': 'X = 1\n', 'setup.py': 'import setuptools\n' });
  expect((await standIn.concorde(worktree, 'run', 'survey')).json.output.modules).toMatchObject([
    { id: 'module.a', uses: ['module.b'] },
    { id: 'module.b', uses: [] },
  ]);
});
