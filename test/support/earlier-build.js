import { execFileSync, spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, readJson, write } from './stage.js';

/** A shallow clone or an archive lacks the earlier commits. */
export const hasCommit = (commit) => spawnSync('git', ['cat-file', '-e', commit], { cwd: ROOT }).status === 0;

/** Builds an earlier commit of this package, with our packages and those that we have dropped since. Gives its CLI. */
export function buildEarlier(stage, commit) {
  const parent = stage.fresh('earlier');
  const root = join(parent, 'package');
  stage.git(stage.dir, 'clone', '-q', '--shared', '--no-checkout', ROOT, root);
  stage.git(root, 'checkout', '-q', commit);
  symlinkSync(join(ROOT, 'node_modules'), join(root, 'node_modules'));
  const [then, now] = [root, ROOT].map((folder) => readJson(join(folder, 'package.json')).dependencies);
  const dropped = Object.entries(then).filter(([name]) => !(name in now));
  write(join(parent, 'package.json'), { dependencies: Object.fromEntries(dropped) });
  execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--prefer-offline'], {
    cwd: parent,
    stdio: 'pipe',
  });
  execFileSync(process.execPath, ['scripts/build.js'], { cwd: root });
  return join(root, 'dist/cli.cjs');
}
