import { expect, test } from '@jest/globals';
import { align } from '../../../report/page/alignment.js';

const attempt = (isGood, transcripts) => ({
  steps: [{ kind: 'run', step: 'describe', label: 'describe', isGood, to: 9 }],
  transcripts,
});
const worker = { role: 'worker', name: 'w', lines: [{ kind: 'prompt', text: 'Go.', hash: 'a', at: 1 }] };

test('a step that crashed before its worker began is the first difference, from either side', () => {
  const [crashed, sound] = [attempt(false, []), attempt(true, [worker])];
  for (const { first, steps } of [align(crashed, sound), align(sound, crashed)]) expect(first).toBe(steps[0]);
});

test('a transcript that one side lacks is the difference if there is no other', () => {
  expect(align(attempt(true, []), attempt(true, [worker])).first.right.text).toBe('Go.');
});
