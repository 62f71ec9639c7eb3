// The files that show a failure, each with the last things in it.
import type { Attempt, OutputFile, TranscriptFiles } from '../../domain/campaign/attempt.js';
import { isRecordedAs } from '../../domain/campaign/replays.js';
import { redactAll } from '../../domain/common/redaction.js';
import type { Redactor } from '../../domain/common/secrets.js';
import { shorten } from '../../domain/common/text.js';
import type { Why } from '../../domain/results/why.js';
import { speakerOf, textOf } from '../../domain/transcripts/entry-text.js';
import { exists, isDirectory, isReadable, readExcerpt } from '../../system/files/paths.js';
import { lastEntries } from '../evidence/transcripts.js';

type Item = Why['evidence'][number];

const LAST_ENTRIES = 6;
const LAST_LINES = 12;
const MAX_LENGTH = 600;
const MAX_OUTPUTS = 4;

/** The worker in which the root cause lies, or else the last session or the one that was woken wrongly. */
function tellingTranscript({ rootCause, transcripts, phases = [] }: Attempt): TranscriptFiles | undefined {
  const session = phases.flatMap(({ marks }) => marks).find(({ isGood }) => !isGood)?.session;
  return (
    transcripts.find(({ worker }) => worker !== undefined && worker === rootCause?.worker) ??
    transcripts.findLast(
      ({ worker, name, isRecorded }) => worker === undefined && !isRecorded && name === (session ?? name),
    )
  );
}

function transcriptItem({ replay }: Attempt, files: TranscriptFiles, count: number, redact: Redactor): Item {
  const last = lastEntries(files, count)
    .map((entry) => redactAll(entry, redact))
    .map((entry) => `${speakerOf(entry)}: ${shorten(textOf(entry), MAX_LENGTH)}`);
  // A recorded answer may tell of a failure that is mended by now.
  const what = `transcript: ${files.name}${replay && !replay.live ? ', in which the model gives the recorded answers' : ''}`;
  return { what, file: files.logs.at(-1)?.file ?? '', last };
}

/** A run's result holds the chain, and the driver's stdout every call that it made. Neither ends in its news. */
function outputItem({ name, file }: OutputFile, redact: Redactor): Item {
  const text =
    isReadable(file) && !/result\.json$|^driver.*stdout$/.test(name) ? readExcerpt(file, redact).trimEnd() : '';
  const last = text === '' ? [] : text.split('\n').slice(-LAST_LINES);
  return { what: name, file, last: last.map((line) => shorten(line, MAX_LENGTH)) };
}

/** The recording's side of the first conversation that differs. */
function recordedItems({ replay, transcripts }: Attempt): Item[] {
  const role = [...(replay?.differences ?? []), replay?.stopped_at].find((place) => place?.conversation)?.conversation;
  return transcripts
    .filter((files) => isRecordedAs(files, role ?? null))
    .map(({ name, logs }) => ({ what: `transcript: ${name}`, file: logs[0]?.file ?? '', last: [] }));
}

export function evidenceFor(attempt: Attempt, redact: Redactor): Item[] {
  const { rootCause, outputs = [] } = attempt;
  const transcript = tellingTranscript(attempt);
  const isOfStep = ({ step }: OutputFile): boolean => step !== null && step === rootCause?.step;
  // Those of other runs, and of parts that ended well, such as a case's validation.
  const isBeside = ({ step }: OutputFile): boolean =>
    [...attempt.timeline, ...(attempt.parts ?? []).filter(({ isGood, step: name }) => isGood && name !== 'test')].some(
      (one) => one.step === step,
    );
  const telling = [
    ...outputs.filter(isOfStep).reverse(),
    ...outputs.filter((output) => !isBeside(output) && !isOfStep(output)).reverse(),
  ];
  const ofOutputs = telling.slice(0, MAX_OUTPUTS).map((output) => outputItem(output, redact));
  // A session that only passed a step's failure on has little to add.
  const isBystander = transcript?.worker === undefined && outputs.some(isOfStep);
  const own = transcript ? [transcriptItem(attempt, transcript, isBystander ? 1 : LAST_ENTRIES, redact)] : [];
  const items = isBystander ? [...ofOutputs, ...own] : [...own, ...ofOutputs];
  const others = (rootCause?.evidence ?? [])
    .filter((file) => exists(file) && !items.some((item) => item.file === file))
    .map((file) => ({ what: isDirectory(file) ? 'a folder' : 'a file', file, last: [] }));
  return [...items, ...recordedItems(attempt), ...others];
}
