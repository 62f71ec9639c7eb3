import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { PYTHON, REPOSITORY, readJson, write } from '../../../support/stand-in.js';

const TEMPLATE = join(REPOSITORY, 'rehearsal/concorde');
const CONFIG = readJson(TEMPLATE, '.concorde/workers.json');
const CHECK = `
import json, sys
sys.path.insert(0, "src")
from concorde.distribution import parts
from concorde.method.workers import declared_workers
from concorde.worker_harness import models
parts.load(parts.installed())
try:
    models.check_mapped(json.load(sys.stdin), declared_workers())
    print("accepted")
except models.ModelConfigError as error:
    print(f"{error.code}: {error}")`;

const scratch = mkdtempSync(join(tmpdir(), 'stand-in-models-'));
afterAll(() => rmSync(scratch, { recursive: true }));

async function check(changes: object, env: Record<string, string>): Promise<string> {
  const input = JSON.stringify({ ...CONFIG, ...changes });
  return (await execa(PYTHON, ['-B', '-S', '-c', CHECK], { cwd: TEMPLATE, input, env, extendEnv: false })).stdout;
}

test.each([
  [{}, /^accepted$/],
  [{ schema_version: 1 }, /^config_invalid: schema_version/],
  [{ extra: 1 }, /^config_invalid: extra is unknown/],
  [{ enabled_models: {} }, /^config_invalid: enabled_models/],
  [{ enabled_models: { 'a/b': {} } }, /^config_invalid: .*a\/b/],
  [{ default: { backend: 'claude', reasoning: 'off' } }, /^config_invalid: .*claude.*'off'/],
  [{ operations: { scaffold: {} } }, /^config_invalid: 'scaffold'/],
  [{ operations: { survey: { workers: { chair: { model: 'fast' } } } } }, /^config_invalid: .*'chair'/],
  [{ default: { model: 'other' } }, /^model_not_enabled: default\.model/],
  [{ enabled_models: { m: {}, deep: {} }, default: { model: 'm' } }, /^model_unmapped: .*models\.m\.pi.*panel\/chair/],
])('the configuration with %j gives %s', async (changes, answer) => {
  expect(await check(changes, { CONCORDE_MODEL_MAP: join(TEMPLATE, 'models.example.json') })).toMatch(answer);
});

test.each([
  ['{', /^model_map_invalid/],
  ['{"schema_version": 1, "models": {}, "models": {}}', /^model_map_invalid: .*repeated/],
  ['{"schema_version": 1, "models": {"fast": {}}}', /^model_map_invalid: .*models\.fast/],
  ['{"schema_version": 1, "models": {"fast": {"pi": "f"}, "deep": {"claude": "d"}}}', /lacks models\.deep\.pi, used/],
])('the model map %s gives %s', async (text, answer) => {
  write(scratch, { 'concorde/models.json': text });
  expect(await check({}, { XDG_CONFIG_HOME: scratch })).toMatch(answer);
});

test('a relative map is invalid, and a missing one is looked for in the home folder', async () => {
  expect(await check({}, { CONCORDE_MODEL_MAP: 'models.example.json' })).toMatch(/^model_map_invalid/);
  expect(await check({}, { HOME: scratch, XDG_CONFIG_HOME: 'relative' })).toBe(
    `model_map_missing: ${scratch}/.config/concorde/models.json does not exist`,
  );
});
