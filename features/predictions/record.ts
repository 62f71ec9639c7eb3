// What `grade --predictions` answers.

import type { Answer } from '../../domain/common/answer.js';
import { type Listed, summaryLines, totalsOf } from '../../domain/predictions/predictions.js';
import { predictionParts } from '../../domain/protocol/protocol.js';
import type { GradedPrediction, GradeRecord } from '../../domain/results/cases.js';
import type { Execution } from '../../engine/executions/execution.js';
import { remarksOf } from '../grade/explanation.js';
import { listOf } from './files.js';

function gradedOf(execution: Execution, { instance, model, number, error }: Listed): GradedPrediction {
  const blank = {
    instance,
    model,
    status: 'not_graded',
    flags: [],
    applied_by: null,
    grade: null,
    error,
  } satisfies GradedPrediction;
  if (number === null) return error ? blank : { ...blank, status: 'empty' };
  const names = predictionParts(number);
  const part = execution.part(names.grade) ?? execution.part(names.fetch);
  const answer = part?.result()?.answer;
  if (!part || !answer) throw new Error(`the prediction ${number} of ${execution.id} has no result`);
  if ('error' in answer) return { ...blank, error: answer.error, execution: part.id };
  const grade = answer.value as GradeRecord;
  return {
    ...blank,
    status: grade.resolved ? 'resolved' : 'unresolved',
    ...remarksOf(part),
    grade,
    execution: part.id,
  };
}

export async function recordPredictions(execution: Execution): Promise<Answer> {
  const graded = listOf(execution).map((listed) => gradedOf(execution, listed));
  const value = totalsOf(execution.request('grade --predictions').file, graded);
  execution.saveNotes(summaryLines(value));
  return { value: execution.redact(value), outcome: value.not_graded > 0 ? 'partly_graded' : 'graded' };
}
