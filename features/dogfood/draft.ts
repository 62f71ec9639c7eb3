// A new scenario from a checkout's uncommitted diff.

import { isUtf8 } from 'node:buffer';
import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entriesOf, git, gitBytes } from '../../adapters/git/git.js';
import { E2eError } from '../../domain/common/errors.js';
import { isObject, parseObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { editsFor, type Hunk } from '../../domain/dogfood/edits.js';
import { type Edit, leftoverFields, type Scenario, TODO } from '../../domain/dogfood/scenario.js';
import type { ResultOf } from '../../domain/results/index.js';
import { claimRecord } from '../../system/files/json.js';
import { isDirectory, nearestExisting, textAt } from '../../system/files/paths.js';
import { decodeText } from '../../system/files/text.js';
import { scenarioFile } from './scenarios.js';

function inexpressible(file: string, why: string): E2eError {
  return new E2eError('invalid_input', `The change of ${file} cannot be an edit of a scenario: ${why}.`, { file });
}

function hunksOf(diff: string): Hunk[] {
  // Git numbers an empty range by the line before it.
  const range = (line = '', count = '1'): [number, number] => {
    const from = Number(line) - (count === '0' ? 0 : 1);
    return [from, from + Number(count)];
  };
  return Array.from(diff.matchAll(/(?:^|\n)@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g), (header) => {
    const [[from, to], [newFrom, newTo]] = [range(header[1], header[2]), range(header[3], header[4])];
    return { from, to, newFrom, newTo };
  });
}

function textOf(file: string, bytes: Buffer): string {
  if (isUtf8(bytes) && !bytes.includes(0)) return decodeText(bytes);
  throw inexpressible(file, 'it is not UTF-8 text');
}

async function editsOf(file: string, checkout: string, caller: Environment): Promise<Edit[]> {
  // Unlike `git diff`, `diff-index` never refreshes the index, and ignores the user's settings for display.
  const diffArgs = ['--literal-pathspecs', 'diff-index', '-U0', '--ignore-cr-at-eol', '--text', 'HEAD', '--', file];
  const hunks = hunksOf(await git(diffArgs, checkout, caller));
  if (hunks.length === 0) return [];
  const before = await gitBytes(['cat-file', '--filters', `HEAD:${file}`], checkout, caller);
  const after = readFileSync(join(checkout, file));
  const edits = editsFor(textOf(file, before), textOf(file, after), hunks);
  if (edits) return edits.map((edit) => ({ file, ...edit }));
  throw inexpressible(
    file,
    'its new text would contain all of its old one. Add between two lines, or change a line too',
  );
}

function requireFolder(folder: string): void {
  const existing = nearestExisting(folder);
  if (!isDirectory(existing))
    throw new E2eError('invalid_input', `The scenarios need a folder at ${folder}, and ${existing} is none.`);
}

/** Loose, since a scenario that is being written need not be valid yet. */
const holdsScenario = (text: string | null): boolean => isObject(parseObject(text ?? '')?.fault);

export async function draftScenario(
  folder: string,
  name: string,
  checkout: string,
  caller: Environment,
): Promise<ResultOf<'dogfood new'>> {
  if (!/^\w[\w.-]{0,99}$/.test(name)) {
    throw new E2eError(
      'invalid_name',
      `A scenario's name has letters, digits, "_", "." and "-"; got ${JSON.stringify(name)}.`,
    );
  }
  requireFolder(folder);
  const isInFolder = (path: string): boolean => dirname(join(checkout, path)) === folder && path.endsWith('.json');
  const isScenario = (path: string): boolean => isInFolder(path) && holdsScenario(textAt(join(checkout, path)));
  const changes = await git(['diff-index', '-z', '--ignore-submodules', 'HEAD'], checkout, caller);
  const edits: Edit[] = [];
  for (const [, oldMode = '', mode, file = ''] of changes.matchAll(/:(\d+) (\d+) [^\0]*\0([^\0]*)\0/g)) {
    if (isScenario(file)) continue;
    // A scenario that was removed, or is broken for the moment.
    const wasInFolder = isInFolder(file) && oldMode.startsWith('100');
    if (
      wasInFolder &&
      holdsScenario(decodeText(await gitBytes(['cat-file', 'blob', `HEAD:${file}`], checkout, caller)))
    )
      continue;
    if (oldMode !== mode || !oldMode.startsWith('100'))
      throw inexpressible(file, 'an edit cannot add or remove a file, or change its mode or a link');
    edits.push(...(await editsOf(file, checkout, caller)));
  }
  const untracked = entriesOf(await git(['ls-files', '-z', '--others', '--exclude-standard'], checkout, caller));
  if (edits.length === 0) {
    throw new E2eError(
      'invalid_input',
      `${checkout} has no uncommitted change of a tracked file. Edit the fault in first.`,
    );
  }
  const scenario: Scenario = {
    name,
    description: `${TODO} what is broken, and what the session must do`,
    project: { repository: `${TODO} owner/name`, rev: `${TODO} a tag or a commit` },
    fault: { summary: `${TODO} the fault in a line`, edits },
    prompt: `${TODO} an ordinary request that leads into the fault`,
    expect: { types: ['bug'], basis: [], unchanged: [] },
  };
  const file = scenarioFile(folder, name);
  mkdirSync(folder, { recursive: true });
  if (!claimRecord(file, scenario))
    throw new E2eError('scenario_exists', `${file} exists already. Choose another name.`);
  return {
    name,
    file,
    edits: edits.length,
    unfinished: leftoverFields(scenario),
    untracked: untracked.filter((path) => !isScenario(path)),
  };
}
