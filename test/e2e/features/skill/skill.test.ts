/** @slow */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readLines, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

test('the skill is installed in the checkout once, and one that was edited is kept', async () => {
  const file = join(stage.env.CONCORDE_CHECKOUT, '.claude/skills/concorde-e2e/SKILL.md');
  expect(await stage.ok(['skill', 'install'])).toEqual({ file, changed: true, backup: null });
  expect(await stage.ok(['skill', 'install'])).toEqual({ file, changed: false, backup: null });
  write(file, 'Mine.');
  expect(readFileSync((await stage.ok(['skill', 'install'])).backup, 'utf8')).toBe('Mine.');
  expect((await stage.error(['skill', 'install', stage.fresh()])).code).toBe('no_project');
});

test('the real Claude Code finds it, and each command and flag that it names exists', async () => {
  const project = stage.repository();
  const { file } = await stage.ok(['skill', 'install', project]);
  const { rounds } = await stage.ok(['session', 'start', project, '--prompt', 'Go.']);
  expect(
    readLines(rounds[0].log)
      .map(JSON.parse)
      .find(({ subtype }) => subtype === 'init').skills,
  ).toContain('concorde-e2e');

  const lines = readLines(file).flatMap(
    (line) => /^concorde-e2e ((?:campaign )?\w+)([^#]*)/.exec(line)?.slice(1).join('|') ?? [],
  );
  expect(lines.length).toBeGreaterThan(5);
  for (const [command, rest] of lines.map((line) => line.split('|'))) {
    const { stdout } = await stage.cli([...command.split(' '), '--help']);
    for (const word of [`concorde-e2e ${command}`, ...(rest.match(/--[\w-]+/g) ?? [])]) expect(stdout).toContain(word);
  }
});

test('the top-level help gives the exit statuses, and every setting that the manual has', async () => {
  const { stdout } = await stage.cli(['--help']);
  const manual = readFileSync(new URL('../../../../docs/commands.md', import.meta.url), 'utf8');
  for (const word of ['Exit status:', ...manual.match(/CONCORDE_\w+/g)]) expect(stdout).toContain(word);
});
