import {
  appendFileSync,
  chmodSync,
  mkdtempSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { linkedCopy } from '../../../system/files/linked-copy.js';
import { write } from '../../support/stage.js';

const root = mkdtempSync(join(tmpdir(), 'concorde-e2e-test-'));
afterAll(() => rmSync(root, { recursive: true }));

test('copies share their files, and a write through one reaches neither the original nor a later copy', () => {
  const fileIn = (name) => join(root, name, 'lib/six.py');
  const copy = (name) =>
    linkedCopy(join(root, 'original'), join(root, name), { folder: join(root, 'pool'), isReadOnly: true });
  write(fileIn('original'), 'old', 0o644);
  symlinkSync('lib', join(root, 'original/lib64'));
  for (const name of ['first', 'second']) copy(name);
  expect(statSync(fileIn('first'))).toMatchObject({ ino: statSync(fileIn('second')).ino, mode: 0o100444 });
  expect(readlinkSync(join(root, 'first/lib64'))).toBe('lib');
  chmodSync(fileIn('first'), 0o644);
  appendFileSync(fileIn('first'), ' and new');
  copy('third');
  expect(['original', 'third'].map((name) => readFileSync(fileIn(name), 'utf8'))).toEqual(['old', 'old']);
});
