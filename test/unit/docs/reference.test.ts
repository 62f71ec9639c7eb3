import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const page = readFileSync(join(ROOT, 'docs/reference.md'), 'utf8');

test('docs/reference.md is as `npm run reference` writes it', () => {
  const folder = mkdtempSync(join(tmpdir(), 'concorde-e2e-test-'));
  try {
    execFileSync(process.execPath, [join(ROOT, 'scripts/reference.js'), join(folder, 'reference.md')]);
    expect(page).toBe(readFileSync(join(folder, 'reference.md'), 'utf8'));
  } finally {
    rmSync(folder, { recursive: true });
  }
});
