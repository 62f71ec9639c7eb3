import { expect, test } from '@jest/globals';
import { toldInMessage } from '../../../../domain/recording/told.js';
import { Pairs } from '../../../../domain/recording/values.js';
import { mismatchesIn } from '../../../../domain/replay/told-differences.js';

const whatDiffers = (recorded, now, before) => mismatchesIn(new Pairs(), recorded, now, before).map(({ what }) => what);
const after = (name) => ({ told: [], answer: [{ type: 'tool_use', id: 'a', name, input: {} }] });
const result = (text) => [{ kind: 'result', id: 'a', text }];
const prompt = (text) => [{ kind: 'prompt', text }];

test("a search's matches may come in any order, and another tool's lines may not", () => {
  const [old, now] = [result('a.py:1\nb.py:2'), result('b.py:2\na.py:1')];
  expect(['grep', 'read'].map((tool) => whatDiffers(old, now, after(tool)))).toEqual([
    [],
    ['the result of read differs'],
  ]);
  expect(
    whatDiffers(result('a\n[100 matches limit reached]'), result('b\n[100 matches limit reached]'), after('grep')),
  ).toEqual([]);
});

test("the line in which a retry quotes the provider's error may differ, and no other", () => {
  const failed = { told: [], answer: [], failure: { status: 500, type: 'api_error', message: 'Connection error.' } };
  const old = prompt('It failed: Connection error.\nGo on.');
  const now = (last) => prompt(`It failed: 500 {"error":{"message":"Connection error."}}\n${last}`);
  expect(['Go on.', 'Stop.'].map((last) => whatDiffers(old, now(last), failed))).toEqual([[], ['the prompt differs']]);
});

test('instructions that only the replay has are a difference', () => {
  const added = { kind: 'context', id: '⟨directory⟩/RULES.md', text: 'Be brief.' };
  expect(whatDiffers(prompt('Go.'), [added, ...prompt('Go.')], null)).toEqual(['RULES.md differs']);
});

test('the words with which Claude Code loads a tool are no prompt', () => {
  expect(toldInMessage({ role: 'user', content: [{ type: 'text', text: 'Tool loaded.' }] })).toEqual([]);
});
