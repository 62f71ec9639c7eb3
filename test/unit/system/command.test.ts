import { linkSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { claimRecord, readRecord } from '../../../system/files/json.js';
import { runCommand } from '../../../system/processes/command.js';
import { baseEnvironment } from '../../support/stage.js';

test('a short command that we stop at its limit says so', async () => {
  const options = { cwd: '/', env: baseEnvironment(), timeoutSeconds: 0.1 };
  await expect(runCommand(['sleep', '60'], options)).rejects.toThrow('`sleep 60` in / was stopped after 0.1 seconds.');
});

test('a claim stands when a process of the same pid has left its draft', () => {
  const folder = mkdtempSync(join(tmpdir(), 'concorde-e2e-test-'));
  const file = join(folder, 'slot.json');
  claimRecord(file, 'first');
  linkSync(file, `${file}.${process.pid}.claim`);
  expect([claimRecord(file, 'second'), readRecord(file)]).toEqual([false, 'first']);
  rmSync(folder, { recursive: true });
});
