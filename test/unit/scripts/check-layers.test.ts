import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { ROOT, write } from '../../support/stage.js';

const folder = mkdtempSync(join(tmpdir(), 'concorde-e2e-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

const SOUND = {
  'features/run/drive.ts': "import { start } from '../../engine/jobs/start.js';",
  'engine/jobs/start.ts': "import { rmSync } from 'node:fs';\nimport type { Job } from '../../domain/job.js';",
  'domain/job.ts': "import * as z from 'zod';",
};

function check(files) {
  const root = mkdtempSync(join(folder, 'root-'));
  for (const [name, source] of Object.entries({ ...SOUND, ...files })) write(join(root, name), `${source}\n`);
  const { status, stderr } = spawnSync(process.execPath, [join(ROOT, 'scripts/check-layers.js'), root], {
    encoding: 'utf8',
  });
  return { status, stderr };
}

test('imports that point down pass', () => {
  expect(check({})).toEqual({ status: 0, stderr: '' });
});

test.each([
  ['an import', "import { drive } from '../features/run/drive.js';"],
  ['a type import over several lines', "import type {\n  Drive,\n} from '../features/run/drive.js';"],
  ['an export', "export { drive } from '../features/run/drive.js';"],
  ['a dynamic import', "await import('../features/run/drive.js');"],
])('%s that points up fails', (_what, source) => {
  expect(check({ 'system/up.ts': source })).toEqual({
    status: 1,
    stderr: 'system/up.ts imports ../features/run/drive.js: system may not import it.\n',
  });
});

test('an impure import in the domain fails', () => {
  expect(check({ 'domain/read.ts': "import { readFileSync } from 'node:fs';" })).toEqual({
    status: 1,
    stderr: 'domain/read.ts imports node:fs: domain is pure, and may not import it.\n',
  });
});

test('a cycle of folders within a layer fails, although no files form one', () => {
  const { status, stderr } = check({
    'features/a/one.ts': "import { two } from '../b/two.js';",
    'features/b/three.ts': "import type { Four } from '../a/four.js';",
  });
  expect(status).toBe(1);
  expect(stderr).toMatch(/^Folders import each other in a circle: .*\n$/);
  for (const step of ['a/one.ts imports ../b/two.js', 'b/three.ts imports ../a/four.js'])
    expect(stderr).toContain(step);
});
