// Whose failure an error chain shows. A link's `unhandled.reason` cannot say: `exhausted` is both an outage and a
// timeout, and Concorde says `environment` of some faults of its own.
import { deepestOf, type Link, pathsOf } from './error-chain.js';
import type { Worker } from './workers.js';

export interface Blame {
  side: 'concorde' | 'machine' | 'provider';
  /** A word by which failures are grouped. */
  cause: string;
  /** From the top of the chain down to the root cause. */
  path: Link[];
}

type Side = Omit<Blame, 'path'>;

const machine = (cause: string): Side => ({ side: 'machine', cause });
const provider = (cause: string): Side => ({ side: 'provider', cause });

const NOT_SET_UP = new Set([
  ...['backend_missing', 'pi_runtime_missing', 'launch_failed', 'check_sandbox_unavailable'],
  ...['model_unmapped', 'model_map_missing', 'model_map_invalid'],
  ...['uv_missing', 'npm_missing', 'python_env_failed', 'python_dependencies_failed', 'pi_runtime_failed'],
]);

export const RUNNER_KILLED = 'runner_killed';
export const WORKER_KILLED = 'worker_killed';

/** SIGHUP, SIGINT, SIGKILL and SIGTERM, as a signal or as the status with which a shell or an agent answers one. */
export const wasKilled = (status: number | null | undefined): boolean =>
  [-1, -2, -9, -15, 129, 130, 137, 143].includes(status ?? 0);

/** Concorde passes on the operating system's errors as text alone. */
export function shortageIn(text: string): 'disk_full' | 'out_of_resources' | null {
  if (/\[Errno (28|122)\]|\bENOSPC\b|No space left on device/.test(text)) return 'disk_full';
  return /\[Errno (12|23|24)\]|\bMemoryError\b/.test(text) ? 'out_of_resources' : null;
}

const OVERFLOW = /prompt is too long|context[ _](window|length)|maximum context|request_too_large/i;
const NETWORK =
  /connect|network|socket|fetch failed|terminated|stream|timed? ?out|overloaded|ECONN|ENOTFOUND|EAI_AGAIN/i;
const BILLING = /credit balance|usage limit|quota|billing/i;

/** Neither agent has a field for the status. pi begins its message with it, and Claude Code names it in its text. */
function ofApiError(message: string): Side | null {
  const status = Number(/(?:^|API Error:? \(?)(\d{3})\b/.exec(message)?.[1]);
  if (OVERFLOW.test(message)) return null;
  if (status === 401 || status === 403 || /invalid api key|not logged in/i.test(message))
    return provider('authentication');
  if (status === 408 || status === 429 || status >= 500) return provider('api_unavailable');
  if (BILLING.test(message) || /selected model/.test(message)) return provider('api_refused');
  // The provider cannot take the request as Concorde had it made.
  if ([400, 413, 422].includes(status)) return null;
  if (status) return provider('api_refused');
  // An extension of Concorde's that throws during a request ends the agent in the same way.
  return NETWORK.test(message) || message.startsWith('API Error') ? provider('api_unavailable') : null;
}

/** `cause` is what the agent's process said of its end. */
function ofAgentError(cause: Link, worker: Worker | undefined): Side | null {
  if (wasKilled(worker?.exit)) return machine(WORKER_KILLED);
  if (worker?.transient_error) return provider('api_unavailable');
  // Claude Code labels an API error `success`.
  const lead = cause.code === 'claude_success' ? /its final text: (.*)/s : /, error message: (.*)/s;
  const message = lead.exec(cause.detail)?.[1];
  if (message !== undefined) return ofApiError(message);
  if (cause.detail.includes('cannot be used with root')) return machine('running_as_root');
  return /No API key|Model \S+ not found|Unknown provider/i.test(cause.detail) ? machine('model_unavailable') : null;
}

/** The worker whose own error a path goes through. */
export const workerOn = (path: Link[], workers: Worker[]): Worker | undefined =>
  workers.find(
    ({ error }) =>
      error !== null &&
      path.some(({ code, detail }) => code === error.code && detail === error.detail) &&
      deepestOf(error).detail === path.at(-1)?.detail,
  );

function sideOf(path: Link[], workers: Worker[]): Side | null {
  // What a worker says of itself is a model's claim.
  const links = path.filter(({ level }) => level !== 'worker');
  const root = path.at(-1) as Link;
  const unready = links.findLast(({ code }) => NOT_SET_UP.has(code));
  if (unready) return machine(unready.code);
  const [ownWords = ''] = root.detail.split('its final text:');
  const shortage = root.level === 'worker' || root.level === 'check' ? null : shortageIn(ownWords);
  if (shortage) return machine(shortage);
  if (links.some(({ code }) => code === 'pi_failed' || code === 'claude_failed'))
    return ofAgentError(root, workerOn(path, workers));
  return links.some(({ code }) => code === 'cancelled' || code === RUNNER_KILLED) ? machine(RUNNER_KILLED) : null;
}

/** A chain is Concorde's only if none of its branches leads elsewhere. Its `workers` tell more than its words. */
export function blameOf(link: Link, workers: Worker[] = []): Blame {
  const paths = pathsOf(link);
  for (const path of paths) {
    const side = sideOf(path, workers);
    if (side) return { ...side, path };
  }
  return { side: 'concorde', cause: deepestOf(link).code, path: paths[0] as Link[] };
}
