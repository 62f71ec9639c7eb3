// Keepers alone, with no worker and no server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { Execution } from '../../../engine/executions/execution.js';
import { makeHome } from '../../../engine/executions/home.js';
import { postMessage } from '../../../engine/jobs/inbox.js';
import { jobOf, pollJob } from '../../../engine/jobs/start.js';
import { cancelJobs } from '../../../engine/jobs/stop.js';
import { isAlive, self } from '../../../system/processes/proc.js';
import { isRunning, killNow, until } from '../../support/processes.js';
import { ROOT, readLines, write } from '../../support/stage.js';

const home = mkdtempSync(join(tmpdir(), 'concorde-e2e-test-'));
makeHome(home);
afterAll(() => rmSync(home, { recursive: true }));

function shellJob(script, plan = {}) {
  const request = { command: 'trust', config: '', directories: [] };
  const execution = Execution.create(home, { service: 'embedded', lease: null, request }, { PATH: process.env.PATH });
  const job = jobOf(execution, 'step');
  const look = () =>
    pollJob(
      execution,
      job,
      () => ({ argv: ['sh', '-c', script], cwd: execution.folder, deadlineSeconds: 60, ...plan }),
      () => {},
    );
  const lines = () => readLines(job.file('stdout'));
  return {
    execution,
    job,
    look,
    lines,
    end: () => until("the job's end", look),
    printed: (count) => until('its output', () => lines().length >= count && lines()),
  };
}

test('of ten racing starts, and of a keeper that comes after the end, one runs the child', async () => {
  const { execution, job, look, end } = shellJob('echo started >>starts; exit 7');
  await Promise.all(Array.from({ length: 10 }, look));
  expect(await end()).toMatchObject({ state: 'exited', exit: { status: 7, stopped: null } });
  await once(spawn(process.execPath, [join(ROOT, 'dist/keeper.cjs'), job.folder, execution.environmentFile]), 'exit');
  expect(readLines(execution.file('starts'))).toEqual(['started']);
});

test('output is kept byte for byte, with the time at which each piece arrived', async () => {
  const { execution, job, look, end, printed } = shellJob(
    "printf 'a\\377\\n'; until [ -e go ]; do sleep 0.02; done; head -c 3000000 /dev/zero",
  );
  await look();
  await printed(1);
  await until('the first time', () => job.arrivals().length === 1);
  const between = Date.now();
  write(execution.file('go'), '');
  await end();
  expect(
    readFileSync(job.file('stdout')).equals(Buffer.concat([Buffer.from([0x61, 0xff, 0x0a]), Buffer.alloc(3e6)])),
  ).toBe(true);
  const [first, ...rest] = job.arrivals();
  expect([first.end, rest.at(-1).end]).toEqual([3, 3_000_003]);
  expect(first.at <= between && rest.every(({ at }) => at >= between)).toBe(true);
});

test('the deadline is kept with nobody looking, for all that the child started except what the job spares', async () => {
  const script = 'sleep 100 3>runner.lock & echo $!; (setsid sleep 100 & echo $!); env -i sleep 100 & echo $!; wait';
  const { execution, job, look, lines } = shellJob(script, { deadlineSeconds: 1, spare: 'runner\\.lock$' });
  await look();
  await until("the keeper's end", () => job.state().state === 'exited');
  expect(job.state().exit).toMatchObject({ status: -15, stopped: 'deadline' });
  expect(lines().map(isRunning)).toEqual([true, false, false]);
  await cancelJobs([job], execution.id);
  expect(lines().some(isRunning)).toBe(false);
});

test('a job is lost once its keeper is gone, and by then its child is gone too', async () => {
  const { job, look, printed } = shellJob('echo $$; exec sleep 100');
  await look();
  const [child] = await printed(1);
  await killNow(job.keeper().pid);
  expect(await until('the loss', look)).toEqual({ state: 'lost' });
  expect(isRunning(child)).toBe(false);
});

test('inbox messages are delivered in order and once, with stdin open until the empty one', async () => {
  const { job, look, end, printed, lines } = shellJob('cat', { stdin: 'inbox' });
  await look();
  postMessage(job, 2, 'two\n');
  postMessage(job, 1, 'one\n');
  postMessage(job, 1, 'one again\n');
  await printed(2);
  expect(job.state().state).toBe('running');
  postMessage(job, 3, '');
  expect((await end()).exit.status).toBe(0);
  expect(lines()).toEqual(['one', 'two']);
});

test("a program that cannot be started ends its job with the system's refusal", async () => {
  const { end } = shellJob('', { argv: ['no-such-program'] });
  expect((await end()).exit).toMatchObject({ status: null, refusal: expect.stringContaining('ENOENT') });
});

test('a pid that is in use again, in this boot or another, is not the same process', () => {
  const me = self();
  expect([me, { ...me, start: me.start - 1 }, { ...me, boot: 'another' }].map(isAlive)).toEqual([true, false, false]);
});
