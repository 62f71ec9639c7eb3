// What every format says of an attempt's root cause, its workers and its setup.

import type { Attempt } from '../domain/campaign/attempt.js';
import { distinct } from '../domain/campaign/setup.js';
import { deepestOf } from '../domain/concorde/error-chain.js';
import { tokenCount, unpricedTokensOf, unpricedWarning, type Worker, workerLabel } from '../domain/concorde/workers.js';
import { workerCost } from './costs.js';
import { type Report, resultsOf } from './model.js';
import type { Fact } from './shared/views.js';
import { count } from './shared/words.js';

/** Leaves out those that have no value. */
export const factsOf = (values: Record<string, string | null | undefined>): Fact[] =>
  Object.entries(values).flatMap(([name, value]): Fact[] => (value ? [[name, value]] : []));

/** Where the root cause lies, and what shows it. */
export function rootCauseFacts({ rootCause, workers }: Attempt): Fact[] {
  const worker = workers?.find(({ id }) => id === rootCause?.worker);
  // In a campaign that is the store's copy, which outlasts the project.
  const evidence = new Set([worker?.transcript ?? [], rootCause?.evidence ?? []].flat());
  return factsOf({
    Step: rootCause?.step,
    Worker: worker ? `${workerLabel(worker)} (${worker.id})` : rootCause?.worker,
    Evidence: [...evidence].join('\n'),
  });
}

export const setupFacts = ({ setup }: Attempt): Fact[] =>
  factsOf({
    "Sessions' models": setup?.models.join(', '),
    "Their agents' models": setup?.agentModels.join(', '),
    "Workers' models": distinct(Object.values(setup?.workerModels ?? {}).flat()).join(', '),
    Versions: Object.entries(setup?.versions ?? {})
      .map((pair) => pair.join(' '))
      .join(', '),
  });

export const gradedFacts = ({ graded }: Attempt): Fact[] =>
  factsOf({ Instance: graded?.instance, Graded: graded?.ref });

export function workerModel({ model, local_model }: Worker): string {
  if (model === null || local_model === null || model === local_model) return model ?? local_model ?? 'unknown model';
  return `${model} (${local_model})`;
}

/** As "fast (local/m) on pi · 2 rounds · 3,300 tokens · $0.012". */
export function workerFigures(worker: Worker): string {
  const { backend, rounds, tokens, unpriced_tokens } = worker;
  return [
    [workerModel(worker), backend].filter(Boolean).join(' on '),
    count(rounds, 'round'),
    tokens && count(tokenCount(tokens), 'token'),
    `cost ${workerCost(worker)}`,
    unpriced_tokens > 0 && `${count(unpriced_tokens, 'token')} at $0`,
  ]
    .filter(Boolean)
    .join(' · ');
}

/** The deepest link of its error. */
export function workerError({ error }: Worker): string | null {
  const link = error && deepestOf(error);
  return link && `${link.code}: ${link.detail}`;
}

export function warningsOf(report: Report): string[] {
  if (report.summary) return report.summary.warnings;
  const unpriced = unpricedTokensOf(resultsOf(report).flatMap(({ workers }) => workers ?? []));
  return unpriced > 0 ? [unpricedWarning(unpriced)] : [];
}
