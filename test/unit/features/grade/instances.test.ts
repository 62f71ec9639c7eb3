import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { versionAmong } from '../../../../domain/case/instance.js';
import { oldPathsOf } from '../../../../domain/case/patch.js';
import { readDataset, readInstance } from '../../../../features/grade/instances.js';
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
  ['an object with real lists', { ...row('c'), FAIL_TO_PASS: ['t.py::test_a[x y]'], PASS_TO_PASS: [] }, undefined],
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
  [{ ...row('a'), PASS_TO_PASS: "['t' 'u']" }, undefined, /`PASS_TO_PASS` is neither a list/],
  [{ ...row('a'), PASS_TO_PASS: '' }, undefined, /`PASS_TO_PASS` is neither a list/],
  [{ ...row('a'), PASS_TO_PASS: undefined }, undefined, /`PASS_TO_PASS` is missing/],
  [{ ...row('a'), PASS_TO_PASS: null }, undefined, /`PASS_TO_PASS` is missing/],
  [{ ...row('a'), test_patch: ' ' }, undefined, /`test_patch` is missing/],
  [{ ...row('a'), base_commit: '--all' }, undefined, /`base_commit` is no commit's name/],
])('a wrong file is refused with its cause (%#)', async (content, id, detail) => {
  const file = saved(content);
  await expect(readInstance(file, id)).rejects.toMatchObject({
    body: { code: 'invalid_case', file, detail: expect.stringMatching(detail) },
  });
});

/** Written by pyarrow, with SWE-bench Pro's columns, a 32-bit version and a timestamp in nanoseconds. */
const compressed = (codec) => fileURLToPath(new URL(`../../../fixtures/datasets/${codec}.parquet`, import.meta.url));

test.each(['zstd', 'gzip', 'brotli'])('Parquet with %s and lists as Python prints them is read', async (codec) => {
  expect(await readInstance(compressed(codec), 'c')).toMatchObject({
    testPatch: '+line\n'.repeat(50),
    failToPass: ["t.py::test_a[it's]", 't.py::test_b["\\\t\x1b é]'],
    passToPass: [],
    versionNumber: 3.1,
    createdAt: '2021-03-04T05:06:07.000Z',
  });
});

test('a compression that cannot be read is named', async () => {
  await expect(readInstance(compressed('lz4'), 'c')).rejects.toThrow(/compression.*LZ4/);
});

test.each([1, 1e3, 1e6, 1e9])('a date may count from 1970, %d to a second', async (unit) => {
  const { createdAt } = await readInstance(saved({ ...row('a'), created_at: 1614834367 * unit }), 'a');
  expect(createdAt).toBe('2021-03-04T05:06:07.000Z');
});

test('a version that is a number is not guessed', async () => {
  const of = (version) => readInstance(saved({ ...row('a'), version }), 'a');
  const [number, text] = [await of(3.1), await of('3.1')];
  expect(number.version).toBeUndefined();
  expect(versionAmong(number, ['3.9', '3.10'])).toBe('3.10');
  expect(() => versionAmong(number, ['3.1', '3.10'])).toThrow(/may mean 3.1 or 3.10/);
  expect(versionAmong(text, ['3.10', '3.1'])).toBe('3.1');
  expect(versionAmong(text, ['3.10'])).toBeUndefined();
});

const dataset = ['x.y-1', 'x.y-2', 'x.y-10', 'xzy-3', 'z-1', 'z-2'].map((id) => ({ ...row(id), repo: `o/${id[0]}` }));
const idsOf = async (content, selection) =>
  (await readDataset(saved(content), selection)).instances.map(({ id }) => id);

test.each([
  [{ ids: ['z-2', 'x.y-1', 'z-2'] }, ['x.y-1', 'z-2']],
  [{ ids: ['x.y-?'] }, ['x.y-1', 'x.y-2']],
  [{ repos: ['o/z'] }, ['z-1', 'z-2']],
  [{ ids: ['*-1*'], repos: ['*/x'] }, ['x.y-1', 'x.y-10']],
  // By `printf 7:<id> | sha256sum`. A published seed must keep its sample.
  [{ sample: 2, seed: 7 }, ['x.y-1', 'x.y-2']],
])('%j selects %j', async (selection, ids) => {
  expect(await idsOf(parquet(dataset), selection)).toEqual(ids);
});

test('a sample is the same in any order and format, and a larger one contains it', async () => {
  const shuffled = fc.shuffledSubarray(dataset, { minLength: dataset.length });
  const property = fc.asyncProperty(shuffled, fc.nat(), fc.integer({ min: 1, max: 5 }), async (other, seed, sample) => {
    const ids = await idsOf(dataset, { sample, seed });
    expect(ids).toHaveLength(sample);
    expect(await idsOf(parquet(other), { sample, seed })).toEqual(ids);
    expect(await idsOf(other, { sample: sample + 1, seed })).toEqual(expect.arrayContaining(ids));
  });
  await fc.assert(property, { seed: 1, numRuns: 15 });
});

test.each([
  [dataset, { ids: ['z-1', 'q*'] }, /no instance "q\*", only "x.y-1"/],
  [dataset, { repos: ['z'] }, /no repository "z", only "o\/x", "o\/z"/],
  [dataset, { ids: ['z-1'], repos: ['o/x'] }, /none of its instances fits both/],
  [dataset, { repos: ['o/z'], sample: 3 }, /sample of 3 is more than the 2/],
  [[...rows, row('a')], {}, /"a" twice/],
  [[...rows, row(undefined)], {}, /entry 4 has no `instance_id`/],
])('a selection that cannot be made is refused with its cause (%#)', async (content, selection, detail) => {
  await expect(idsOf(content, selection)).rejects.toThrow(detail);
});

test('a row that is no instance is named, and does not hide the others', async () => {
  const file = saved([...rows, { ...row('d'), FAIL_TO_PASS: [] }]);
  expect(await readDataset(file, { ids: ['c', 'd'] })).toMatchObject({
    total: 4,
    instances: [{ id: 'c' }],
    unusable: [{ id: 'd' }],
  });
});

test("a patch's old paths are unquoted, and read from headers alone", () => {
  const patch =
    'diff --git x\ncopy from "\\303\\251\\t\\"x"\n--- a/a b\t\n@@\n--- a/line\ndiff --git y\n--- /dev/null\n';
  expect(oldPathsOf(patch)).toEqual(['é\t"x', 'a b']);
});
