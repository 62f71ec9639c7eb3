import { expect, test } from '@jest/globals';
import { exceptionIn } from '../../../../domain/common/text.js';
import { withoutVolatile } from '../../../../domain/common/volatile.js';

const FRAME = '  File "/a/b.py", line 3, in main\n    import absent\n';
const HEAD = 'Traceback (most recent call last):\n';

test.each([
  [`${HEAD}${FRAME}ModuleNotFoundError: absent\n`, 'ModuleNotFoundError: absent'],
  [
    `${HEAD}${FRAME}KeyError: 1\n\nDuring handling, another:\n\n${HEAD}${FRAME}ValueError: two\nlines`,
    'ValueError: two\nlines',
  ],
  ['  File "a.py", line 1\n    def f(\n         ^\nSyntaxError: never closed', 'SyntaxError: never closed'],
  [`the cut end of a frame\n${FRAME}MemoryError`, 'MemoryError'],
  [HEAD, null],
  ['fatal: not a git repository', null],
])('the exception of %j', (output, exception) => expect(exceptionIn(output)).toBe(exception));

test.each([
  ['Task ID: wm4hslg1u', 'Task ID: w00aaaaaa'],
  ['run r-20260105T220001-survey-9f8e7d', 'run r-20260106T010203-survey-000000'],
  ['-tmp-campaign-20260105-220000-0a1b2c-test-2-1--claude', '-tmp-campaign-20260105-220000-0a1b2c-test-13-2--claude'],
  ['at 2026-01-05T22:00:01Z, [main 1a2b3c4] in 0.12s', 'at 2026-01-06T01:00:59Z, [main 9f8e7d6] in 11.5s'],
  ['"host_pid": 4711', '"host_pid": 12'],
])('%j and %j are the same', (a, b) => expect(withoutVolatile(a)).toBe(withoutVolatile(b)));

test.each([
  ['assert 5 == 6', 'assert 4 == 6'],
  ['2 passed in 0.1s', '1 passed in 0.1s'],
  ['describe:module.cart', 'describe:module.basket'],
])('%j and %j differ', (a, b) => expect(withoutVolatile(a)).not.toBe(withoutVolatile(b)));
