import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { program } from '../../../cli/program.js';
import { schemaFiles } from '../../../domain/results/files.js';
import { RESULTS } from '../../../domain/results/index.js';

const FOLDER = fileURLToPath(new URL('../../../schemas/', import.meta.url));
const files = schemaFiles();

test('schemas/ holds the files that `npm run schemas` writes, and no others', () => {
  const found = readdirSync(FOLDER, { recursive: true }).filter((path) => path !== 'results');
  expect(found.sort()).toEqual(Object.keys(files).sort());
});

test.each(Object.keys(files))('%s is as `npm run schemas` writes it', (path) => {
  expect(JSON.parse(readFileSync(FOLDER + path, 'utf8'))).toEqual(files[path]);
});

test('every command has a schema, and every schema a command', () => {
  const leavesOf = ({ commands }, names) =>
    commands.length === 0 ? names.join(' ') : commands.flatMap((one) => leavesOf(one, [...names, one.name()]));
  // `replay` is a command, and has one below it too.
  expect(Object.keys(RESULTS).sort()).toEqual([...leavesOf(program, []), 'replay'].sort());
});

test('no schema of a result forbids further fields', () => {
  const closed = Object.keys(files).filter((path) =>
    JSON.stringify(files[path]).includes('"additionalProperties":false'),
  );
  expect(closed).toEqual(['campaign.schema.json']);
});
