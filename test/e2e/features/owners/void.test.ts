import { existsSync, rmSync, utimesSync } from 'node:fs';
import { beforeAll, expect } from '@jest/globals';
import { slowTest } from '../../../support/chaos.js';
import { Crashing, VICTIMS } from '../../../support/crash.js';
import {
  beforeValidation,
  factsOf,
  isLockFree,
  lockFileOf,
  ModelTap,
  prepareForOwners,
  tinyLive,
} from '../../../support/owners.js';
import { killNow, processesOf, until } from '../../../support/processes.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();
const EVERYTHING = VICTIMS['all of them with the supervisor'];
let project: string;
let worktree: string;

beforeAll(async () => {
  ({ project, worktree } = await prepareForOwners(stage));
});

async function expectPlayedAgain(owners, phase, reason) {
  const record = await owners.result();
  expect(record).toMatchObject({
    status: 'passed',
    void: [{ phase, reason: expect.stringMatching(reason) }],
  });
  expect(record.phases.map((played) => played.phase)).toEqual(['unowned', 'owned-by-claude']);
  expect([processesOf(record.execution), isLockFree(project)]).toEqual([[], true]);
}

slowTest('the holder lets go by itself while all is down, and that phase alone is played again', async () => {
  const [gate, journal] = [stage.gate('launch'), stage.journal()];
  const undo = beforeValidation(worktree, `case $CONCORDE_E2E_JOB in */claude-1.1) ${gate.command};; esac`);
  const owners = new Crashing(stage, ['owners', project, '--grace', '0', '--limit', '5'], {
    ...tinyLive(stage),
    ...journal.env,
  });
  await gate.reached();
  await owners.crash(EVERYTHING, async () => {
    gate.open();
    await until('the holder to let go', () => isLockFree(project));
  });
  await expectPlayedAgain(owners, 'owned-by-claude', /holder let go/).finally(undo);
  expect(journal.count('task-validation')).toBe(3);
});

slowTest(
  'after every process died as in a reboot, the finished phase is kept and new real sessions play the other',
  async () => {
    const [tap, journal] = [await new ModelTap().start(stage), stage.journal()];
    const gate = tap.hold('claude-1', /STARTED/);
    const owners = new Crashing(stage, ['owners', project, '--grace', '0'], { ...tap.env, ...journal.env });
    await gate.reached();
    await owners.crash(EVERYTHING, async () => {
      const pids = processesOf(await owners.id);
      // All at one instant: no keeper lives to record its child's end.
      for (const pid of pids) process.kill(pid, 'SIGSTOP');
      await killNow(...pids);
      gate.open();
    });
    await expectPlayedAgain(owners, 'owned-by-claude', /claude-1 was lost/).finally(() => tap.close());
    expect((await owners.result()).stray_wakes).toEqual([]);
    expect([tap.starts().length, journal.count('task-validation')]).toEqual([4, 2]);
  },
);

slowTest('a lock file that is replaced under the case makes the phase void', async () => {
  const gate = stage.gate('launch');
  const undo = beforeValidation(worktree, `case $CONCORDE_E2E_JOB in */unowned-run.1) ${gate.command};; esac`);
  const owners = new Crashing(stage, ['owners', project, '--grace', '0'], tinyLive(stage));
  await gate.reached();
  rmSync(lockFileOf(project));
  await expectPlayedAgain(owners, 'unowned', /replaced/).finally(undo);
});

slowTest('a case that is void again and again stops, and gives no verdict', async () => {
  const env = tinyLive(stage, { ready: ({ never }) => never(process.kill(process.ppid, 'SIGKILL')) });
  expect(await stage.error(['owners', project], env)).toMatchObject({
    code: 'step_lost',
    detail: expect.stringContaining('void 4 times'),
  });
});

slowTest(
  'a result whose time lies before the release, as after a jump of the clock, makes the phase void',
  async () => {
    const gate = stage.gate('task-validation');
    const owners = new Crashing(stage, ['owners', project, '--grace', '0'], tinyLive(stage));
    await gate.reached();
    await owners.crash(EVERYTHING, async () => {
      const { run } = factsOf(stage, await owners.id).takes[0].plays[0];
      const result = `${project}/.concorde/tasks/t1/workspace/runs/${run}/result.json`;
      gate.open();
      await until('the result', () => existsSync(result));
      utimesSync(result, 1, 1);
    });
    await expectPlayedAgain(owners, 'unowned', /clock jumped/);
  },
);
