// The kinds of test. One that is missing from the table, or from either list, does not compile.

import * as z from 'zod';
import type { Answer } from '../common/answer.js';
import { verdictBy } from '../verdicts/answer.js';
import type { TrialVerdict } from '../verdicts/verdict.js';
import { caseKind, caseTest, writtenCase } from './case.js';
import { dogfoodKind, dogfoodTest, writtenDogfood } from './dogfood.js';
import type { Kind } from './kind.js';
import { ownersKind, ownersTest, writtenOwners } from './owners.js';
import { replayKind, replayTest, writtenReplay } from './replay.js';
import { sessionKind, sessionTest, writtenSession } from './session.js';
import { workflowKind, workflowTest, writtenWorkflow } from './workflow.js';

export const writtenTestSchema = z.discriminatedUnion(
  'type',
  [writtenDogfood, writtenWorkflow, writtenOwners, writtenCase, writtenSession, writtenReplay],
  'must have the type dogfood, workflow, owners, case, session or replay',
);
export type WrittenTest = z.infer<typeof writtenTestSchema>;

export const testSchema = z.discriminatedUnion('type', [
  dogfoodTest,
  workflowTest,
  ownersTest,
  caseTest,
  sessionTest,
  replayTest,
]);
export type Test = z.infer<typeof testSchema>;

export const KINDS: {
  [Type in WrittenTest['type'] | Test['type']]: Kind<
    Extract<WrittenTest, { type: Type }>,
    Extract<Test, { type: Type }>
  >;
} = {
  dogfood: dogfoodKind,
  workflow: workflowKind,
  owners: ownersKind,
  case: caseKind,
  session: sessionKind,
  replay: replayKind,
};

export const kindOf = (test: Pick<Test, 'type'>): Kind<WrittenTest, Test> => KINDS[test.type];

/** Of the command that held a test. If it is passed and the test has a judge, the judge has the last word. */
export const verdictOfTest = (test: Test, answer: Answer): TrialVerdict => verdictBy(kindOf(test).rule(test), answer);
