// A campaign's plan, with every file read and every revision of Concorde pinned, and the order of its trials.

import * as z from 'zod';
import { bisectionPlanSchema } from '../bisect/schema.js';
import type { Source } from '../kinds/fields.js';
import { KINDS, kindOf, type Test, testSchema } from '../kinds/index.js';
import { limitsSchema } from '../session/limits.js';
import { leftOutSchema } from './left-out.js';

export const MAX_TRIALS = 10_000;

/** The validations of more would overfill the campaign's history. */
export const MAX_INSTANCES = 5000;

/** As an arm's `concorde`: the checkout with its uncommitted changes. */
export const WORKING_TREE = 'working-tree';

export const sourceOf = (test: Test): Source | null => kindOf(test).source(test);

const name = z.string();

/** `commit` is null for an arm without Concorde. */
const armSchema = z.object({
  name,
  commit: z.string().nullable(),
  model: z.string().nullable(),
  workerModel: z.string().nullable(),
  /** For the working tree: the repository of ours that holds its commit. */
  snapshot: z.string().optional(),
});
export type Arm = z.infer<typeof armSchema>;

export const budgetSchema = z.object({
  dollars: z.number().nullable(),
  seconds: z.number().nullable(),
  /** Of those that workers use at a price of $0. */
  tokens: z.number().optional(),
});
export type Budget = z.infer<typeof budgetSchema>;

/** All of a plan but its tests' contents, which may be large. */
export const outlineSchema = z.object({
  version: z.literal(1),
  name,
  /** A sentence that every report of it carries. */
  notice: z.string().nullable(),
  /** What was found at its start that may mislead. */
  warnings: z.array(z.string()).optional(),
  checkout: z.string().nullable(),
  /** The file that it was read from. */
  file: z.string().optional(),
  /** Each instance of a dataset is one. */
  tests: z.array(z.object({ name, type: z.string(), dataset: name.optional(), instance: z.string().optional() })),
  leftOut: z.array(leftOutSchema).optional(),
  /** The tests whose trials need not validate their case. */
  validated: z.array(name).optional(),
  arms: z.array(armSchema),
  repeats: z.number(),
  /** Those that it began with, if more were added. */
  firstRepeats: z.number().optional(),
  /** `repeats` is the most, and an arm gets no more trials once its comparison is over. */
  stopEarly: z.boolean().optional(),
  /** It began with `stopEarly`, and trials were added to it after it had ended. */
  wasAddedTo: z.boolean().optional(),
  /** With this, `repeats` says nothing. */
  bisection: bisectionPlanSchema.optional(),
  concurrency: z.number(),
  budget: budgetSchema,
  /** How often an unjudged trial is tried again, and after how many in a row for one cause the campaign pauses. */
  retries: z.number(),
  pauseAfter: z.number(),
  limits: limitsSchema,
});
export type Outline = z.infer<typeof outlineSchema>;

export const planSchema = outlineSchema.extend({ tests: z.array(testSchema) });
export type Plan = z.infer<typeof planSchema>;

export const canRun = (test: { type: string }, arm: Pick<Arm, 'commit'>): boolean =>
  arm.commit !== null || !KINDS[test.type as Test['type']].needsConcorde;

type Tests = Pick<Outline, 'tests' | 'arms' | 'bisection'>;

/** A replay is no sample, so it is played once, and counts towards no rate. */
export const isSample = ({ type }: { type: string }): boolean => type !== 'replay';

type Pair = { test: string; arm: string };

/** For a bisection, one for each trial that it has chosen. */
function pairsAmong({ tests, arms, bisection }: Tests, isWanted: typeof isSample): Pair[] {
  if (bisection)
    return tests.some(isWanted)
      ? bisection.chosen.map(({ test, commit }) => ({ test: tests[test]?.name ?? '', arm: arms[commit]?.name ?? '' }))
      : [];
  return tests
    .filter(isWanted)
    .flatMap((test) => arms.filter((arm) => canRun(test, arm)).map((arm) => ({ test: test.name, arm: arm.name })));
}

export const pairsOf = (outline: Tests): Pair[] => pairsAmong(outline, isSample);

/** They are the first trials, in this order. */
export const replayPairsOf = (outline: Tests): Pair[] => pairsAmong(outline, (test) => !isSample(test));

/** A bisection has only replays, or none. */
export const isReplayTrial = (outline: Tests, trial: number): boolean =>
  outline.bisection ? !outline.tests.some(isSample) : trial <= replayPairsOf(outline).length;

export const trialCount = (outline: Outline): number =>
  outline.bisection?.chosen.length ?? replayPairsOf(outline).length + pairsOf(outline).length * outline.repeats;

/** It is not known how many trials a bisection will take. */
export const mostTrials = (outline: Outline): number => (outline.bisection ? MAX_TRIALS : trialCount(outline));

/** Of a bisection, only the commits that it has tried. */
export function shownArms({ arms, bisection }: Outline): Arm[] {
  const tried = bisection && new Set(bisection.chosen.map(({ commit }) => commit));
  return arms.filter((_, index) => tried?.has(index) ?? true);
}

/** Repeat by repeat and test by test, with each arm first in turn, so that a campaign cut short is still fair. */
export function trialAt(outline: Outline, number: number): { test: number; arm: Arm; repeat: number } {
  const chosen = outline.bisection?.chosen.slice(0, number);
  const probe = chosen?.[number - 1];
  if (probe) {
    const repeat = chosen.filter(({ test, commit }) => test === probe.test && commit === probe.commit).length;
    return { test: probe.test, arm: outline.arms[probe.commit] as Arm, repeat };
  }
  const replays = replayPairsOf(outline);
  const replay = replays[number - 1];
  if (replay) {
    const arm = outline.arms.find((one) => one.name === replay.arm) as Arm;
    return { test: outline.tests.findIndex((one) => one.name === replay.test), arm, repeat: 1 };
  }
  const [trial, perRepeat] = [number - replays.length, pairsOf(outline).length];
  const round = Math.floor((trial - 1) / perRepeat);
  let place = (trial - 1) % perRepeat;
  for (const [index, test] of outline.tests.entries()) {
    const arms = outline.arms.filter((arm) => isSample(test) && canRun(test, arm));
    if (place < arms.length)
      return { test: index, arm: arms[(place + round + index) % arms.length] as Arm, repeat: round + 1 };
    place -= arms.length;
  }
  throw new Error(`there is no trial ${number}`);
}

/** All that a host needs to know of one attempt. */
export const assignmentSchema = z.object({
  /** The campaign's folder in the store. */
  folder: z.string(),
  trial: z.number(),
  attempt: z.number(),
  repeat: z.number(),
  test: testSchema,
  arm: armSchema,
  /** With its share of the budget in place of the limits on its spending. */
  limits: limitsSchema,
  /** When the campaign's time is up. */
  deadline: z.number().nullable(),
  validated: z.boolean().optional(),
});
export type Assignment = z.infer<typeof assignmentSchema>;
