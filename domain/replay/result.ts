// What a replay finds.
import * as z from 'zod';
import { briefCauseSchema, verdictSchema } from '../verdicts/verdict.js';

const { status } = verdictSchema.shape;

export const placeSchema = z.object({
  step: z.string().nullable(),
  conversation: z.string().nullable().describe("Its role, as `the session` or an Operation's worker for its Modules."),
  turn: z.number().nullable().describe('From 1.'),
});
export type Place = z.infer<typeof placeSchema>;

export const MAX_DIFF_LENGTH = 6000;

export const differenceSchema = placeSchema.extend({
  kind: z
    .enum(['told', 'unused', 'step', 'product', 'verdict'])
    .describe(
      'A model was told something else, recorded answers were not asked for, or a step, a file or the verdict changed.',
    ),
  what: z.string(),
  diff: z.string().describe('Lines that begin with - are recorded, and those with + are of the replay.'),
});
export type Difference = z.infer<typeof differenceSchema>;

export const replaySchema = z
  .object({
    replay: z.enum(['same', 'changed', 'incomplete']),
    verdict: status.describe('Unjudged if it stopped for want of an answer.'),
    recorded_verdict: status,
    root_cause: briefCauseSchema.nullable().describe('Of the verdict.'),
    recorded_detail: z.string(),
    steps: z.array(
      z.object({
        step: z.string(),
        status: z.string().nullable().describe('Null if it did not run, and `stopped` if the recording ended in it.'),
        recorded_status: z.string().nullable(),
        changed: z.boolean(),
      }),
    ),
    differences: z.array(differenceSchema).describe('The first 20, oldest first.'),
    answers: z.object({ served: z.number(), recorded: z.number() }),
    stopped_at: placeSchema.nullable().describe('Where the recorded answers ran out, or --then-live left them.'),
    live: z.boolean().describe('Real models took over there.'),
    project: z.string(),
    recording: z.string(),
    warnings: z.array(z.string()),
  })
  .meta({ id: 'replay' });
export type Replay = z.infer<typeof replaySchema>;

/** As "the agent of step survey, turn 2". */
export const placeText = ({ step, conversation, turn }: Place): string =>
  [
    step !== null && !conversation?.includes(`step ${step}`) && `step ${step}`,
    conversation,
    turn !== null && `turn ${turn}`,
  ]
    .filter(Boolean)
    .join(', ');

export const differenceText = (difference: Difference): string =>
  [placeText(difference), difference.what].filter(Boolean).join(': ');

/** In a sentence or two. */
export function replayText({ replay, verdict, recorded_verdict, differences, stopped_at, live }: Replay): string {
  if (replay === 'same') return `The replay is the same as its recording: ${verdict}.`;
  const first = differences[0] ? ` The first difference: ${differenceText(differences[0])}.` : '';
  const verdicts = `The verdict is ${verdict === recorded_verdict ? `still ${verdict}` : `${verdict}, and was ${recorded_verdict}`}.`;
  if (stopped_at && live) return `Real models took over at ${placeText(stopped_at)}. ${verdicts}${first}`;
  if (stopped_at) return `The replay is incomplete: no answer is recorded for ${placeText(stopped_at)}.${first}`;
  return `The replay has changed. ${verdicts}${first}`;
}
