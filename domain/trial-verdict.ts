// Passed, failed or unjudged, from what a command answered.
import * as z from 'zod';
import type { ErrorBody } from './errors.js';
import { firstOf } from './evaluation.js';
import type { Answer } from './execution.js';
import { isObject, type JsonObject } from './json.js';
import { outcomeSchema } from './outcome.js';
import type { Command } from './request.js';
import { type TrialVerdict, verdictSchema } from './trial.js';

type Checks = TrialVerdict['checks'];

export const noVerdict = (cause: string, detail: string, checks: Checks = []): TrialVerdict => ({
  status: 'unjudged',
  cause,
  detail,
  checks,
});

export function byChecks(checks: Checks, whenPassed = 'Every check passed.'): TrialVerdict {
  const failure = checks.find(({ passed }) => !passed);
  return failure
    ? { status: 'failed', cause: failure.check, detail: failure.detail, checks }
    : { status: 'passed', cause: 'passed', detail: whenPassed, checks };
}

const listOf = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isObject) : []);

const checksIn = (value: unknown): Checks =>
  verdictSchema.shape.checks.catch([]).parse(isObject(value) && value.checks);

const tallySchema = z.object({ passed: z.number(), total: z.number(), not_passed: z.record(z.string(), z.string()) });

export function gradeChecks(grade: unknown): Checks {
  const { fail_to_pass, pass_to_pass, error } = isObject(grade) ? grade : ({} as JsonObject);
  if (isObject(error)) return [{ check: String(error.code), passed: false, detail: String(error.detail) }];
  return Object.entries({ fail_to_pass, pass_to_pass }).flatMap(([check, value]) => {
    const tally = tallySchema.safeParse(value).data;
    if (!tally) return [];
    const failures = Object.entries(tally.not_passed).map(([id, status]) => `${id} ${status}`);
    return {
      check,
      passed: failures.length === 0,
      detail: `${tally.passed} of ${tally.total} pass. ${firstOf(failures)}`.trim(),
    };
  });
}

const stepChecks = (steps: unknown): Checks =>
  listOf(steps).map((step) => ({
    check: String(step.key ?? step.step),
    passed: step.status === 'ok',
    detail: String(step.summary ?? step.status),
  }));

function workflowVerdict({ status, summary, steps }: JsonObject): TrialVerdict {
  const checks = stepChecks(steps);
  if (status === 'ok') return { status: 'passed', cause: 'passed', detail: String(summary), checks };
  const last = checks.findLast(({ passed }) => !passed);
  return {
    status: 'failed',
    cause: last?.check ?? `workflow_${status}`,
    detail: [summary, last?.detail].filter(Boolean).join(' '),
    checks,
  };
}

function caseVerdict({ flags, adoption, stopped_at, grade }: JsonObject): TrialVerdict {
  const [flag] = listOf(flags);
  if (flag)
    return noVerdict('flagged', `The transcript touches what it must not see: ${flag.text}`, gradeChecks(grade));
  if (stopped_at === null) return byChecks(gradeChecks(grade), 'The case is resolved.');
  const { summary, error } = isObject(adoption) ? adoption : ({} as JsonObject);
  return byChecks([{ check: 'adoption', passed: false, detail: String(summary ?? (isObject(error) && error.detail)) }]);
}

const phaseChecks = (phases: unknown): Checks =>
  listOf(phases).map(({ phase, problems }) => {
    const texts = Array.isArray(problems) ? problems : [];
    return {
      check: String(phase),
      passed: texts.length === 0,
      detail: texts.join('; ') || 'Nobody was woken wrongly, and all saw the run.',
    };
  });

function ofValue(command: Command, value: JsonObject, word: string): TrialVerdict {
  if (command === 'run') return workflowVerdict(value);
  if (command === 'case run') return caseVerdict(value);
  if (command === 'owners') return byChecks(phaseChecks(value.phases));
  if (command === 'repair-specs') return byChecks(stepChecks(value.steps));
  if (command === 'diagnose' && value.side === 'concorde')
    return byChecks([{ check: 'concorde', passed: false, detail: String(value.detail) }]);
  if (command === 'diagnose') return noVerdict(String(value.side), String(value.detail));
  if (command === 'grade' && 'resolved' in value) return byChecks(gradeChecks(value), 'The case is resolved.');
  if (command === 'grade')
    return byChecks([
      { check: 'valid', passed: value.valid === true, detail: String(value.problems) || 'The case is fit.' },
    ]);
  const outcome = outcomeSchema.safeParse(value.outcome).data;
  if (command.startsWith('session') && outcome)
    return byChecks(
      [{ check: outcome.cause, passed: outcome.status === 'completed', detail: outcome.detail }],
      outcome.detail,
    );
  const checks = checksIn(value.evaluation ?? value);
  return byChecks(checks, checks.length > 0 ? undefined : String(value.detail ?? `It ended as "${word}".`));
}

/** The steps of a preparation that are Concorde's own. Their failure is a finding. */
const CONCORDES_STEPS = ['install', 'propose', 'apply', 'task-open'];

const isFinding = ({ code, step, concorde_code, outcome, stopped }: ErrorBody): boolean =>
  (['run_failed', 'no_result', 'unreadable_result'].includes(code) && !stopped) ||
  (code === 'command_failed' && (CONCORDES_STEPS.includes(String(step)) || concorde_code !== undefined)) ||
  (isObject(outcome) && outcome.status === 'failed');

export function verdictOfAnswer(command: Command, answer: Answer): TrialVerdict {
  const told = 'error' in answer ? answer.error : answer.value;
  const verdict: TrialVerdict =
    'error' in answer
      ? {
          ...noVerdict(answer.error.code, answer.error.detail),
          status: isFinding(answer.error) ? 'failed' : 'unjudged',
        }
      : ofValue(command, answer.value, answer.outcome);
  const outcome = outcomeSchema.safeParse(told.outcome).data;
  return outcome?.status === 'unjudged'
    ? noVerdict(outcome.cause, outcome.detail, command.startsWith('session') ? [] : verdict.checks)
    : verdict;
}

/** `status` is null if the program never started, and negative for a signal. */
export function judgeVerdict(status: number | null, said: string, wasOverdue: boolean): TrialVerdict {
  if (status === null) return noVerdict('judge_not_run', `The judge could not be started: ${said}`);
  if (status < 0 && !wasOverdue) return noVerdict('judge_not_run', `The judge was killed by signal ${-status}.`);
  const how = wasOverdue ? 'was stopped at its time limit' : `exited with status ${status}`;
  const detail = `The judge ${how}${said.trim() ? `: ${said.trim()}` : '.'}`;
  return byChecks([{ check: 'judge', passed: status === 0, detail }], detail);
}
