/** @slow */
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { replaceFile } from '../../../system/files/replace.js';
import { attemptsIn, campaignArgs, SOLVE, shellClaude } from '../../support/campaigns.js';
import { ADOPT } from '../../support/plant.js';
import { isRunning, processesOf, until } from '../../support/processes.js';
import { commandPrompt, write } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();
const disk = join(tmpdir(), `concorde-e2e-test-disk-${process.pid}`);
mkdirSync(disk);
const isMounted = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=64m', 'tmpfs', disk]).status === 0;
if (!isMounted) rmSync(disk, { recursive: true });
const onSmallDisk = isMounted
  ? test
  : (title) => test.skip(`${title} (needs the right to mount a small disk)`, () => {});

afterAll(() => {
  spawnSync('umount', ['--lazy', disk]);
  rmSync(disk, { recursive: true, force: true });
});

function fill() {
  expect(() => writeFileSync(`${disk}/filler`, Buffer.alloc(65 * 2 ** 20))).toThrow('ENOSPC');
  return () => rmSync(`${disk}/filler`);
}

onSmallDisk('a full disk is refused before any work, under the root or under the home', async () => {
  const free = fill();
  for (const env of [{ CONCORDE_E2E_ROOT: `${disk}/root` }, { CONCORDE_E2E_HOME: `${disk}/home` }]) {
    expect(await stage.error(stage.prepareArgs(), env)).toMatchObject({
      code: 'disk_full',
      detail: expect.stringContaining('Free some space'),
    });
  }
  free();
  expect(readdirSync(disk)).toEqual([]);
});

onSmallDisk('a file that no longer fits keeps its old text', () => {
  const file = write(`${disk}/kept/file`, 'old');
  write(`${disk}/gap`, Buffer.alloc(8192));
  const free = fill();
  rmSync(`${disk}/gap`);
  expect(() => replaceFile(file, 'x'.repeat(100_000))).toThrow('ENOSPC');
  free();
  expect([readdirSync(`${disk}/kept`), readFileSync(file, 'utf8')]).toEqual([['file'], 'old']);
});

for (const place of ['project', 'home']) {
  onSmallDisk(
    `when the ${place}'s disk fills up during a round, the command says so and resume loses nothing`,
    async () => {
      const project = place === 'project' ? `${disk}/project` : stage.repository();
      mkdirSync(project, { recursive: true });
      const env = place === 'home' ? { CONCORDE_E2E_HOME: `${disk}/home` } : {};
      const [gate, claude] = [stage.gate('turn'), stage.countedClaude()];
      const prompt = commandPrompt([gate.command, 'seq 3000']);
      try {
        const session = stage.start(['session', 'start', project, '--prompt', prompt], { ...env, ...claude.env });
        const id = await session.id();
        await gate.reached();
        const free = fill();
        gate.open();
        expect((await session.done).json.error).toMatchObject({
          code: 'disk_full',
          id,
          detail: expect.stringContaining(`resume ${id}`),
        });
        await until("Claude Code's end", () => !isRunning(claude.starts()[0].pid));
        free();
        expect(await stage.ok(['resume', id], env)).toMatchObject({
          end: 'idle',
          final: expect.stringMatching(/\n3000$/),
          rounds: [{ actions: 2 }],
        });
      } finally {
        await stage.ok(['runtime', 'stop'], env);
      }
    },
  );
}

onSmallDisk(
  "when the root's disk fills up, trials are unjudged and the campaign pauses until there is room",
  async () => {
    const [gate, env] = [stage.gate('survey'), { CONCORDE_E2E_ROOT: `${disk}/root` }];
    const campaign = stage.start(campaignArgs(stage, { tests: [ADOPT], arms: [{}], pause_after: 2 }), env);
    await gate.reached();
    const free = fill();
    gate.open();
    const { json } = await campaign.done.finally(free);
    expect(json).toMatchObject({ state: 'paused', reason: expect.stringMatching(/disk_full.*Free some space/) });
    expect(attemptsIn(json.directory)).toMatchObject(Array(2).fill({ status: 'unjudged', cause: 'disk_full' }));
    expect(processesOf(json.campaign)).toEqual([]);
    expect((await stage.ok(['resume', json.campaign], env)).totals).toMatchObject({ passed: 1, unjudged: 0 });
  },
);

onSmallDisk('a judge that fails on a full disk leaves its trial unjudged', async () => {
  const judge = ['dd', 'if=/dev/zero', `of=${disk}/filler`, 'bs=1M'];
  const env = { ...shellClaude(stage).env, CONCORDE_E2E_ROOT: `${disk}/root` };
  const { json } = await stage
    .cli(campaignArgs(stage, { tests: [{ ...SOLVE, judge }], retries: 0 }), env)
    .finally(() => rmSync(`${disk}/filler`));
  expect(attemptsIn(json.directory)).toMatchObject([{ status: 'unjudged', cause: 'disk_full' }]);
});
