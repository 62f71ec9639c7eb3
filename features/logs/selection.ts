// The part of an attempt's transcripts and outputs that belongs to one step.
import type { Attempt, OutputFile, Period, TranscriptFiles } from '../../domain/campaign/attempt.js';
import { isRecordedAs } from '../../domain/campaign/replays.js';
import { withoutLabel } from '../../domain/concorde/workflow-run.js';
import type { Entry } from '../../domain/transcripts/transcript.js';

export interface Source {
  files: TranscriptFiles;
  /** That of a worker's run. */
  step: string | null;
  /** Only the entries of these times are wanted. Null for all. */
  periods: Period[] | null;
}

export interface Selection {
  sources: Source[];
  outputs: OutputFile[];
}

const stepsIn = ({ parts = [], phases = [], timeline }: Attempt): (Period & { step?: string; id?: string })[] => [
  ...parts,
  ...phases,
  ...timeline,
];

export const stepKeys = (attempt: Attempt): string[] => [
  ...new Set(stepsIn(attempt).flatMap(({ step }) => step ?? [])),
];

const isKey = (step: string | null | undefined, key: string): boolean =>
  typeof step === 'string' && (step === key || withoutLabel(step) === key);

export const hasStep = (attempt: Attempt, key: string): boolean => stepKeys(attempt).some((step) => isKey(step, key));

const isDuring = (periods: Period[], at: number): boolean => periods.some(({ from, to }) => at >= from && at <= to);

/** A recorded conversation has no times. It belongs to the steps in which the replay differs from it. */
const isRecordedIn = ({ replay }: Attempt, files: TranscriptFiles, key: string): boolean =>
  [...(replay?.differences ?? []), replay?.stopped_at].some(
    (place) => place && isRecordedAs(files, place.conversation) && isKey(place.step, key),
  );

/** A step has its own workers, and what the sessions did while it lasted. */
export function select(attempt: Attempt, key: string | undefined): Selection {
  const { timeline, transcripts, workers = [], outputs = [] } = attempt;
  const runOf = (files: TranscriptFiles): Attempt['timeline'][number] | undefined => {
    const run = workers.find(({ id }) => id === files.worker)?.run;
    return timeline.find(({ id }) => id !== undefined && id === run);
  };
  if (key === undefined)
    return {
      sources: transcripts.map((files) => ({ files, step: runOf(files)?.step ?? null, periods: null })),
      outputs,
    };
  const periods = stepsIn(attempt).filter(({ step }) => isKey(step, key));
  const parts = periods.filter(({ id }) => id === undefined);
  const runs = timeline.filter(({ kind, step, from }) => kind === 'run' && (isKey(step, key) || isDuring(parts, from)));
  const sources = transcripts.flatMap((files): Source | [] => {
    const run = runOf(files);
    if (files.isRecorded) return isRecordedIn(attempt, files, key) ? { files, step: null, periods: null } : [];
    if (files.worker === undefined) return { files, step: null, periods };
    return run && runs.includes(run) ? { files, step: run.step ?? null, periods: null } : [];
  });
  return { sources, outputs: outputs.filter(({ step }) => isKey(step, key) || runs.some((run) => run.step === step)) };
}

/**
 * Says of each entry in turn whether it is wanted. A call is known to belong to a step by its answer, so it is held
 * back until then. An entry without a time goes with the one before it.
 */
export function entryFilter({ periods }: Source): (entry: Entry) => Entry[] {
  if (periods === null) return (entry) => [entry];
  const calls = new Map<string, { call: Entry; at: number; isShown: boolean }>();
  let at = 0;
  return (entry) => {
    at = entry.at ?? at;
    const isShown = isDuring(periods, at);
    if (entry.kind === 'call') calls.set(entry.id, { call: entry, at, isShown });
    const asked = entry.kind === 'output' ? calls.get(entry.id) : undefined;
    if (entry.kind !== 'output' || asked === undefined) return isShown ? [entry] : [];
    calls.delete(entry.id);
    if (asked.isShown) return [entry];
    return periods.some(({ from, to }) => asked.at <= to && at >= from) ? [asked.call, entry] : [];
  };
}
