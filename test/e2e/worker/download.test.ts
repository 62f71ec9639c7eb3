/** @slow */
// The real SDK downloads from a mock on loopback.
import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { downloadTemporal } from '../../../worker/download.js';
import { temporalProgram } from '../../../worker/temporal-program.js';
import { archiveOf, downloadSite } from '../../support/download-site.js';
import { procFile, until } from '../../support/processes.js';
import { useScratch } from '../../support/report-scratch.js';
import { startCli } from '../../support/stage.js';

const { fresh } = useScratch();
let site: Awaited<ReturnType<typeof downloadSite>>;
afterEach(() => site.close());

/** A machine with no `temporal`, no micromamba and an empty cache. */
async function newMachine(serve) {
  site = await downloadSite(fresh(), serve);
  const home = fresh();
  mkdirSync(home);
  return {
    home,
    env: { ...site.env, HOME: home, PATH: home },
    cache: join(home, '.cache/concorde-e2e/temporal-cli-1.7.0'),
  };
}

const NEVER_SERVES = '#!/bin/sh\n[ "$1" = --version ] || exec /bin/sleep 60\n';
const LARGE = `${NEVER_SERVES}exit\n${randomBytes(1e6).toString('hex')}`;
const firstHalf = (bytes) => bytes.subarray(0, bytes.length / 2);
const processesIn = (folder) =>
  readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && procFile(pid, 'cmdline').includes(folder));

test('a download is kept though no server starts, and two commands at once share it', async () => {
  const { env, cache } = await newMachine((response) => response.end(archiveOf(fresh(), NEVER_SERVES)));
  const said = [];
  const programs = await Promise.all([1, 2].map(() => temporalProgram(env, (line) => said.push(line))));
  expect(programs).toEqual([1, 2].map(() => join(cache, 'temporal')));
  expect(readFileSync(programs[0], 'utf8')).toBe(NEVER_SERVES);
  expect(readdirSync(cache).sort()).toEqual(['installed', 'temporal']);
  expect(site.paths).toEqual(['/cli/v1.7.0', '/cli.tar.gz']);
  expect(said).toContainEqual(expect.stringMatching(/^Waiting for another command/));
});

test('it tells how much has arrived', async () => {
  const archive = archiveOf(fresh(), LARGE);
  const said = [];
  const { home, env } = await newMachine(async (response) => {
    response.write(firstHalf(archive));
    await until('progress', () => said.some((line) => /: (0\.[1-9]|1\.\d) MB/.test(line)));
    response.end(archive.subarray(firstHalf(archive).length));
  });
  const program = await downloadTemporal(home, 'v1.7.0', env, (line) => said.push(line), { progressSeconds: 0.05 });
  expect(readFileSync(program, 'utf8') === LARGE).toBe(true);
  expect(said[0]).toBe('Downloading the Temporal CLI: 0.0 MB unpacked');
});

test.each([
  [{ stallSeconds: 2 }, 'the download failed: nothing arrived for 2 seconds'],
  [{ timeoutSeconds: 2 }, 'the download was not done after 2 seconds'],
])('with %j, a download that hangs is ended', async (times, why) => {
  const { home, env } = await newMachine((response) => response.write(firstHalf(archiveOf(fresh(), LARGE))));
  await expect(downloadTemporal(home, 'v1.7.0', env, () => {}, times)).rejects.toThrow(why);
  expect(processesIn(home)).toEqual([]);
});

test.each([
  ['a refusal', (response) => response.writeHead(404).end(), /404 Not Found/],
  ['a login page', (response) => response.end('<html>Please log in.</html>'), /invalid gzip header/],
  ['half an archive', (response) => response.end(firstHalf(archiveOf(fresh(), LARGE))), /the download failed: \w/],
  ['a broken program', (response) => response.end(archiveOf(fresh(), '#!/bin/sh\nexit 9')), /--version.* status 9/],
])('%s is an error that says what to do, and the next command downloads again', async (_, serveBadly, why) => {
  let serve = serveBadly;
  const { env, cache } = await newMachine((response) => serve(response));
  const { body } = await temporalProgram(env, () => {}).catch((error) => error);
  expect(body).toEqual({ code: 'temporal_missing', detail: expect.stringMatching(why) });
  expect(body.detail).toContain('CONCORDE_E2E_TEMPORAL');
  expect(readdirSync(cache)).toEqual([]);
  serve = (response) => response.end(archiveOf(fresh(), NEVER_SERVES));
  expect(await temporalProgram(env, () => {})).toBe(join(cache, 'temporal'));
});

test.each(['SIGINT', 'SIGTERM'])('%s ends the command and its download', async (signal) => {
  const { home, env } = await newMachine(() => {});
  const command = startCli(['runtime', 'start'], { env });
  await until('the download', () => site.paths.includes('/cli.tar.gz'));
  expect(processesIn(home)).toHaveLength(1);
  command.child.kill(signal);
  await command.done;
  await until('the download to end', () => processesIn(home).length === 0);
});

test('a first command with a slow site and a slow, talkative server prints only its JSON on stdout', async () => {
  const slow = `#!/bin/sh
echo 'A banner'
case "$*" in *--help* | --version) ;; *) /bin/sleep 6 ;; esac
exec '${process.env.CONCORDE_E2E_TEMPORAL}' "$@"
`;
  const { env } = await newMachine(async (response) => {
    await until('progress', () => command.output.stderr.includes('Downloading the Temporal CLI'));
    response.end(archiveOf(fresh(), slow));
  });
  const command = startCli(['runtime', 'start'], { env });
  const { stdout, stderr } = await command.done;
  await startCli(['runtime', 'stop'], { env }).done;
  expect(JSON.parse(stdout)).toMatchObject({
    server: { pid: expect.any(Number) },
    worker: { pid: expect.any(Number) },
  });
  expect(stderr).not.toContain('A banner');
});
