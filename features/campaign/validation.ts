// A campaign's cases are validated before its first trial: each grading once, by a clone and a `grade --validate`.

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { Plan } from '../../domain/campaign/campaign.js';
import {
  type Exclusion,
  exclusionAfter,
  exclusionSchema,
  type LeftOut,
  leftOutText,
} from '../../domain/campaign/left-out.js';
import { type Grading, gradingSchema } from '../../domain/case/instance.js';
import type { Answer } from '../../domain/common/answer.js';
import { E2eError } from '../../domain/common/errors.js';
import { sourceOfCase } from '../../domain/kinds/case.js';
import type { Test } from '../../domain/kinds/index.js';
import { validationParts } from '../../domain/protocol/protocol.js';
import type { Execution } from '../../engine/executions/execution.js';
import type { Part } from '../../engine/lifecycle/hooks.js';
import { requireRecord, writeRecord } from '../../system/files/json.js';
import { runner } from './once.js';
import { storeProject } from './projects.js';
import { Campaign, digestOf } from './store.js';

/** In the execution's folder. Validations are counted from 1. */
export const gradingFile = (number: number): string => `grading-${number}.json`;
const outcomeFile = (number: number): string => `validation-${number}.json`;

/** By their digests. A trial on a host validates its case there, so only a dataset needs this beforehand. */
export const gradingsToValidate = (tests: Test[], onHosts: boolean): Map<string, Grading> =>
  new Map(
    tests.flatMap((test) =>
      test.type === 'case' && (test.dataset !== undefined || !onHosts)
        ? [[digestOf(gradingSchema.parse(test.grading)), test.grading]]
        : [],
    ),
  );

const outcomeSchema = exclusionSchema.or(z.literal('valid'));

function partsOfOne(execution: Execution, number: number, attempt: number, count: number): [string, Part][] {
  const names = validationParts(number, attempt);
  const project = join(execution.scratch, names.validate);
  const doing = `Validate instance ${number} of ${count}`;
  const file = execution.file(gradingFile(number));
  const grading = (): Grading => requireRecord(file, gradingSchema);

  /** Says whether another attempt would be of no use. */
  async function conclude(exclusion: Exclusion | null): Promise<boolean> {
    writeRecord(execution.file(outcomeFile(number)), exclusion ?? 'valid');
    await rm(project, { recursive: true, force: true });
    return exclusion?.reason !== 'not_validated';
  }

  async function takeClone(answer: Answer): Promise<boolean> {
    if ('value' in answer) return true;
    await conclude({ reason: 'not_validated', cause: answer.error.code, detail: answer.error.detail });
    return false;
  }

  async function takeValidation(answer: Answer): Promise<boolean> {
    const exclusion = exclusionAfter(answer);
    if (exclusion === null)
      await storeProject(Campaign.of(execution), sourceOfCase(grading()), runner(execution.environment()), project);
    // An error names its log itself.
    const logs = 'value' in answer ? ` Its logs are in ${execution.part(names.validate)?.folder}.` : '';
    return conclude(exclusion && { ...exclusion, detail: `${exclusion.detail}${logs}` });
  }

  const clone: Part['request'] = () => {
    const { repository, rev: revision } = sourceOfCase(grading());
    return { command: 'clone', project, repository, revision };
  };
  const validate: Part['request'] = () => ({ command: 'grade', project, grading: grading(), subject: 'validate' });
  return [
    [names.fetch, { doing, request: clone, take: takeClone }],
    [names.validate, { doing, request: validate, take: takeValidation }],
  ];
}

/** A campaign's trials are parts too, which its lanes make. */
export function campaignParts(execution: Execution): Record<string, Part> {
  const { count = 0, attempts = 0 } = execution.request('campaign run').validation ?? {};
  const upTo = (length: number): number[] => Array.from({ length }, (_, index) => index + 1);
  return Object.fromEntries(
    upTo(count).flatMap((number) => upTo(attempts).flatMap((attempt) => partsOfOne(execution, number, attempt, count))),
  );
}

function requireEnough({ tests, leftOut = [], pauseAfter }: Plan): void {
  const refuse = (why: string, which: LeftOut[]): never => {
    const detail = `${why} Nothing was paid for. ${which.slice(0, 3).map(leftOutText).join('\n')}${which.length > 3 ? `\n\`left_out\` has all ${which.length}.` : ''}`;
    throw new E2eError('invalid_case', detail, { left_out: leftOut });
  };
  if (tests.length === 0) refuse('No instance is left to run.', leftOut);
  const unchecked = leftOut.filter(({ reason }) => reason === 'not_validated');
  if (unchecked.length >= pauseAfter)
    refuse(
      `${unchecked.length} instances could not be validated. Mend the machine or the network, or raise \`pause_after\` to go on without them.`,
      unchecked,
    );
}

/** Without the instances that did not prove valid. A single case stays, and its trials say what is wrong with it. */
export function afterValidation(execution: Execution, plan: Plan): Plan {
  const { validation, onHosts } = execution.request('campaign run');
  if (validation === undefined) return plan;
  const outcomes = new Map(
    [...gradingsToValidate(plan.tests, onHosts).keys()].map((digest, index) => {
      const file = execution.file(outcomeFile(index + 1));
      return [digest, requireRecord(file, outcomeSchema)];
    }),
  );
  const [tests, validated, leftOut] = [[] as Test[], [] as string[], [...(plan.leftOut ?? [])]];
  for (const test of plan.tests) {
    const outcome = test.type === 'case' ? outcomes.get(digestOf(test.grading)) : undefined;
    if (outcome === 'valid' && !onHosts) validated.push(test.name);
    if (typeof outcome === 'object' && test.type === 'case' && test.dataset !== undefined)
      leftOut.push({ dataset: test.dataset, instance: test.grading.instance.id ?? '', ...outcome });
    else tests.push(test);
  }
  const left = { ...plan, tests, validated, leftOut };
  requireEnough(left);
  return left;
}
