// The predictions of a file, and what their grades come to.
import * as z from 'zod';
import { errorBodySchema } from '../common/answer.js';
import { shorten } from '../common/text.js';
import type { GradedPrediction, GradedPredictions, PredictionCounts } from '../results/cases.js';

/** More would not fit in one workflow's history. */
export const MAX_PREDICTIONS = 5000;

export const listedSchema = z.object({
  instance: z.string(),
  model: z.string().nullable(),
  /** Its number among those that are run, from 1. Null for an empty patch, and for one with an `error`. */
  number: z.number().nullable(),
  /** Why it cannot be run. */
  error: errorBodySchema.nullable(),
});
export type Listed = z.infer<typeof listedSchema>;

function countsOf(graded: GradedPrediction[]): PredictionCounts {
  const count = (status: GradedPrediction['status']): number => graded.filter((one) => one.status === status).length;
  return {
    total: graded.length,
    resolved: count('resolved'),
    unresolved: count('unresolved'),
    empty: count('empty'),
    not_graded: count('not_graded'),
    flagged: graded.filter(({ flags }) => flags.length > 0).length,
  };
}

export const totalsOf = (predictions: string, instances: GradedPrediction[]): GradedPredictions => ({
  predictions,
  ...countsOf(instances),
  models: [...new Set(instances.map(({ model }) => model))].map((model) => ({
    model,
    ...countsOf(instances.filter((one) => one.model === model)),
  })),
  instances,
});

function countsLine({ model, total, resolved, flagged, ...rest }: GradedPredictions['models'][number]): string {
  const others = Object.entries({ unresolved: rest.unresolved, empty: rest.empty, 'not graded': rest.not_graded })
    .filter(([, count]) => count > 0)
    .map(([word, count]) => `, ${count} ${word}`);
  const doubted = flagged > 0 ? ` (${flagged} flagged)` : '';
  return `${model ?? 'No model named'}: ${resolved} of ${total} resolved${doubted}${others.join('')}`;
}

/** For people: each prediction that needs a look, and then a line for each model. */
export function summaryLines({ models, instances }: GradedPredictions): string[] {
  const remarks = instances.flatMap(({ instance, model, error, flags, applied_by }) => {
    const name = models.length > 1 && model !== null ? `${instance} of ${model}` : instance;
    return [
      ...(error ? [`${name} is not graded: ${error.code}: ${shorten(error.detail.replace(/\s+/g, ' '), 400)}`] : []),
      ...flags.slice(0, 1).map((flag) => `${name} is flagged: ${flag}`),
      ...(applied_by ? [`${name} was applied by ${applied_by}.`] : []),
    ];
  });
  return [...remarks, ...models.map(countsLine)];
}
