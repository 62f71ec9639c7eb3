// A recording, replayed. It passes if nothing differs, and it is no sample: it counts towards no rate.
import * as z from 'zod';
import { sourceSchema } from '../recording/recording.js';
import { type Replay, replaySchema, replayText } from '../replay/result.js';
import { ifUnderstood, noVerdict, passedWith, rootCauseOf } from '../verdicts/checks.js';
import type { TrialVerdict } from '../verdicts/verdict.js';
import { name, PLANNED, text } from './fields.js';
import type { Kind } from './kind.js';

export const writtenReplay = z.strictObject({
  type: z.literal('replay'),
  name: name.optional(),
  recording: text.describe('A file that `replay save` wrote, or a folder of them. Each is a test.'),
  python: text.optional().describe('For the recording of a case: the interpreter, if it is not at the recorded path.'),
});

export const replayTest = z.object({
  type: z.literal('replay'),
  ...PLANNED,
  file: z.string(),
  digest: z.string(),
  source: sourceSchema,
  python: z.string().optional(),
});

function verdictOf(result: Replay): TrialVerdict {
  const { replay, verdict, recorded_verdict, root_cause: cause, differences, stopped_at, live } = result;
  const detail = replayText(result);
  if (replay === 'same' || (live && verdict === 'passed')) return passedWith(detail);
  const isDisturbed = stopped_at === null && verdict === 'unjudged' && recorded_verdict !== 'unjudged';
  if (cause && (live || isDisturbed))
    return { ...noVerdict(cause.code, detail), status: verdict, rootCause: { ...cause, evidence: [] } };
  const step = (differences[0] ?? stopped_at)?.step ?? null;
  return {
    status: 'failed',
    cause: replay,
    detail,
    checks: [],
    rootCause: rootCauseOf(`replay_${replay}`, detail, { step }),
  };
}

export const replayKind: Kind<z.infer<typeof writtenReplay>, z.infer<typeof replayTest>> = {
  needsConcorde: true,
  async resolve({ type, name: given, recording, python }, resolver) {
    const all = await resolver.recordings(recording, python);
    const nameOf = (own: string): string => (given === undefined ? own : all.length === 1 ? given : `${given}: ${own}`);
    return all.map((one) => ({ type, ...one, name: nameOf(one.name) }));
  },
  source: () => null,
  request: ({ digest, python }, { directory, concorde, recordings, limits: { timeout } }) => ({
    command: 'replay',
    ...recordings(digest),
    ...{ digest, python, directory, checkout: concorde?.checkout ?? null, overrides: { timeout }, thenLive: false },
  }),
  rule: () => ({ verdict: (value) => ifUnderstood(replaySchema, value, verdictOf) }),
};
