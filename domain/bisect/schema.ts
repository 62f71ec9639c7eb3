// A bisection is a campaign whose arms are commits, and whose trials are chosen as it goes.
import * as z from 'zod';

/** A trial of one test on one commit, by their places among the plan's tests and arms. */
export const probeSchema = z.object({ test: z.number(), commit: z.number() });
export type Probe = z.infer<typeof probeSchema>;

const sameFiles = z.array(z.string()).describe('The later commits that install the same files, and count as this one.');

export const bisectionPlanSchema = z.object({
  good: z.string(),
  bad: z.string(),
  confidence: z.number(),
  /** One for each arm. */
  commits: z.array(z.object({ subject: z.string(), sameFiles })),
  /** Its trials so far, in their order. */
  chosen: z.array(probeSchema),
});
export type BisectionPlan = z.infer<typeof bisectionPlanSchema>;

const commitSchema = z.object({
  commit: z.string(),
  subject: z.string(),
  probability: z.number().describe('That it is the first bad commit.'),
  passed: z.number(),
  failed: z.number(),
  skipped: z.boolean().describe('It does not build, or its trials could not be judged.'),
  same_files: sameFiles,
});
export type BisectedCommit = z.infer<typeof commitSchema>;

export const bisectionSchema = z.object({
  state: z
    .enum(['found', 'no_difference', 'stopped', 'running'])
    .describe('It is stopped by its budget, a pause or a cancel, or when only skipped commits could tell more.'),
  commit: z.string().nullable().describe('The first bad commit, if it was found.'),
  confidence: z.number().describe('The probability of no_difference in that state, and else of the likeliest commit.'),
  candidates: z
    .array(commitSchema)
    .describe('The likeliest commits, the likeliest first, as many as it takes to reach --confidence.'),
  trials: z.number(),
  detail: z.string().describe('The answer in a sentence.'),
  good: z.string(),
  bad: z.string(),
  no_difference: z.number().describe('The probability that the bad end is no worse than the good one.'),
  commits: z.array(commitSchema).describe('All that differ in what they install, from the good end to the bad one.'),
});
export type Bisection = z.infer<typeof bisectionSchema>;
