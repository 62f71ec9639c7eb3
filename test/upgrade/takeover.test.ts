import { execFileSync, spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { slowTest } from '../support/chaos.js';
import { prepareForOwners, tinyLive } from '../support/owners.js';
import { ROOT, write } from '../support/stage.js';
import { useStage } from '../support/use-stage.js';

const stage = useStage();

const added = spawnSync('git', ['log', '--diff-filter=A', '--format=%H %P', '--', 'cli/commands/owners.ts'], {
  cwd: ROOT,
  encoding: 'utf8',
});
const [first, parent] = (added.stdout ?? '').trim().split('\n').at(-1).split(' ');

(parent ? slowTest : test.skip)(
  "an owners case that the command's first build began is finished by this one, with the same sessions (skipped without Git's history)",
  async () => {
    const old = stage.fresh('old');
    stage.git(stage.dir, 'clone', '-q', '--shared', '--no-checkout', ROOT, old);
    stage.git(old, 'checkout', '-q', first);
    symlinkSync(join(ROOT, 'node_modules'), join(old, 'node_modules'));
    execFileSync(process.execPath, ['scripts/build.js'], { cwd: old });
    write(join(old, 'dist/build.json'), { id: 'old', at: 0 });
    const { project } = await prepareForOwners(stage);
    await stage.ok(['runtime', 'stop']);

    const gate = stage.gate('task-validation');
    const env = { ...stage.env, ...tinyLive(stage) };
    const { id } = JSON.parse(
      execFileSync(process.execPath, [join(old, 'dist/cli.cjs'), 'owners', project, '--grace', '1', '--detach'], {
        env,
        stdio: 'pipe',
      }),
    );
    await gate.reached();
    const sessions = () => ['claude-1.1', 'claude-2.1'].map((job) => stage.job(id, job));
    const [before, { worker }] = [sessions(), await stage.runtime()];
    expect((await stage.ok(['runtime', 'start'])).worker.pid).not.toBe(worker.pid);
    gate.open();
    expect(await stage.ok(['resume', id])).toMatchObject({
      status: 'passed',
      void: [],
      outcome: { status: 'completed' },
    });
    expect(sessions()).toEqual(before);
  },
);
