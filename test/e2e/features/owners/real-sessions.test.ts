/** @slow */
import { readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
import { chaosEach } from '../../../support/chaos.js';
import {
  isLockFree,
  lockFileOf,
  ModelTap,
  prepareForOwners,
  verdictOf,
  wakeWronglyAt,
} from '../../../support/owners.js';
import { processesOf } from '../../../support/processes.js';
import { readJson, readLines } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();
let project: string;

beforeAll(async () => {
  ({ project } = await prepareForOwners(stage));
});

const eventsOf = (log) => readLines(log).map((line) => JSON.parse(line));

chaosEach([5, 2])('passes with %i real sessions, the owner being woken by its own task_notification', async (count) => {
  const { json, stderr } = await stage.cli(['owners', project, '--claude', String(count), '--grace', '1']);
  const names = Array.from({ length: count }, (_, index) => `claude-${index + 1}`);
  const still = (session) => ({ session, owner: false, woken: false, turns: 0, notifications: [] });
  const saw = (session) => ({ session, how: 'concorde task show t1', ok: true });
  expect(json).toMatchObject({ project, task: 't1', status: 'passed', problems: [], void: [], stray_wakes: [] });
  expect(json.directory).toMatch(/\/\.concorde\/runs\/e2e\/owners\/\d{8}T\d{6}Z$/);
  expect(json.sessions).toEqual(
    names.map((name) => ({
      name,
      session_id: expect.any(String),
      log: `${json.directory}/${name}.jsonl`,
      stderr: `${json.directory}/${name}.err`,
      exit: 0,
    })),
  );
  const owner = { session: 'claude-1', owner: true, woken: true, turns: 1, notifications: ['task_notification'] };
  expect(json.phases).toMatchObject([
    { phase: 'unowned', owner: null, status: 'ok', verdicts: names.map(still), seen: names.map(saw), problems: [] },
    {
      phase: 'owned-by-claude',
      owner: 'claude-1',
      status: 'ok',
      verdicts: [owner, ...names.slice(1).map(still)],
      seen: names.slice(1).map(saw),
    },
  ]);
  expect(readJson(`${json.directory}/owners.json`)).toEqual(json);
  expect(readJson(`${json.directory}/unowned-run.log`).run_id).toBe(json.phases[0].run);
  const notified = eventsOf(json.sessions[0].log).find(({ event }) => event.subtype === 'task_notification');
  expect(notified).toMatchObject({ at: expect.closeTo(Date.now() / 1000, -3), event: { status: 'completed' } });

  expect([isLockFree(project), readFileSync(lockFileOf(project), 'utf8'), processesOf(json.execution)]).toEqual([
    true,
    '',
    [],
  ]);
  expect(stderr).toMatch(
    /claude-1 woken.* \(the owner\) · claude-2 idle .*· lock released · run r-\S+ ended ok · window open/,
  );
  expect(stderr).toMatch(
    /^owned-by-claude: passed.*\n {2}lock +=+·+\n {2}run .*#.* ok\n {2}window +·+~+\n {2}claude-1 .*T.*!.* owner, woken$/m,
  );
});

test('fails when another real session is woken, and --judge finds the same in the moved record with nothing running', async () => {
  const tap = await new ModelTap().start(stage);
  wakeWronglyAt(tap, project, 1);
  const record = await stage.ok(['owners', project, '--grace', '2'], tap.env).finally(() => tap.close());
  expect(record).toMatchObject({
    status: 'failed',
    problems: ['unowned: claude-2 was woken by a run it does not own (1 turn(s), 1 notification(s))'],
  });

  await stage.ok(['runtime', 'stop']);
  expect(await stage.ok(['owners', '--judge', record.directory])).toEqual(record);
  const moved = stage.fresh();
  renameSync(record.directory, moved);
  const before = readdirSync(moved);
  const judged = await stage.cli(['owners', '--judge', moved]);
  expect(verdictOf(judged.json)).toEqual(verdictOf(record));
  expect(judged.stderr).toContain('unowned: FAILED');
  expect([readdirSync(moved), (await stage.runtime()).worker]).toEqual([before, null]);

  for (const file of [`${moved}/claude-2.jsonl`, `${moved}/facts.json`]) {
    rmSync(file);
    expect(await stage.error(['owners', '--judge', moved])).toMatchObject({ code: 'record_invalid', file });
  }
});

test('finds the run in an output that Claude Code cut, and takes no slow foreground command for a wake', async () => {
  const tap = await new ModelTap().start(stage);
  const show = '.concorde/bin/concorde task show t1';
  tap.rewrite = (session, body) =>
    session === 'claude-2'
      ? body.replaceAll(`foreground:\\n${show}`, `foreground:\\nsleep 3.5; seq 20000; ${show}`)
      : body;
  const record = await stage.ok(['owners', project, '--grace', '0'], tap.env).finally(() => tap.close());
  expect(record).toMatchObject({ status: 'passed', stray_wakes: [] });
  const log = readFileSync(record.sessions[1].log, 'utf8');
  expect([log.includes('<persisted-output>'), log.includes('"task_notification"')]).toEqual([true, true]);
  expect(readdirSync(record.directory)).toContain('claude-2-unowned-output-1.txt');
});
