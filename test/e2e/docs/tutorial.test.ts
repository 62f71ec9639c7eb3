// Runs the tutorial's `sh` blocks in one shell, and holds what each printed against the `json` block that follows it.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { execa } from 'execa';
import { slowTest } from '../../support/chaos.js';
import { baseEnvironment, CLI, ROOT } from '../../support/stage.js';

const TEN_MINUTES = 600_000;

function stepsOf(page) {
  const steps = [];
  for (const [, language, text] of page.matchAll(/^```(\w*)\n(.*?)^```$/gms)) {
    if (language === 'sh') steps.push({ commands: text });
    if (language === 'json') steps.at(-1).shown = JSON.parse(text, withWildcards);
  }
  return steps;
}

/** On the page, "…" stands for what differs from run to run. */
function withWildcards(_key, value) {
  if (typeof value !== 'string' || !value.includes('…')) return value;
  const pattern = value.replace(/[^\w\s…]/g, '\\$&').replaceAll('…', '.*');
  return expect.stringMatching(new RegExp(`^${pattern}$`, 's'));
}

slowTest(
  "the tutorial's commands succeed, and print what it shows",
  async () => {
    const steps = stepsOf(readFileSync(join(ROOT, 'docs/tutorial.md'), 'utf8'));
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'concorde-e2e-test-')));
    const [bin, temporary] = [join(folder, 'bin'), join(folder, 'tmp')];
    for (const one of [bin, temporary]) mkdirSync(one);
    symlinkSync(CLI, join(bin, 'concorde-e2e'));
    const env = { ...baseEnvironment(), PATH: `${bin}:${process.env.PATH}`, TMPDIR: temporary, OUT: folder };
    const script = steps.map(({ commands }, index) => `{\n${commands}} >"$OUT/${index}"\n`).join('');
    try {
      const options = { cwd: folder, env, extendEnv: false, stdin: 'ignore', timeout: TEN_MINUTES };
      await execa('bash', ['-euo', 'pipefail', '-c', script], options);
      const printed = steps.map(({ commands, shown }, index) => ({
        commands,
        ...(shown && { shown: JSON.parse(readFileSync(join(folder, String(index)), 'utf8')) }),
      }));
      expect(steps.filter(({ shown }) => shown)).not.toEqual([]);
      expect(printed).toMatchObject(steps);
    } finally {
      for (const name of readdirSync(temporary).filter((one) => one.startsWith('tmp.')))
        spawnSync(process.execPath, [CLI, 'rehearsal', 'down', join(temporary, name)], { env });
      rmSync(folder, { recursive: true, force: true });
    }
  },
  TEN_MINUTES + 60_000,
);
