import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { markTrusted } from '../../../../adapters/claude/trust.js';
import { withLockFolder } from '../../../../system/files/lock-folder.js';
import { useScratch } from '../../../support/report-scratch.js';
import { readJson, write } from '../../../support/stage.js';

const { fresh } = useScratch();
const WHOLE = JSON.stringify({ userID: 'u', projects: { '/old': { allowedTools: [] } } });

test.each([0, 20])('a file of which %i bytes are written is read again, and nothing of it is lost', async (bytes) => {
  const file = write(fresh(), WHOLE.slice(0, bytes));
  // Loads the locking library, so that the first read comes at once.
  await withLockFolder(file, 15_000, () => {});
  await Promise.all([markTrusted(file, ['/new'], () => {}), sleep(200).then(() => write(file, WHOLE))]);
  expect(readJson(file)).toEqual({
    userID: 'u',
    projects: { '/old': { allowedTools: [] }, '/new': { hasTrustDialogAccepted: true } },
  });
  expect(readFileSync(`${file}.concorde-e2e.bak`, 'utf8')).toBe(WHOLE);
});

test('a file that stays half written is refused, and left as it is and unlocked', async () => {
  const file = write(fresh(), '{"projects": ');
  await expect(markTrusted(file, ['/new'], () => {})).rejects.toMatchObject({ body: { code: 'config_unreadable' } });
  expect(readFileSync(file, 'utf8')).toBe('{"projects": ');
  expect(existsSync(`${file}.lock`)).toBe(false);
});
