import { expect, test } from '@jest/globals';
import { commandFailed } from '../../../system/processes/failure.js';

test('a failed command is explained by its error and the root of that, not by its first line', () => {
  const stderr =
    'Using CPython 3.11\nerror: Request failed\n  Caused by: Failed to fetch\n  Caused by: invalid peer certificate\n';
  const { message } = commandFailed({ argv: ['uv'], cwd: '/', status: 2, stdout: '', stderr });
  expect(message).toBe('`uv` in / exited with status 2: error: Request failed: invalid peer certificate');
});
