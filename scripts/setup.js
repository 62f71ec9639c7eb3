// Makes a fresh clone ready: installs the packages unless they are current, then builds.
// `node scripts/setup.js [--no-build]` prints only on stderr.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

/** @type {(file: string) => number} */
const modifiedAt = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @type {(program: string, args: string[]) => void} */
function run(program, args) {
  const { status } = spawnSync(program, args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const isStale = modifiedAt('node_modules/.package-lock.json') < modifiedAt('package-lock.json');
if (isStale) {
  // A plain `npm ci` ends with our `prepare` script, which builds. `npm rebuild` runs only the packages' own scripts.
  run('npm', ['ci', '--include=dev', '--ignore-scripts']);
  run('npm', ['rebuild']);
}
if (!process.argv.includes('--no-build')) run(process.execPath, ['scripts/build.js']);
