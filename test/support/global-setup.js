import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import findTemporal from './find-temporal.js';
import { CLI } from './stage.js';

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
