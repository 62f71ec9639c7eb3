/** Every code that a command can print. docs/ says what each means. */
export type ErrorCode =
  | 'ambiguous_execution'
  | 'binding_invalid'
  | 'budget_spent'
  | 'build_failed'
  | 'cancelled'
  | 'cleanup_failed'
  | 'command_failed'
  | 'config_unreadable'
  | 'disk_full'
  | 'environment_failed'
  | 'fault_not_applicable'
  | 'git_identity_missing'
  | 'grade_timeout'
  | 'home_unusable'
  | 'interrupted'
  | 'invalid_campaign'
  | 'invalid_case'
  | 'invalid_input'
  | 'invalid_name'
  | 'invalid_recording'
  | 'invalid_scenario'
  | 'invalid_task_id'
  | 'launcher_missing'
  | 'live_timeout'
  | 'no_campaign'
  | 'no_checkout'
  | 'no_execution'
  | 'no_project'
  | 'no_recording'
  | 'no_result'
  | 'no_session'
  | 'no_task'
  | 'not_prepared'
  | 'nothing_failed'
  | 'observation_failed'
  | 'port_in_use'
  | 'prerequisite_missing'
  | 'project_busy'
  | 'project_dirty'
  | 'project_exists'
  | 'project_gone'
  | 'receipt_unreadable'
  | 'record_invalid'
  | 'rehearsal_failed'
  | 'replay_stopped'
  | 'replay_unsafe'
  | 'root_inside_checkout'
  | 'run_failed'
  | 'runtime_failed'
  | 'runtime_mismatch'
  | 'runtime_stopped'
  | 'scenario_exists'
  | 'script_missing'
  | 'session_failed'
  | 'stale_build'
  | 'step_lost'
  | 'swe_bench_missing'
  | 'temporal_missing'
  | 'terminated'
  | 'tests_killed'
  | 'tests_not_run'
  | 'unexpected_error'
  | 'unknown_repository'
  | 'unknown_scenario'
  | 'unknown_step'
  | 'unreadable_result'
  | 'unsupported_platform'
  | 'wait_exceeded'
  | 'worker_configuration_unreadable'
  | 'workspace_busy';

export interface ErrorBody {
  code: string;
  detail: string;
  [extra: string]: unknown;
}

/** A failure that we foresaw: a sentence for people, a code and fields for programs. */
export class E2eError extends Error {
  readonly body: ErrorBody;

  constructor(code: ErrorCode, detail: string, extras: Record<string, unknown> = {}) {
    super(detail);
    this.name = 'E2eError';
    this.body = { code, detail, ...extras };
  }

  /** Passes on an error that was made elsewhere, by Concorde or by another process of ours, under its own code. */
  static relay(body: ErrorBody): E2eError {
    return new E2eError('unexpected_error', body.detail, body);
  }
}

export const EXCERPT_LENGTH = 3000;

export const excerpt = (text: string): string => text.slice(-EXCERPT_LENGTH).replace(/^[\udc00-\udfff]/, '');

export const messageOf = (error: unknown): string => String((error as Error | null)?.message ?? error);

/** The operating system's name for a failure, such as ENOENT. */
export const errnoOf = (error: unknown): string | undefined => (error as { code?: string } | null)?.code;

export const isDiskFull = (error: unknown): boolean => ['ENOSPC', 'EDQUOT'].includes(errnoOf(error) ?? '');

const TRANSIENT = ['EAGAIN', 'EMFILE', 'ENFILE', 'ENOMEM', 'EIO', 'ESTALE', 'ETIMEDOUT', 'ETXTBSY'];

/** A failure of our own infrastructure passes, so the work is tried again. */
export const isTransient = (error: unknown): boolean => isDiskFull(error) || TRANSIENT.includes(errnoOf(error) ?? '');

/** For a fault of ours that someone can mend: the work waits for that. */
export const transient = <T extends Error>(error: T): T => Object.assign(error, { code: 'EAGAIN' });

export const isDamaged = (error: unknown): error is E2eError =>
  error instanceof E2eError && error.body.code === 'record_invalid';

export function toErrorBody(error: unknown): ErrorBody {
  if (error instanceof E2eError) return error.body;
  if (isDiskFull(error)) {
    return { code: 'disk_full', detail: `The disk is full (${messageOf(error)}). Free some space and try again.` };
  }
  const { name = 'Error', stack = '' } = (error ?? {}) as Partial<Error>;
  return { code: 'unexpected_error', detail: `${name}: ${messageOf(error)}`, traceback: excerpt(stack) };
}
