import { execFileSync } from 'node:child_process';
import { mkdtempSync, readlinkSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CLI } from './stage.js';

/** Has the product find or install the Temporal CLI once, with the developer's network settings, for all tests. */
export default function findTemporal() {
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
