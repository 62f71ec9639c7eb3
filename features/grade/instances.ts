// Picks one instance from a file: a JSON object, a JSON list, JSON Lines or Parquet, told apart by their content.

import { createReadStream, statSync } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import { type Instance, instanceOf } from '../../domain/case/instance.js';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import { isObject, type JsonObject, parseObject } from '../../domain/common/json.js';
import { firstOf } from '../../domain/common/text.js';
import { LineSplitter } from '../../system/files/lines.js';
import { decodeText } from '../../system/files/text.js';
import { parseUserJson } from '../../system/files/user-files.js';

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

/** Only the wanted row's texts are decoded. Of the others there is just the id. */
async function* parquetRows(path: string, id: string | undefined): AsyncGenerator<unknown> {
  const { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects, parquetSchema } = await import('hyparquet');
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file);
  const columns = parquetSchema(metadata)
    .children.map(({ element }) => element.name)
    .filter((name) => COLUMNS.includes(name));
  if (!columns.includes('instance_id')) throw new Error('it has no column `instance_id`');
  for (const [index, row] of (await parquetReadObjects({ file, metadata, columns: ['instance_id'] })).entries()) {
    const isWanted = id === undefined ? index === 0 : row.instance_id === id;
    yield* isWanted ? await parquetReadObjects({ file, metadata, columns, rowStart: index, rowEnd: index + 1 }) : [row];
  }
}

async function rowsOf(file: string, id: string | undefined): Promise<AsyncGenerator<unknown>> {
  if (!statSync(file).isFile()) throw new Error('it is no plain file');
  const handle = await open(file);
  const { buffer, bytesRead } = await handle.read().finally(() => handle.close());
  const head = buffer.toString('utf8', 0, bytesRead);
  if (head.startsWith('PAR1')) return parquetRows(file, id);
  if (head.includes('\0')) throw new Error('it is neither Parquet nor UTF-8 text');
  return jsonRows(file, head);
}

const NAMED_IDS = 5;

async function pickRow(file: string, id: string | undefined): Promise<JsonObject> {
  let first: JsonObject | undefined;
  const ids: string[] = [];
  for await (const row of await rowsOf(file, id)) {
    if (!isObject(row)) throw new Error(`its entry ${ids.length + 1} is no JSON object`);
    if (id !== undefined && row.instance_id === id) return row;
    first ??= row;
    ids.push(typeof row.instance_id === 'string' ? JSON.stringify(row.instance_id) : 'one without an instance_id');
    if (id === undefined && ids.length > NAMED_IDS) break;
  }
  if (first === undefined) throw new Error('it holds no instance');
  if (id !== undefined) throw new Error(`it has no instance "${id}", only ${firstOf(ids, NAMED_IDS)}`);
  if (ids.length > 1) throw new Error(`it holds several instances, such as ${ids.join(', ')}. Choose one with --id`);
  return first;
}

export async function readInstance(file: string, id: string | undefined): Promise<Instance> {
  const row = await pickRow(file, id).catch((error: unknown) => {
    throw new E2eError(
      'invalid_case',
      `The instance file ${file} cannot be used: ${messageOf(error).replace(/\.$/, '')}.`,
      { file },
    );
  });
  return instanceOf(row, file);
}
