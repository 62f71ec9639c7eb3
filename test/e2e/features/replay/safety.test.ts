/** @slow */
// A replay reaches neither a model nor the recorded project.
import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { expect, test } from '@jest/globals';
import { fingerprint } from '../../../support/dogfood.js';
import { expectSame, saved, useElsewhere } from '../../../support/replays.js';
import { commandPrompt, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const [stage, elsewhere] = [useStage(), useElsewhere()];

/** A repository whose path can stand in a command as it is. */
function repository(files = {}) {
  const project = `${stage.env.TMPDIR}/${basename(stage.fresh('plain'))}/shop`;
  write(`${project}/README`, 'A shop.\n');
  for (const [path, content] of Object.entries(files)) write(`${project}/${path}`, content);
  stage.git(project, 'init', '-q');
  stage.git(project, 'add', '-A');
  stage.git(project, 'commit', '-qm', 'Begin');
  return project;
}

async function record(project, commands, env = {}) {
  await stage.ok(['session', 'start', project, '--prompt', commandPrompt(commands)], env);
  return saved(stage, project);
}

test('a command that names the project, or the folder above it, works on the new one', async () => {
  const project = repository();
  const file = await record(project, [`touch ${project}/one`, `cd ${dirname(project)} && touch shop/two`]);
  const before = fingerprint(dirname(project));
  const replay = await expectSame(elsewhere, file);
  expect(['one', 'two'].map((name) => existsSync(`${replay.project}/${name}`))).toEqual([true, true]);
  expect(fingerprint(dirname(project))).toBe(before);
});

test.each([
  [
    'a link',
    (project) => {
      symlinkSync(project, `${stage.env.TMPDIR}/shortcut`);
      return `touch ${stage.env.TMPDIR}/shortcut/made`;
    },
  ],
  ['a pattern', (project) => `ls ${dirname(project).slice(0, -1)}*/shop/README`],
])('one that reaches it by %s is refused, until the project is gone', async (_, commandFor) => {
  const project = repository();
  const file = await record(project, [commandFor(project)]);
  const { TMPDIR } = stage.env;
  expect(await elsewhere.error(['replay', file], { TMPDIR })).toMatchObject({
    code: 'replay_unsafe',
    detail: expect.stringContaining(project),
  });
  rmSync(project, { recursive: true });
  expect((await elsewhere.ok(['replay', file], { TMPDIR })).replay).toBe('changed');
});

test('so is a project whose own script names its old place', async () => {
  const project = repository();
  write(`${project}/mark.sh`, `touch ${project}/marked\n`);
  stage.git(project, 'add', '-A');
  stage.git(project, 'commit', '-qm', 'Add a script');
  const file = await record(project, ['sh mark.sh']);
  rmSync(`${project}/marked`);
  expect((await elsewhere.error(['replay', file])).detail).toContain('its file mark.sh names it');
  expect(existsSync(`${project}/marked`)).toBe(false);
});

test("neither the project's settings, the user's, nor a provider's variables lead it to a model", async () => {
  const project = repository({ '.claude/settings.json': {} });
  const file = await record(project, ['env | grep -c MY_SERVICE_TOKEN']);
  const variables = { ANTHROPIC_BASE_URL: elsewhere.provider };
  const claude = dirname(write(`${elsewhere.fresh()}/settings.json`, { env: variables }));
  const env = {
    ...{ CLAUDE_CONFIG_DIR: claude, MY_SERVICE_TOKEN: 'a-token-0123456789' },
    ...{ CLAUDE_CODE_USE_BEDROCK: '1', ANTHROPIC_BEDROCK_BASE_URL: elsewhere.provider },
  };
  expect((await elsewhere.ok(['replay', file], env)).replay).toBe('same');

  const redirected = repository({
    '.claude/settings.json': { env: { ANTHROPIC_BASE_URL: stage.env.ANTHROPIC_BASE_URL } },
  });
  const { answers, replay } = await elsewhere.ok(['replay', await record(redirected, ['true'])]);
  expect([replay, answers.served]).toEqual(['same', 2]);
});

test('a push goes no further than a copy of ours', async () => {
  const [project, remote] = [repository(), stage.repository()];
  stage.git(project, 'remote', 'add', 'origin', remote);
  const file = await record(project, [
    'git commit -q --allow-empty -m More; git push -q origin HEAD:refs/heads/pushed',
  ]);
  stage.git(remote, 'branch', '-D', 'pushed');
  await elsewhere.ok(['replay', file]);
  expect([stage.git(remote, 'branch'), readFileSync(`${project}/README`, 'utf8')]).toEqual(['', 'A shop.\n']);
});
