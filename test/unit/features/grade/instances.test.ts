import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { oldPathsOf } from '../../../../domain/case/patch.js';
import { readInstance } from '../../../../features/grade/instances.js';
import { write } from '../../../support/stage.js';

const folder = mkdtempSync(join(tmpdir(), 'concorde-e2e-test-'));
afterAll(() => rmSync(folder, { recursive: true }));
let count = 0;
const saved = (content) => write(join(folder, `file-${++count}`), content);

const row = (id) => ({
  instance_id: id,
  base_commit: 'abc123',
  test_patch: '+dos \r\n+é\u2028\n',
  FAIL_TO_PASS: '["t.py::test_a[x y]"]',
  PASS_TO_PASS: '[]',
});
const rows = ['a', 'b', 'c'].map(row);
const lines = rows.map((one) => JSON.stringify(one));
const asWindows = (text) => `\ufeff\n${text}\n\n`.replaceAll('\n', '\r\n');
const parquet = (from) =>
  new Uint8Array(
    parquetWriteBuffer({
      columnData: Object.keys(from[0]).map((name) => ({ name, data: from.map((one) => one[name]) })),
      rowGroupSize: 2,
    }),
  );

test.each([
  ['an object', JSON.stringify(row('c'), null, 2), undefined],
  ['an object with a BOM and CRLF', asWindows(JSON.stringify(row('c'), null, 2)), 'c'],
  [
    'an object with real lists',
    { ...row('c'), FAIL_TO_PASS: ['t.py::test_a[x y]'], PASS_TO_PASS: undefined },
    undefined,
  ],
  ['a list', rows, 'c'],
  ['a list of one, with a BOM and CRLF', asWindows(JSON.stringify([row('c')], null, 1)), undefined],
  ['JSON Lines', lines.join('\n'), 'c'],
  ['JSON Lines with a BOM, CRLF and blank lines', asWindows(lines.join('\n\n')), 'c'],
  ['Parquet', parquet(rows), 'c'],
  ['Parquet with one row of real lists', parquet([{ ...row('c'), FAIL_TO_PASS: ['t.py::test_a[x y]'] }]), undefined],
])('%s gives the same instance', async (_form, content, id) => {
  expect(await readInstance(saved(content), id)).toEqual({
    id: 'c',
    repository: null,
    baseCommit: 'abc123',
    testPatch: '+dos \r\n+é\u2028\n',
    failToPass: ['t.py::test_a[x y]'],
    passToPass: [],
    patch: null,
    statement: null,
  });
});

test.each([
  [rows, undefined, /several instances, such as "a", "b", "c". Choose one with --id/],
  [parquet(rows), 'd', /no instance "d", only "a", "b", "c"/],
  [parquet(rows).slice(0, 100), 'a', /parquet/i],
  [`${lines[0]}\n\n{"cut`, 'c', /line 3 is no JSON object/],
  ['{\n"a": 1,\n}', undefined, /line 3/],
  ['', undefined, /not JSON/],
  [[], undefined, /holds no instance/],
  [Buffer.from(lines[0], 'utf16le'), undefined, /neither Parquet nor UTF-8/],
  [{ ...row('a'), FAIL_TO_PASS: '[]' }, undefined, /case a .*`FAIL_TO_PASS` is missing or empty/],
  [{ ...row('a'), PASS_TO_PASS: "['t']" }, undefined, /`PASS_TO_PASS` is neither a list/],
  [{ ...row('a'), test_patch: ' ' }, undefined, /`test_patch` is missing/],
  [{ ...row('a'), base_commit: '--all' }, undefined, /`base_commit` is no commit's name/],
])('a wrong file is refused with its cause (%#)', async (content, id, detail) => {
  const file = saved(content);
  await expect(readInstance(file, id)).rejects.toMatchObject({
    body: { code: 'invalid_case', file, detail: expect.stringMatching(detail) },
  });
});

test("a patch's old paths are unquoted, and read from headers alone", () => {
  const patch =
    'diff --git x\ncopy from "\\303\\251\\t\\"x"\n--- a/a b\t\n@@\n--- a/line\ndiff --git y\n--- /dev/null\n';
  expect(oldPathsOf(patch)).toEqual(['é\t"x', 'a b']);
});
