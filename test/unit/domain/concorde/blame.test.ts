import { expect, test } from '@jest/globals';
import { blameOf } from '../../../../domain/concorde/blame.js';
import { usageOf } from '../../../../domain/concorde/workers.js';

const link = (code, detail = '', ...causes) => ({ code, detail, causes });
const pi = (said) =>
  link('pi_failed', '', link('pi_error', `pi ended without a worker result: exit code 0, error message: ${said}`));
const claude = (said) => link('claude_failed', '', link('claude_success', `is_error True; its final text: ${said}`));

test.each([
  ['provider', 'authentication', pi('403 {"type":"error"}')],
  ['provider', 'api_unavailable', pi('Connection error.')],
  ['provider', 'api_refused', pi('402 Payment required')],
  ['provider', 'api_refused', claude('Credit balance is too low')],
  ['provider', 'authentication', claude('Not logged in · Please run /login')],
  ['provider', 'api_unavailable', link('panel_failed', '', link('worker_timeout'), pi('500 Oops'))],
  ['concorde', 'pi_error', pi('400 {"message":"tools.0.input_schema is invalid"}')],
  ['concorde', 'pi_error', pi("400 This model's maximum context length is 8192 tokens")],
  ['concorde', 'pi_error', pi("Cannot read properties of undefined (reading 'tools')")],
  ['concorde', 'worker_result_invalid', link('worker_result_invalid', 'no result; its final text: I fixed ENOSPC')],
  ['concorde', 'claude_success', claude('Prompt is too long')],
  ['concorde', 'worker_timeout', link('worker_timeout', 'round 1 did not finish within 429 seconds')],
  ['concorde', 'backend_missing', link('worker_blocked', '', { ...link('backend_missing'), level: 'worker' })],
  ['concorde', 'check_failed', link('checks_failed', '', { ...link('check_failed', 'MemoryError'), level: 'check' })],
  ['machine', 'check_sandbox_unavailable', link('checks_unavailable', '', link('check_sandbox_unavailable'))],
  [
    'machine',
    'running_as_root',
    link(
      'claude_failed',
      '',
      link('no_result_envelope', '--dangerously-skip-permissions cannot be used with root/sudo privileges'),
    ),
  ],
  ['machine', 'disk_full', link('unexpected_error', 'OSError: [Errno 28] No space left on device')],
])('the %s is to blame, for %s: %j', (side, cause, chain) => {
  expect(blameOf(chain)).toMatchObject({ side, cause });
});

test("a round's `transient` decides, whatever the provider's words", () => {
  const chain = pi('400 Too many tokens in flight, over the context window of your plan');
  expect(blameOf(chain).side).toBe('concorde');
  expect(blameOf(chain, [{ error: chain, exit: 0, transient_error: 'Too many' }]).side).toBe('provider');
});

const TOKENS = { input: 90, output: 10, cache_read: 0, cache_write: 0 };
const rounds = (...costs) => costs.map((costUsd) => ({ session: 's', tokens: TOKENS, costUsd, isCutShort: false }));

test.each([
  ['pi', [1, 2, 4], 7, 0],
  ['claude', [1, 2, 4], 4, 0],
  ['pi', [0, 0], null, 200],
  ['pi', [null, 3], 3, 100],
])('%s rounds that report %j cost %j, with %i tokens of unknown cost', (backend, costs, cost_usd, unpriced_tokens) => {
  expect(usageOf(rounds(...costs), backend)).toMatchObject({ cost_usd, unpriced_tokens });
});
