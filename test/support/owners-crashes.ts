// The crash matrix, with the real Claude Code. `npm test` plays a seeded sample of it, `npm run chaos` all.
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { chaosEach } from './chaos.js';
import { Crashing, VICTIMS } from './crash.js';
import {
  beforeValidation,
  factsOf,
  isLockFree,
  ModelTap,
  prepareForOwners,
  runsIn,
  verdictOf,
  wakeWronglyAt,
} from './owners.js';
import { isRunning, processesOf, until } from './processes.js';
import { readLines } from './stage.js';
import { useStage } from './use-stage.js';

const GRACE = 1.5;
const SAMPLE = 1;

/** For each point, what holds the case there: `reached` waits for that, and `open` lets it go on. */
const POINTS = {
  'sessions starting': ({ tap }) => tap.hold('claude-1', /READY/),
  'lock held': ({ stage }) => stage.gate('unowned-launch'),
  'launching turn': ({ tap }) => tap.hold('claude-1', /STARTED/),
  'run in the lobby': ({ tap, project }) => {
    const gate = tap.hold('claude-1', /running in background/i);
    return {
      ...gate,
      reached: () =>
        gate.reached().then(() => until('the run in the lobby', () => runsIn(project, 'lobby').length > 0)),
    };
  },
  'lock released': ({ stage, tap }) => {
    const launch = tap.hold('claude-1', /STARTED/);
    let run: ReturnType<typeof stage.gate>;
    const reached = async () => {
      await launch.reached();
      run = stage.gate('task-validation');
      launch.open();
      await run.reached();
    };
    return { reached, open: () => run.open() };
  },
  'wake window': ({ tap }) => tap.hold('claude-1', /<task-notification>/),
  'grace window': ({ stage }) => ({
    reached: (id) => stage.untilStep(id, /owned-by-claude: Watch for late/),
    open: () => {},
  }),
  asking: ({ tap }) => tap.hold('claude-2', /task show/),
};

export function crashMatrix(verdict: 'passed' | 'failed', seed: number): void {
  const stage = useStage();
  let project: string;
  let undisturbed: unknown;

  async function play(point, parts, staysDown = async () => {}) {
    const [tap, journal] = [await new ModelTap().start(stage), stage.journal()];
    try {
      if (verdict === 'failed') wakeWronglyAt(tap, project, 2);
      const gate = POINTS[point]({ stage, tap, project });
      const owners = new Crashing(stage, ['owners', project, '--grace', String(GRACE)], { ...tap.env, ...journal.env });
      const id = await owners.id;
      await gate.reached(id);
      await until('both sessions', () => tap.starts().length === 2);
      await owners.crash(parts, async () => {
        expect(tap.starts().map(({ pid }) => isRunning(pid))).toEqual([true, true]);
        gate.open();
        await staysDown(id);
      });
      const record = await owners.result();

      const pids = ['claude-1.1', 'claude-2.1'].map((job) => stage.job(id, job).child);
      expect(
        tap
          .starts()
          .map(({ pid }) => pid)
          .sort(),
      ).toEqual(pids.sort());
      // Claude Code announces each prompt that it takes from its stdin.
      const prompts = record.sessions.map(
        ({ log }) => readLines(log).filter((line) => JSON.parse(line).event.state === 'queued').length,
      );
      expect([prompts, journal.count('task-validation'), journal.count('task', 'show')]).toEqual([[3, 3], 2, 3]);
      expect([processesOf(id), isLockFree(project)]).toEqual([[], true]);
      return verdictOf(record);
    } finally {
      tap.close();
    }
  }

  beforeAll(async () => {
    const prepared = await prepareForOwners(stage);
    project = prepared.project;
    const { command, open } = stage.gate('unowned-launch');
    open();
    beforeValidation(prepared.worktree, command);
    undisturbed = await play('asking', []);
    const problems =
      verdict === 'passed'
        ? []
        : [expect.stringMatching(/^owned-by-claude: claude-2 was woken by a run it does not own/)];
    expect(undisturbed).toMatchObject({ status: verdict, problems, voided: [] });
  });

  const cells = Object.keys(POINTS).flatMap((point) =>
    Object.entries(VICTIMS).map(([who, parts]) => [point, who, parts]),
  );
  const [sample] = fc.sample(fc.shuffledSubarray(cells, { minLength: SAMPLE, maxLength: SAMPLE }), {
    seed,
    numRuns: 1,
  });

  chaosEach(cells, { sample })(`at "%s", killing %s leaves the case ${verdict}`, async (point, _who, parts) => {
    expect(await play(point, parts)).toEqual(undisturbed);
  });

  test(`with all down from before the run's end until after the window, the case has ${verdict} all the same`, async () => {
    const untilAfterWindow = async (id) => {
      await until("the owner's wake", () =>
        readLines(`${factsOf(stage, id).directory}/claude-1.jsonl`).some((line) => JSON.parse(line).event.origin),
      );
      await sleep(GRACE * 1000 + 500);
    };
    expect(await play('lock released', VICTIMS['all of them with the supervisor'], untilAfterWindow)).toEqual(
      undisturbed,
    );
  });
}
