/** @slow */
// What may happen in a session of Claude Code, recorded and replayed.
import { readFileSync } from 'node:fs';
import { expect, jest, test } from '@jest/globals';
import { withFaultyApi } from '../../../support/faulty-api.js';
import { killNow } from '../../../support/processes.js';
import { expectSame, saved, useElsewhere } from '../../../support/replays.js';
import { IS_CHAOS } from '../../../support/speed.js';
import { commandPrompt, readLines, write } from '../../../support/stage.js';
import { bash, call, inTurn, say, withTestModel } from '../../../support/test-model.js';
import { useStage } from '../../../support/use-stage.js';

const [stage, elsewhere] = [useStage(), useElsewhere()];

jest.setTimeout(IS_CHAOS ? 1_800_000 : 120_000);

function repository() {
  const project = stage.repository();
  write(`${project}/calc.py`, 'def double(n):\n    return n + 2\n');
  stage.git(project, 'add', '-A');
  stage.git(project, 'commit', '-qm', 'Begin');
  return project;
}

async function record(answer, project = repository()) {
  const session = await withTestModel(answer, (api) => stage.ok(['session', 'start', project, '--prompt', 'Go.'], api));
  return { session, file: await saved(stage, project) };
}

const turnsIn = (file) =>
  readLines(file)
    .map(JSON.parse)
    .filter(({ told }) => told);

test('tools of every kind work on the new project, and a value that the model repeats is the new one', async () => {
  const project = repository();
  const file_path = `${project}/calc.py`;
  const { file } = await record(
    inTurn(
      [say('I look first.'), call('Read', { file_path }), call('Glob', { pattern: '*.py', path: project })],
      [call('Edit', { file_path, old_string: '+ 2', new_string: '* 2' })],
      [call('Write', { file_path: `${project}/new.txt`, content: 'New.\n' }), call('Grep', { pattern: 'double' })],
      [
        bash(
          'git add -A && git commit -qm Mend && git log -1 && python3 -c "import uuid; print(uuid.uuid4())" | tee id',
        ),
      ],
      (last) => {
        const [[commit], [id]] = [/[0-9a-f]{40}/.exec(last), /[0-9a-f-]{36}$/m.exec(last.split('Mend').at(-1))];
        return [bash(`git show --stat --format=%s ${commit.slice(0, 9)} && grep -c ${id} id`)];
      },
      [bash('seq 100000')],
      [bash('ls missing'), call('ToolSearch', { query: 'select:WebFetch' })],
      [say('Done.')],
    ),
    project,
  );
  const replay = await expectSame(elsewhere, file);
  expect(turnsIn(file)[5].told[0].text).toMatch(/^Mend\n.*\n1$/s);
  expect(elsewhere.git(replay.project, 'show', 'HEAD:calc.py')).toContain('n * 2');
});

test('two subagents at once, and a task in the background', async () => {
  const agent = (name) => call('Agent', { description: name, prompt: `Make the file ${name}.` });
  const main = inTurn(
    [agent('one'), agent('two')],
    [bash('sleep 1; echo late', { run_in_background: true })],
    [say('I wait.')],
  );
  const { file } = await record(({ last, isAgent }) => {
    const name = /Make the file (\w+)/.exec(last)?.[1];
    if (!isAgent) return main({ last });
    return name ? [bash(`echo ${name} | tee ${name}`)] : [say('It is made.')];
  });
  const { project } = await expectSame(elsewhere, file);
  expect(['one', 'two'].map((name) => readFileSync(`${project}/${name}`, 'utf8'))).toEqual(['one\n', 'two\n']);
});

test('a compaction', async () => {
  const { file } = await record(
    inTurn(
      [bash('echo one')],
      [bash('echo two')],
      [bash('echo three')],
      'prompt is too long: 250000 tokens > 200000 maximum',
      [say('<summary>I have counted to three.</summary>')],
      [bash('echo four')],
      [say('Done.')],
    ),
  );
  expect(turnsIn(file).map(({ summary }) => summary?.includes('counted to three') ?? null)).toEqual([
    null,
    null,
    null,
    true,
    null,
  ]);
  await expectSame(elsewhere, file);
});

test('an outage that the session got over, and one that it did not', async () => {
  for (const [retries, verdict] of [
    ['1', 'passed'],
    ['0', 'unjudged'],
  ]) {
    const [project, claude] = [repository(), stage.countedClaude()];
    const args = [
      'session',
      'start',
      project,
      '--prompt',
      commandPrompt(['echo one', 'echo two']),
      '--retries',
      retries,
    ];
    await withFaultyApi(
      stage,
      (number) => (number > 1 && claude.starts().length === 1 ? 529 : undefined),
      (api) => stage.ok(args, { ...api, ...claude.env }),
    );
    await expectSame(elsewhere, await saved(stage, project), verdict);
  }
});

test('a session whose keeper, worker and server were killed in the middle of a command', async () => {
  const [project, gate] = [repository(), stage.gate('held')];
  const held = `if [ -e "$STAND_IN_GATES/held" ]; then ${gate.command}; fi`;
  const session = stage.start(['session', 'start', project, '--prompt', commandPrompt(['echo one', held, 'echo two'])]);
  await gate.reached();
  const [{ keeper, child }, { worker, server }] = [stage.job(await session.id(), 'round-1'), await stage.runtime()];
  await killNow(keeper, child, worker.pid, server.pid);
  gate.open();
  expect((await session.done).json.rounds).toHaveLength(2);
  await expectSame(elsewhere, await saved(stage, project));
});
