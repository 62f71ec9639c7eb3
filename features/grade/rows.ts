// The rows of a dataset's file: a JSON object, a JSON list, JSON Lines or Parquet, told apart by their content.

import { createReadStream, statSync } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import type { Compressors } from 'hyparquet';
import { isObject, type JsonObject, parseObject } from '../../domain/common/json.js';
import { LineSplitter } from '../../system/files/lines.js';
import { decodeText } from '../../system/files/text.js';
import { parseUserJson } from '../../system/files/user-files.js';

/** Given a row that may have no more than its `instance_id` and `repo`. */
type Wanted = (row: JsonObject, index: number) => boolean;

/** For a file that can only be read whole. */
const MAX_MB = 256;
const COLUMNS = [
  'instance_id',
  'repo',
  'base_commit',
  'patch',
  'test_patch',
  'problem_statement',
  'FAIL_TO_PASS',
  'PASS_TO_PASS',
  'fail_to_pass',
  'pass_to_pass',
  'version',
  'created_at',
  'environment_setup_commit',
];

async function* linesOf(file: string): AsyncGenerator<string> {
  const lines = new LineSplitter();
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>)
    for (const { text } of lines.push(chunk)) yield text;
  yield lines.flush();
}

async function* jsonRows(file: string, head: string): AsyncGenerator<unknown> {
  let [number, rows] = [0, 0];
  for await (const line of head.trimStart().startsWith('[') ? [] : linesOf(file)) {
    number += 1;
    if (line === '') continue;
    const row = parseObject(line);
    if (row === null && rows === 0) break;
    if (row === null) throw new Error(`its line ${number} is no JSON object`);
    rows += 1;
    yield row;
  }
  if (rows > 0) return;
  if (statSync(file).size > MAX_MB * 1e6) throw new Error(`it is larger than ${MAX_MB} MB. Save it as JSON Lines`);
  yield* [await parseUserJson(decodeText(await readFile(file), { strict: true }))].flat();
}

async function compressors(): Promise<Compressors> {
  // Node's zlib has Zstandard only from 22.15.
  const { decompress } = await import('fzstd');
  return {
    GZIP: (bytes) => new Uint8Array(gunzipSync(bytes)),
    BROTLI: (bytes) => new Uint8Array(brotliDecompressSync(bytes)),
    ZSTD: (bytes) => decompress(bytes),
  };
}

/** Only the row groups with a wanted row are decoded in full. */
async function* parquetRows(path: string, isWanted: Wanted): AsyncGenerator<unknown> {
  const { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects, parquetSchema } = await import('hyparquet');
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file);
  const present = parquetSchema(metadata).children.map(({ element }) => element.name);
  if (!present.includes('instance_id')) throw new Error('it has no column `instance_id`');
  const source = { file, metadata, compressors: await compressors() };
  const read = (names: string[], rowStart: number, rowEnd: number): Promise<JsonObject[]> =>
    parquetReadObjects({ ...source, columns: names.filter((name) => present.includes(name)), rowStart, rowEnd });
  let start = 0;
  for (const group of metadata.row_groups) {
    const end = start + Number(group.num_rows);
    const brief = await read(['instance_id', 'repo'], start, end);
    const wanted = brief.map((row, index) => isWanted(row, start + index));
    const [from, to] = [Math.max(0, wanted.indexOf(true)), wanted.lastIndexOf(true) + 1];
    const whole = to === 0 ? [] : await read(COLUMNS, start + from, start + to);
    yield* [...brief.slice(0, from), ...whole, ...brief.slice(to)];
    start = end;
  }
}

async function entriesOf(file: string, isWanted: Wanted): Promise<AsyncGenerator<unknown>> {
  if (!statSync(file).isFile()) throw new Error('it is no plain file');
  const handle = await open(file);
  const { buffer, bytesRead } = await handle.read().finally(() => handle.close());
  const head = buffer.toString('utf8', 0, bytesRead);
  if (head.startsWith('PAR1')) return parquetRows(file, isWanted);
  if (head.includes('\0')) throw new Error('it is neither Parquet nor UTF-8 text');
  return jsonRows(file, head);
}

/** Every row, in the file's order. Only the wanted ones are sure to be whole. */
export async function* rowsOf(file: string, isWanted: Wanted): AsyncGenerator<JsonObject> {
  let count = 0;
  for await (const row of await entriesOf(file, isWanted)) {
    count += 1;
    if (!isObject(row)) throw new Error(`its entry ${count} is no JSON object`);
    yield row;
  }
  if (count === 0) throw new Error('it holds no instance');
}
