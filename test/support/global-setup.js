import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readlinkSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CLI } from './stage.js';

/** Has the product find or install the Temporal CLI once, with the developer's network settings, for all tests. */
function findTemporal() {
  const home = mkdtempSync(join(tmpdir(), 'concorde-e2e-test-'));
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('TEMPORAL_'));
  const env = { ...Object.fromEntries(inherited), CONCORDE_E2E_HOME: home };
  const runtime = (action) => execFileSync(process.execPath, [CLI, 'runtime', action], { env, encoding: 'utf8' });
  try {
    process.env.CONCORDE_E2E_TEMPORAL = readlinkSync(`/proc/${JSON.parse(runtime('start')).server.pid}/exe`);
  } catch (error) {
    throw new Error(`The embedded runtime does not start: ${error.stdout ?? error}`);
  } finally {
    runtime('stop');
    rmSync(home, { recursive: true });
  }
}

/** A rehearsal installs pi and its Node when it first comes up. */
function installPi() {
  const directory = mkdtempSync(join(tmpdir(), 'concorde-e2e-test-'));
  const rehearsal = (action) =>
    execFileSync(process.execPath, [CLI, 'rehearsal', action, directory], { stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    rehearsal('up');
    rehearsal('down');
    if (!existsSync(join(directory, 'bin/pi'))) throw new Error('The tests need pi: install Node 22.19 or micromamba.');
  } finally {
    rmSync(directory, { recursive: true });
  }
}

export default function setUp() {
  findTemporal();
  installPi();
}
