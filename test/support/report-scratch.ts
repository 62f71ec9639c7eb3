import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from '@jest/globals';
import { redactorFor } from '../../domain/common/secrets.js';
import { writeReport } from '../../features/report/write.js';
import { writeLog } from './report-inputs.js';

/** Unit tests have no build. */
export const NO_ASSETS = { style: '', script: '' };

/** A folder for one file's tests, and ways to write into it. With `assets` null, a page has those of the build. */
export function useScratch(assets = NO_ASSETS) {
  const folder = mkdtempSync(join(tmpdir(), 'concorde-e2e-test-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  let made = 0;
  const fresh = () => join(folder, String(++made));
  const read = (file) => readFileSync(file, 'utf8');

  async function render(input, redact = redactorFor()) {
    const out = fresh();
    const targets = Object.fromEntries(['junit', 'markdown', 'atif'].map((name) => [name, join(out, name, name)]));
    const page = join(out, 'report.html');
    await writeReport(input, { ...targets, html: page }, redact, assets ?? undefined);
    const names = readdirSync(targets.atif).sort();
    const atif = names.map((name) => JSON.parse(read(join(targets.atif, name))));
    return { page, html: read(page), junit: read(targets.junit), markdown: read(targets.markdown), atif, names };
  }
  return { fresh, render, log: (events) => writeLog(fresh(), events) };
}
