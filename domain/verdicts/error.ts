// The verdict on a command that ended in an error.

import type { ErrorBody } from '../common/errors.js';
import { textOrNull } from '../common/json.js';
import { exceptionIn } from '../common/text.js';
import { shortageIn, wasKilled } from '../concorde/blame.js';
import { linkOf } from '../concorde/error-chain.js';
import { type Account, verdictOfChain } from './account.js';
import { noVerdict, rootCauseOf } from './checks.js';
import type { TrialVerdict } from './verdict.js';

/** The steps of a preparation that are Concorde's own. Their failure is a finding. */
const CONCORDES_STEPS = ['install', 'propose', 'apply', 'task-open'];

/** No retry can mend this. */
export const INVALID_SCENARIO = 'invalid_scenario';

const isFinding = ({ code, step, concorde_code, stopped }: ErrorBody, { outcome }: Account): boolean =>
  (['run_failed', 'no_result', 'unreadable_result', 'launcher_missing'].includes(code) && !stopped) ||
  (code === 'command_failed' && (CONCORDES_STEPS.includes(String(step)) || concorde_code !== undefined)) ||
  outcome?.status === 'failed';

export function verdictOfError(error: ErrorBody, account: Account): TrialVerdict {
  const { code, detail, status, stopped } = error;
  const [step, stderr] = [textOrNull(error.step), textOrNull(error.stderr) ?? ''];
  const crash = exceptionIn(stderr);
  const unjudged = (cause: string): TrialVerdict => ({
    ...noVerdict(cause, detail),
    rootCause: rootCauseOf(cause, crash ?? detail, {
      step,
      ...(crash !== null && {
        chain: [
          { level: null, code, detail },
          { level: null, code: cause, detail: crash },
        ],
        traceback: stderr,
      }),
    }),
  });
  if (stopped === 'killed' || (typeof status === 'number' && wasKilled(status))) return unjudged('killed');
  if (error.scenario_field !== undefined) return unjudged(INVALID_SCENARIO);
  if (!isFinding(error, account)) return unjudged(code);
  const link = linkOf(error.concorde_error);
  if (link) {
    const verdict = verdictOfChain({ step: step ?? 'a command', run: null, error: link }, account);
    return { ...verdict, cause: verdict.status === 'failed' ? code : verdict.cause, detail };
  }
  const shortage = shortageIn(crash ?? stderr);
  if (shortage) return unjudged(shortage);
  return { ...unjudged(code), status: 'failed' };
}
