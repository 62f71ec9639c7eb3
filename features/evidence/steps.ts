// The steps of an execution: its parts, and Concorde's runs.
import { basename } from 'node:path';
import { stepKeysOf } from '../../adapters/concorde/workflow-record.js';
import type { Attempt, Span } from '../../domain/campaign/attempt.js';
import { labelOf } from '../../domain/common/answer.js';
import type { Run } from '../../domain/concorde/runs.js';
import { resultSchema } from '../../domain/executions/execution.js';
import { verdictOfAnswer } from '../../domain/executions/verdict.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readIntact } from '../../system/files/json.js';

/** A run that never ended lasts until `endedAt`. */
export function runSpans(runs: Run[], endedAt: number): Span[] {
  const keys = stepKeysOf(runs);
  return runs.map(({ id, name, status, state, startedMicros, finishedAt }) => {
    const step = keys.get(id) ?? name ?? id;
    const [from, to] = [(startedMicros ?? 0) / 1000, finishedAt ?? endedAt];
    return { kind: 'run', id, step, label: `${step}: ${status ?? state}`, from, to, isGood: status === 'ok' };
  });
}

export const partsOf = (execution: Execution, endedAt: number): Attempt['parts'] =>
  execution
    .family()
    .slice(1)
    .map((part) => {
      const { createdAt, request } = part.record;
      const [step, result] = [basename(part.id), readIntact(part.file('result.json'), resultSchema)];
      const verdict = result && verdictOfAnswer(request.command, result.answer);
      const ending = result ? labelOf(result.answer) : 'running';
      return {
        step,
        // A workflow may end ok and still have failed.
        label: `${step}: ${ending === 'ok' && verdict?.status !== 'passed' ? verdict?.status : ending}`,
        from: createdAt,
        to: result?.endedAt ?? endedAt,
        isGood: verdict === null || verdict.status === 'passed',
      };
    });

/** By the last grade among these. */
export function gradedIn(family: Execution[]): Attempt['graded'] {
  const request = family.map(({ record }) => record.request).findLast((one) => 'grading' in one);
  if (request === undefined) return undefined;
  const { id: instance, baseCommit } = request.grading.instance;
  const subject = request.command === 'grade' ? request.subject : 'validate';
  return { instance, ref: subject === 'validate' ? null : 'ref' in subject ? subject.ref : `a patch on ${baseCommit}` };
}
