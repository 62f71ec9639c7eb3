// What `case run` answers.
import { basename, dirname, join, relative } from 'node:path';
import * as z from 'zod';
import type { ErrorBody } from '../../domain/errors.js';
import { type Answer, outcomeOf } from '../../domain/execution.js';
import type { JsonObject } from '../../domain/json.js';
import { failed, type Outcome, spoilsTest, unjudged } from '../../domain/outcome.js';
import { peeksIn, type Secret } from '../../domain/peeks.js';
import type { Environment } from '../../domain/secrets.js';
import { type Session, spendingIn } from '../../domain/session.js';
import { sessionOutcome } from '../../domain/session-record.js';
import { sumKnown } from '../../domain/spending.js';
import { accountOf } from '../../domain/verdicts/account.js';
import { digestLog } from '../claude/log.js';
import type { Execution } from '../executions/execution.js';
import { readRecord } from '../files/json.js';
import { homeOf, isInside } from '../files/paths.js';
import { hideGradeLogs } from '../grade/log.js';
import { findSession } from '../session/state.js';
import { changeOf, savePrediction } from './prediction.js';

/** The commit of `main` at which the session began. */
export const START_FILE = 'start.json';

const STEPS = ['validate', 'prepare', 'adopt', 'repair', 'work', 'grade'];
const MOST_FLAGS = 20;

function printedBy(execution: Execution, part: string): JsonObject | null {
  const answer = execution.part(part)?.result()?.answer;
  return answer === undefined ? null : 'value' in answer ? answer.value : answer;
}

/** How each step so far ended, in a word. */
const stepsOf = (execution: Execution): JsonObject[] =>
  STEPS.flatMap((step) => {
    const answer = execution.part(step)?.result()?.answer;
    return answer ? { step, outcome: outcomeOf(answer) } : [];
  });

/** An error does not hide how far the case came. */
export function abandonCaseRun(execution: Execution, error: ErrorBody): void {
  if (execution.record.request.command === 'case run')
    Object.assign(error, { case_steps: stepsOf(execution), cost_usd: costOf(execution) });
}

const sessionsOf = (execution: Execution): Session[] =>
  ['adopt', 'work'].flatMap((name) => execution.part(name) ?? []).flatMap((part) => findSession(part) ?? []);

export const costOf = (execution: Execution): number | null =>
  sumKnown(sessionsOf(execution).map((session) => spendingIn(session).total.cost_usd));

function outcomeOfCase(execution: Execution): Outcome {
  const graded = execution.part('grade')?.result()?.answer;
  // The tests kept to their time with the reference patch, so a timeout is the change's doing.
  if (graded && 'error' in graded && graded.error.code !== 'grade_timeout')
    return unjudged(graded.error.code, graded.error.detail);
  const outcomes = sessionsOf(execution).flatMap((session) => sessionOutcome(session) ?? []);
  const answers = ['adopt', 'work'].flatMap((name) => execution.part(name)?.result()?.answer ?? []);
  const limit = answers.map((answer) => accountOf(answer).limit).find((one) => one !== null);
  return (
    outcomes.find(spoilsTest) ??
    (limit && unjudged(limit.cause, limit.detail)) ??
    outcomes.at(-1) ??
    failed('adoption', 'The driver did not adopt the project.')
  );
}

function secretsOf(execution: Execution, caller: Environment): Secret[] {
  const { instanceFile, project, predictions, campaigns } = execution.request('case run');
  const spell = (path: string): string[] => [
    path,
    join(basename(dirname(path)), basename(path)),
    ...(isInside(path, homeOf(caller)) ? [`~/${relative(homeOf(caller), path)}`] : []),
  ];
  return [
    { what: 'instance_file', spellings: spell(instanceFile) },
    {
      what: 'other_results',
      spellings: [
        join(dirname(project), 'test-'),
        '../test-',
        ...(isInside(predictions, project) ? [] : spell(predictions)),
      ],
    },
    {
      what: 'home',
      spellings: [...spell(execution.home), `executions/${execution.rootId}`, ...(campaigns ? [campaigns] : [])],
    },
  ];
}

async function flagsOf(execution: Execution, caller: Environment): Promise<JsonObject[]> {
  const { project, url, concorde } = execution.request('case run');
  const secrets = secretsOf(execution, caller);
  const flags: JsonObject[] = [];
  for (const part of execution.parts()) {
    for (const { number, log } of findSession(part)?.rounds ?? []) {
      await digestLog(log, (event) => {
        const peeks =
          flags.length < MOST_FLAGS
            ? peeksIn(event, secrets, { project, origin: url, checkout: concorde?.checkout })
            : [];
        flags.push(...peeks.map((peek) => ({ step: basename(part.id), round: number, ...peek })));
      });
    }
  }
  return flags;
}

export async function recordCase(execution: Execution, caller: Environment): Promise<Answer> {
  const { project, grading, concorde, predictions, label } = execution.request('case run');
  const start = readRecord(execution.file(START_FILE), z.string());
  const patch = start === null ? '' : await changeOf(execution, start, caller);
  await savePrediction(predictions, {
    instance_id: grading.instance.id,
    model_name_or_path: label,
    model_patch: patch,
  });
  const flags = await flagsOf(execution, caller);
  const grade = printedBy(execution, 'grade');
  // The next case's session may look around.
  hideGradeLogs(project);
  if (grade?.log) grade.log = execution.part('grade')?.file('grade.log');
  const resolved = grade?.resolved === true;
  execution.saveNotes([
    ...(start === null ? ['The adoption did not end ok, so no session worked on the case.'] : []),
    ...(execution.part('grade')?.notes() ?? []),
    ...(flags.length > 0
      ? [
          'The transcript touches the instance file, another project or our home, so do not trust this verdict: see `flags`.',
        ]
      : []),
  ]);
  const value = {
    instance: grading.instance.id,
    project,
    with_concorde: concorde !== null,
    resolved,
    stopped_at: start === null ? 'adopt' : null,
    outcome: outcomeOfCase(execution),
    cost_usd: costOf(execution),
    flags,
    predictions,
    steps: stepsOf(execution),
    adoption: printedBy(execution, 'adopt'),
    repair: printedBy(execution, 'repair'),
    session: printedBy(execution, 'work'),
    grade,
  };
  return { value: execution.redact(value), outcome: resolved ? 'resolved' : 'unresolved' };
}
