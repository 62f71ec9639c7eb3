// Whose failure it was. `unjudged` says that the test could not be held, and so nothing of what it tests.
import * as z from 'zod';
import { type Failure, OVERFLOW, TOO_MUCH_OUTPUT } from '../claude/failures.js';
import { isGranted } from '../claude/grants.js';
import type { RoundDigest } from '../claude/round-digest.js';
import { wasKilled } from '../concorde/blame.js';
import { isLimit } from './limits.js';

export const outcomeSchema = z.object({
  status: z.enum(['completed', 'failed', 'unjudged']),
  cause: z.string(),
  detail: z.string(),
});
export type Outcome = z.infer<typeof outcomeSchema>;

export const unjudged = (cause: string, detail: string): Outcome => ({ status: 'unjudged', cause, detail });
export const failed = (cause: string, detail: string): Outcome => ({ status: 'failed', cause, detail });
export const completed = (detail: string): Outcome => ({ status: 'completed', cause: 'answered', detail });

/** A session that used up a limit is judged by what it left, so a limit must never hide one of these. */
export const invalidatesTest = ({ status, cause }: Outcome): boolean => status === 'unjudged' && !isLimit(cause);

/** The one cause that passes by waiting. */
export const OUTAGE = 'api_unavailable';

export function apiOutcome({ word, status, text }: Failure): Outcome {
  if (word === 'authentication_failed' || status === 401 || status === 403)
    return unjudged('authentication', `The API refused the credentials: ${text}`);
  const passes =
    ['rate_limit', 'server_error', 'overloaded'].includes(word) ||
    (status === null ? word === '' : [408, 429].includes(status) || status >= 500);
  return passes
    ? unjudged(OUTAGE, `The API was not available: ${text}`)
    : unjudged('api_refused', `The API refused the request: ${text}`);
}

/** Claude Code would try bad credentials ten times, for minutes. Its first retry may be what renews a login. */
export const isLockedOut = (retry: RoundDigest['retry']): boolean =>
  retry !== null && retry.attempt >= 2 && apiOutcome(retry).cause === 'authentication';

/** What a session was promised. */
export interface Conditions {
  /** As `--allowedTools` takes them. */
  tools: string[];
  /** The MCP servers that we gave it, and those of the project that it needs if it has them. */
  servers: { given: string[]; needed: string[] };
}

/** The MCP server that the session needs and lacks. */
export function serverDown({ servers }: RoundDigest, { given, needed }: Conditions['servers']): string | undefined {
  if (servers === null) return undefined;
  return (
    given.find((name) => !servers.has(name)) ??
    [...given, ...needed].find((name) => ![undefined, 'connected', 'pending'].includes(servers.get(name)))
  );
}

/** A condition that failed although the session went on, often to report success. */
export function brokenCondition(digest: RoundDigest, { tools, servers }: Conditions): Outcome | null {
  const down = serverDown(digest, servers);
  if (down)
    return unjudged(
      'mcp_server',
      `The MCP server "${down}" did not start: its status is "${digest.servers?.get(down) ?? 'absent'}".`,
    );
  const denial = [...digest.denials.values()].find(({ tool, target }) => isGranted(tool, target, tools));
  if (denial)
    return unjudged(
      'tool_denied',
      `${denial.tool} was denied, although we granted it: ${denial.message || denial.target?.slice(0, 500)}`,
    );
  if (digest.agentFailure)
    return { ...apiOutcome(digest.agentFailure), detail: `In a workflow, ${digest.agentFailure.text}` };
  return null;
}

export type Stop = 'timeout' | 'idle_timeout' | 'max_cost' | 'cancel' | 'lingering' | 'credentials' | 'mcp_server';

export interface ProcessEnd {
  /** Negative for a signal, and null if the process was lost. */
  exit: number | null;
  stopped: Stop | null;
  /** The beginning of the last line that looked like an event and was none. */
  brokenLine: string | null;
  stderr: string;
}

function stopOutcome({ retry, lastAction }: RoundDigest, stopped: Stop | null): Outcome | null {
  const where = lastAction
    ? `Its last tool call was ${lastAction.tool} ${lastAction.target.slice(0, 200)}`
    : 'It had called no tool.';
  if (stopped === 'cancel') return unjudged('cancelled', 'It was stopped with its command.');
  if (stopped === 'max_cost')
    return unjudged('max_cost', `It reached its cap, from --max-cost or --max-total-cost. ${where}`);
  if (stopped === null || stopped === 'lingering') return null;
  if (retry) return apiOutcome(retry);
  if (stopped === 'timeout') return unjudged('timeout', `It was stopped at --timeout. ${where}`);
  return unjudged('stalled', `It was silent for --idle-timeout with nothing at work. ${where}`);
}

export function failureOutcome(failure: Failure): Outcome {
  const { word, text, ofApi } = failure;
  if (ofApi) return apiOutcome(failure);
  if (word === OVERFLOW) return unjudged(word, `Its conversation outgrew the model's context: ${text}`);
  if (word === TOO_MUCH_OUTPUT) return failed(word, `Its answers were too long for the model: ${text}`);
  if (word === 'aborted') return unjudged('killed', `It was interrupted from outside: ${text}`);
  if (word === 'error_max_budget_usd') return unjudged('max_cost', text);
  return word === 'error_max_turns'
    ? unjudged('print_mode_limit', text)
    : failed('error_result', `Its result is an error: ${text}`);
}

function endWithoutAnswer({ opened, inTurn }: RoundDigest, { exit, brokenLine, stderr }: ProcessEnd): Outcome {
  const how = `Claude Code exited with status ${exit}`;
  const said = stderr.trim() ? `: ${stderr.trim().slice(-500)}` : '.';
  if (wasKilled(exit)) return unjudged('killed', `${how}, killed from outside${said}`);
  if (!opened && !inTurn && brokenLine === null) return unjudged('not_started', `${how} before it began a turn${said}`);
  if (brokenLine !== null)
    return unjudged('output_cut', `${how}, and its output has no result but a broken line: ${brokenLine}`);
  if (exit !== 0) return failed('crashed', `${how} in the middle of a turn${said}`);
  return inTurn
    ? unjudged('output_cut', `${how}, and its output ends in the middle of a turn.`)
    : failed('no_answer', `${how} after an empty turn.`);
}

export function roundOutcome(digest: RoundDigest, end: ProcessEnd, conditions: Conditions): Outcome {
  const { exit, stopped } = end;
  const { failure, result, inTurn, stoppedTask, workflow } = digest;
  if (exit === null) return unjudged('process_lost', 'Its keeper vanished, so its process was lost.');
  if (failure && digest.neverBegan) return unjudged('not_started', `Claude Code did not begin: ${failure.text}`);
  const broken = brokenCondition(digest, conditions);
  if (broken && stopped === 'mcp_server') return broken;
  const isWhole =
    digest.isDone && !digest.isWakeDue && stoppedTask === null && stopped !== 'max_cost' && stopped !== 'cancel';
  const ofTurn = failure && !inTurn ? failureOutcome(failure) : null;
  const own =
    (isWhole ? null : stopOutcome(digest, stopped)) ??
    ofTurn ??
    (result === null || inTurn ? endWithoutAnswer(digest, end) : null);
  // A spent budget stops a round as a cancel does.
  if (own && invalidatesTest(own) && stopped !== 'cancel') return own;
  const found = (failure?.ofApi ? ofTurn : null) ?? broken ?? own;
  if (found) return found;
  if (wasKilled(exit) && stopped === null && (digest.atWork || stoppedTask !== null))
    return endWithoutAnswer(digest, end);
  if (stoppedTask !== null)
    return unjudged('print_mode_limit', `Claude Code stopped a background task: ${stoppedTask}`);
  if (workflow === 'running') return unjudged('print_mode_limit', 'Claude Code exited while its workflow was running.');
  const after =
    stopped !== null ? ', then lingered and was ended' : exit === 0 ? '' : `, then exited with status ${exit}`;
  return completed(`It answered${after}.`);
}
