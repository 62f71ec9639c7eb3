import { expect, test } from '@jest/globals';
import { exclusionAfter } from '../../../../domain/campaign/left-out.js';

test.each([
  ['unfit', 'environment_failed', 'No solution found when resolving dependencies'],
  ['unfit', 'tests_not_run', "ModuleNotFoundError: No module named 'six'"],
  ['unfit', 'environment_failed', 'Failed to download and build `x==1`'],
  ['unfit', 'tests_not_run', 'Temporary failure in name resolution'],
  ['unfit', 'grade_timeout', ''],
  ['not_validated', 'environment_failed', 'error sending request for url'],
  ['not_validated', 'environment_failed', 'uv cannot install Python 3.6, and micromamba is not on the PATH'],
  ['not_validated', 'environment_failed', "error: command 'gcc' failed: No such file or directory"],
  ['not_validated', 'tests_not_run', 'OSError: [Errno 28] No space left on device'],
  ['not_validated', 'tests_killed', ''],
  ['not_validated', 'a_code_of_a_later_release', ''],
])('an instance is %s after %s: %s', (reason, code, stderr) => {
  expect(exclusionAfter({ error: { code, detail: 'It failed.', stderr } })).toEqual({
    reason,
    cause: code,
    detail: 'It failed.',
  });
});
