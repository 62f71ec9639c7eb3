import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { readPredictions, requirePredictionsFile, savePrediction } from '../../../../features/case/predictions-file.js';
import { withWarnings } from '../../../../system/warnings.js';

const root = mkdtempSync(join(tmpdir(), 'predictions-'));
afterAll(() => rmSync(root, { recursive: true }));

function fileOf(name, text = null) {
  const file = join(mkdtempSync(join(root, 'f')), name);
  if (text !== null) writeFileSync(file, text);
  return file;
}

const [A, B, C] = ['a', 'b', 'c'].map((id) => ({ instance_id: id, model_name_or_path: 'm', model_patch: `${id}\n` }));
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const lines = (...values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');

test.each([
  ['JSON Lines', lines(A, B)],
  ['a list', json([A, B])],
  ['a list on one line', lines([A, B])],
  ['an object keyed by id', json({ a: A, b: B })],
  ['an object whose keys alone give the ids', lines({ a: { ...A, instance_id: undefined }, b: B })],
])('%s is read, also with a BOM, CRLF and blank lines', (_, text) => {
  for (const variant of [text, `\ufeff\r\n${text.replaceAll('\n', '\r\n\r\n')}`])
    expect(readPredictions(fileOf('x.json', variant))).toEqual([A, B]);
});

test.each([
  ['x.jsonl', 'nothing', null, lines(C)],
  ['x.json', 'nothing', null, json([C])],
  ['x.json', 'an empty file', '', json([C])],
  ['x.json', 'a list', json([A]), json([A, C])],
  ['x.json', 'an empty object', '{}', json({ c: C })],
  ['x.json', 'an object on one line', lines({ a: A }), json({ a: A, c: C })],
  ['x.json', 'one line', lines(A), json([A, C])],
  ['x.json', 'JSON Lines', lines(A, B), json([A, B, C])],
  ['x.json', 'an earlier prediction', json({ c: { ...C, model_patch: null } }), json({ c: C })],
  ['x.jsonl', 'a list', json([A]), lines(A, C)],
  ['x.txt', 'JSON Lines', lines({ ...A, cost: 1 }), lines({ ...A, cost: 1 }, C)],
])('%s that holds %s gets the shape that the harness loads', async (name, _, before, after) => {
  const file = fileOf(name, before);
  requirePredictionsFile(file, ['c'], 'm');
  await savePrediction(file, C);
  expect(readFileSync(file, 'utf8')).toBe(after);
});

test.each([
  [`${lines(A)}{"instance_id": "b`, 'its line 2 is no JSON object'],
  [json([A, B]).slice(0, -9), 'neither JSON nor JSON Lines'],
  [json([A, { model_patch: '' }]), 'its item 2 has no `instance_id`'],
  [json({ name: 'my-package' }), 'its entry "name" is no JSON object'],
  [lines({ ...A, model_patch: ['x'] }), 'the `model_patch` of its line 1 is no text'],
  [Buffer.from(lines(A), 'utf16le'), 'neither JSON nor JSON Lines'],
])('a file that is no predictions file is refused, and left as it is: %#', async (text, why) => {
  const file = fileOf('x.json', text);
  expect(() => readPredictions(file)).toThrow(why);
  expect(() => requirePredictionsFile(file, ['c'], 'm')).toThrow(why);
  await expect(savePrediction(file, C)).rejects.toThrow(why);
  expect(readFileSync(file)).toEqual(Buffer.from(text));
});

test('a name that the harness does not load is warned of', () => {
  expect(() => readPredictions(fileOf('x.json'))).toThrow('no such file');
  const warnings = [];
  withWarnings(
    (warning) => warnings.push(warning),
    () => requirePredictionsFile(fileOf('x.txt'), ['a'], 'm'),
  );
  expect(warnings).toEqual([expect.stringContaining('Rename')]);
});

test("another model's prediction in a keyed file is never lost", async () => {
  const [file, other] = [fileOf('x.json', json({ a: A })), { ...A, model_name_or_path: 'n' }];
  expect(() => requirePredictionsFile(file, ['a'], 'n')).toThrow('has a from the model "m"');
  await savePrediction(file, other);
  expect(readPredictions(file)).toEqual([A, other]);
});

test('predictions that are saved at once are all kept', async () => {
  const file = fileOf('x.json');
  await Promise.all([A, B, C].map((prediction) => savePrediction(file, prediction)));
  expect(readPredictions(file)).toEqual(expect.arrayContaining([A, B, C]));
});
