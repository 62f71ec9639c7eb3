/** @slow */
// Sessions that misbehave in one way each.
import { execFileSync } from 'node:child_process';
import { beforeAll, expect, test } from '@jest/globals';
import { beforeValidation, prepareForOwners, runsIn, tinyLive } from '../../../support/owners.js';
import { until } from '../../../support/processes.js';
import { readJson, readLines } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();
let project: string;
let worktree: string;

beforeAll(async () => {
  ({ project, worktree } = await prepareForOwners(stage));
});

const play = (hooks, ...args) => stage.ok(['owners', project, '--grace', '0.2', ...args], tinyLive(stage, hooks));

test('the sessions get their flags, and the run waits twice the limit', async () => {
  const [env, journal] = [tinyLive(stage), stage.journal()];
  const record = await stage.ok(['owners', project, '--grace', '0', '--claude-model', 'haiku', '--limit', '45'], {
    ...env,
    ...journal.env,
  });
  expect(record.status).toBe('passed');
  expect(journal.count('task-validation', '--wait', '90')).toBe(2);
  expect(JSON.parse(readLines(env.CLAUDE_CALLS)[0])).toMatchObject({
    cwd: project,
    argv: [
      ...'-p --input-format stream-json --append-system-prompt'.split(' '),
      expect.stringContaining('test tool'),
      ...'--output-format stream-json --verbose --settings'.split(' '),
      expect.stringContaining('"sandbox":{"enabled":false}'),
      ...'--model haiku --allowedTools Bash Read'.split(' '),
    ],
  });
});

test('an owner that is not woken is one problem, also if it was woken before its run ended', async () => {
  const deaf = await play({ notified: () => {} }, '--wake', '0.5');
  expect(deaf).toMatchObject({
    status: 'failed',
    problems: ['owned-by-claude: the owner claude-1 was not woken when its run ended'],
  });
  const launch = ({ properly, wake }) => properly(setImmediate(wake));
  const early = await play({ launch, notified: () => {} }, '--wake', '0.5');
  expect(early.problems).toEqual([
    expect.stringMatching(/^owned-by-claude: the owner claude-1 was not woken when its run ended \(only before/),
  ]);
});

test('sessions that every run wakes give three problems', async () => {
  const ready = ({ spawn, wake }) => {
    const script =
      'n() { ls .concorde/tasks/t1/workspace/runs/*/result.json | wc -l; }; a=$(n); echo; for i in 1 2; do until [ $(n) -ge $((a+i)) ]; do sleep 0.05; done; echo; done';
    const { stdout } = spawn('sh', ['-c', script], { stdio: ['ignore', 'pipe', 'ignore'] });
    return new Promise((begun) => stdout.once('data', () => begun(void stdout.on('data', () => wake()))));
  };
  const { problems } = await play({ ready }, '--grace', '2');
  expect(problems.map((problem) => problem.replace(/ \(.*/, ''))).toEqual([
    'unowned: claude-1 was woken by a run it does not own',
    'unowned: claude-2 was woken by a run it does not own',
    'owned-by-claude: claude-2 was woken by a run it does not own',
  ]);
});

test('a wake late in the grace window counts', async () => {
  // claude-1 passes its own wake on to claude-2, which is then woken most of a grace later.
  const notified = ({ properly, execFileSync }) =>
    properly(execFileSync('touch', [`${process.env.CLAUDE_CALLS}.woken`]));
  const ready = ({ name, spawn, wake }) => {
    if (name === 'claude-2')
      spawn('sh', ['-c', 'until [ -e "$CLAUDE_CALLS.woken" ]; do sleep 0.05; done; sleep 2']).on('exit', () => wake());
  };
  const { problems } = await play({ notified, ready }, '--grace', '3');
  expect(problems).toEqual([expect.stringMatching(/^owned-by-claude: claude-2 was woken by a run it does not own/)]);
});

test('a wake just after the window is shown, and does not count', async () => {
  const record = await play({
    before: ({ name, text, wake }) => name === 'claude-2' && text.includes('task show') && wake(),
  });
  expect(record).toMatchObject({ status: 'passed', problems: [] });
  expect(record.stray_wakes.map(({ session, kind }) => `${session} ${kind}`)).toEqual(
    Array(2).fill(['claude-2 notification', 'claude-2 turn']).flat(),
  );
});

test('a session that does not find the run, or sees another status, is a problem', async () => {
  const ask = ({ name, shown, toolResult }) =>
    toolResult(
      {
        'claude-1': [{ type: 'text', text: `Warning {\n${shown}\nbye` }],
        'claude-2': '{"runs": []}',
        'claude-3': shown.replaceAll('"ok"', '"running"'),
      }[name],
    );
  const { phases } = await play({ ask }, '--claude', '3');
  expect(phases[0].seen.map(({ ok }) => ok)).toEqual([true, false, false]);
  expect(phases[0].problems).toEqual([
    `claude-2 did not find the run ${phases[0].run} with concorde task show t1`,
    `claude-3 saw the run ${phases[0].run} as running with concorde task show t1, but its result is ok`,
  ]);
});

test("a run of the same workspace that someone else launched first is never taken for the case's", async () => {
  const gate = stage.gate('launch');
  const undo = beforeValidation(worktree, `[ -z "$CONCORDE_E2E_JOB" ] || { ${gate.command}; }`);
  const owners = stage.start(['owners', project, '--grace', '0'], tinyLive(stage));
  await gate.reached();
  const launch = ['task-validation', '--wait', '60', '--detach'];
  const other = JSON.parse(
    execFileSync(`${worktree}/.concorde/bin/concorde`, launch, { cwd: worktree, env: stage.env }),
  ).run_id;
  await until('the case to see it', async () =>
    readJson(stage.executionFile(await owners.id(), 'facts.json')).takes[0].plays[0].otherRuns.includes(other),
  );
  expect(runsIn(project, 'lobby')).toEqual([other]);
  gate.open();
  const { json } = await owners.done.finally(undo);
  expect(json.status).toBe('passed');
  expect(json.phases[0].run).toBe(readJson(`${json.directory}/unowned-run.log`).run_id);
  expect(json.phases.map(({ run }) => run)).not.toContain(other);
});

test("another task of the owner's that fails does not stop the case", async () => {
  const launch = ({ properly, system }) => properly(system('task_notification', { task_id: 'typo', status: 'failed' }));
  expect((await play({ launch })).status).toBe('passed');
});

test('a wrong wake is shown while the run still works', async () => {
  const gate = stage.gate('task-validation');
  const ready = ({ name, spawn, wake }) => {
    const script = 'until [ -e "$STAND_IN_GATES/task-validation.reached" ]; do sleep 0.05; done';
    if (name === 'claude-2') spawn('sh', ['-c', script]).on('exit', () => wake());
  };
  const owners = stage.start(['owners', project, '--grace', '0'], tinyLive(stage, { ready }));
  await until('the view to show it', () => /claude-2 woken .* works/.test(owners.output.stderr)).finally(gate.open);
  expect((await owners.done).json.status).toBe('failed');
});
