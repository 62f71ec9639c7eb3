/** @slow */
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readFileSync, rmdirSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { lock } from 'proper-lockfile';
import { NAMED } from '../../../support/named.js';
import { readJson, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

function configuration(content, mode) {
  const folder = stage.fresh('config');
  const file = `${folder}/.claude.json`;
  if (content !== undefined) write(file, content, mode);
  return { file, folder, env: { CLAUDE_CONFIG_DIR: folder } };
}

test("marks the repository's root, keeps all else and the mode, backs up once, and then changes nothing", async () => {
  const [project, other] = [stage.repository(), stage.repository()];
  mkdirSync(`${project}/sub`);
  const before = { theme: 'dark', projects: { [project]: { history: [1] }, '/elsewhere': { x: 1 } }, last: null };
  const { file, env } = configuration(before, 0o640);
  expect(await stage.ok(['trust', `${project}/sub`], env)).toEqual({
    ...NAMED,
    config: file,
    trusted: [project],
    already: [],
  });
  const projects = { ...before.projects, [project]: { history: [1], hasTrustDialogAccepted: true } };
  const written = `${JSON.stringify({ ...before, projects }, null, 2)}\n`;
  expect(readFileSync(file, 'utf8')).toBe(written);

  const { ino } = statSync(file);
  expect(await stage.ok(['trust', project], env)).toEqual({ ...NAMED, config: file, trusted: [], already: [project] });
  expect(statSync(file).ino).toBe(ino);
  expect(await stage.ok(['trust', other, project], env)).toMatchObject({ trusted: [other], already: [project] });
  expect(readJson(`${file}.concorde-e2e.bak`)).toEqual(before);
  expect([file, `${file}.concorde-e2e.bak`].map((path) => statSync(path).mode & 0o777)).toEqual([0o640, 0o640]);
});

test("given a worktree, it marks the root under which Claude Code then applies the project's allow rules", async () => {
  const project = stage.repository();
  write(`${project}/.claude/settings.json`, { permissions: { allow: ['Bash(touch:*)'] } });
  stage.git(project, 'add', '-A');
  stage.git(project, 'commit', '-qm', 'Allow touch');
  const worktree = stage.fresh('worktree');
  stage.git(project, 'worktree', 'add', '-q', worktree);
  const { file, env } = configuration();
  const mayTouch = () => {
    execFileSync('claude', ['-p'], {
      cwd: worktree,
      env: { ...stage.env, ...env },
      input: '```sh\ntouch made\n```',
      stdio: 'pipe',
    });
    return existsSync(`${worktree}/made`);
  };
  expect(mayTouch()).toBe(false);
  expect(await stage.ok(['trust', worktree], env)).toEqual({ ...NAMED, config: file, trusted: [project], already: [] });
  expect(mayTouch()).toBe(true);
});

test('a new file is private, and a link stays a link', async () => {
  const project = stage.repository();
  const fresh = configuration();
  await stage.ok(['trust', project], fresh.env);
  expect(statSync(fresh.file).mode & 0o777).toBe(0o600);

  const linked = configuration();
  const target = write(stage.fresh(), '\uFEFF{\r\n"kept": true}\r\n');
  mkdirSync(linked.folder);
  symlinkSync(target, linked.file);
  await stage.ok(['trust', project], linked.env);
  expect(lstatSync(linked.file).isSymbolicLink()).toBe(true);
  expect(readJson(target)).toEqual({ kept: true, projects: { [project]: { hasTrustDialogAccepted: true } } });
});

test.each(['{"projects": ', '[]', '{"projects": []}'])('leaves the unreadable file %s as it is', async (content) => {
  const { file, env } = configuration(content);
  expect(await stage.error(['trust', stage.repository()], env)).toMatchObject({ code: 'config_unreadable', file });
  expect(readFileSync(file, 'utf8')).toBe(content);
});

test('writes nothing if one project is no repository', async () => {
  const { file, env } = configuration();
  const error = await stage.error(['trust', stage.repository(), stage.parent], env);
  expect(error).toMatchObject({ code: 'command_failed', stderr: expect.stringContaining('not a git repository') });
  expect(await stage.error(['trust', stage.fresh()], env)).toMatchObject({
    code: 'command_failed',
    detail: expect.stringContaining('no such directory'),
  });
  expect(existsSync(file)).toBe(false);
});

test("waits for Claude Code's own lock, and keeps what its holder wrote", async () => {
  const project = stage.repository();
  const { file, env } = configuration({});
  mkdirSync(`${file}.lock`);
  const trusting = stage.start(['trust', project], env);
  await stage.untilStep(await trusting.id(), /Mark/);
  spawnSync('sleep', ['0.3']);
  expect(readJson(file)).toEqual({});
  write(file, { meanwhile: 1 });
  rmdirSync(`${file}.lock`);
  expect((await trusting.done).status).toBe(0);
  expect(readJson(file)).toEqual({ meanwhile: 1, projects: { [project]: { hasTrustDialogAccepted: true } } });
});

test('loses nothing to 20 commands and 20 other writers at once', async () => {
  const { file, env } = configuration({});
  const projects = Array.from({ length: 20 }, () => stage.repository());
  await Promise.all(
    projects.flatMap((project, index) => {
      const trusting = stage.start(['trust', project], env);
      const writing = trusting.id().then(async () => {
        const release = await lock(file, {
          realpath: false,
          retries: { retries: 1000, minTimeout: 5, maxTimeout: 20 },
        });
        write(file, { ...readJson(file), [`key${index}`]: index });
        await release();
      });
      return [trusting.done.then(({ json }) => expect(json.trusted).toEqual([project])), writing];
    }),
  );
  const { projects: trusted, ...others } = readJson(file);
  expect(Object.keys(trusted).sort()).toEqual(projects.toSorted());
  expect(Object.keys(others)).toHaveLength(20);
});
