import { expect, test } from '@jest/globals';
import { expectKnownResult } from '../../support/result-schemas.js';

const trust = { config: 'file', trusted: [], already: [] };
const runtime = { server: null, worker: { pid: 1 }, supervisor: null };
const workflow = { workflow: 'brownfield', status: 'ok', anything: 1, cost_usd: null };

test.each([
  ['trust project', trust],
  ['--quiet --checkout run runtime --checkout=here status', runtime],
  ['trust project', { error: { code: 'no_project', detail: 'None.', file: 'file' } }],
  ['trust project --detach', { id: 'id', ui: null }],
  ['run project', workflow],
  ['resume', trust],
  ['resume', workflow],
])('`%s` may print %j', (line, json) => {
  expect(() => expectKnownResult(line.split(' '), json)).not.toThrow();
});

test.each([
  ['trust project', { ...trust, more: 1 }, /more/],
  ['trust project', { ...trust, config: undefined }, /config/],
  ['trust project', { id: 'id', ui: null }, /trust.schema.json/],
  ['runtime status', { ...runtime, worker: { pid: 1, more: 1 } }, /worker: .*more/],
  ['run project', { ...workflow, cost_usd: '1' }, /cost_usd/],
  ['run project', { error: { code: 'no_project' } }, /error.detail/],
  ['resume', { ...trust, more: 1 }, /more/],
  ['resume', runtime, /resume.schema.json/],
  ['runtime', runtime, /No result schema/],
])('`%s` may not print %j', (line, json, fault) => {
  expect(() => expectKnownResult(line.split(' '), json)).toThrow(fault);
});
