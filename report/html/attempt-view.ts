// What the page's script builds an opened trial from. All figures are worded here, so that it needs no rules of its own.

import type { Attempt, Span } from '../../domain/campaign/attempt.js';
import { clock, utcSeconds } from '../../domain/common/time.js';
import { type Worker, workerLabel } from '../../domain/concorde/workers.js';
import type { TrialStatus } from '../../domain/verdicts/verdict.js';
import { attemptCost, costText } from '../costs.js';
import { type Fact, factsOf, rootCauseFacts, setupFacts, workerError, workerFigures } from '../facts.js';
import { workerOf } from '../model.js';
import { shorten, visible } from '../text.js';
import { duration, instant, secondsOf } from '../wording.js';
import type { Line } from './excerpt.js';

const MAX_DETAIL_LENGTH = 4000;
const MAX_SPANS = 200;

export interface SpanView extends Pick<Span, 'kind' | 'label' | 'isGood'> {
  /** Percentages of the timeline's width. */
  left: number;
  width: number;
  time: string;
}

export interface TranscriptView {
  name: string;
  files: string[];
  lines: Line[];
}

export interface WorkerView {
  label: string;
  status: string;
  figures: string;
  error: string | null;
  transcript: TranscriptView | null;
  /** The root cause lies in it. */
  isBlamed: boolean;
}

export interface AttemptView {
  attempt: number;
  status: TrialStatus;
  cause: string;
  detail: string;
  rootCause: { code: string; detail: string; facts: Fact[] } | null;
  facts: Fact[];
  workers: WorkerView[];
  checks: Attempt['checks'];
  /** A string stands for spans that are left out. */
  timeline: (SpanView | string)[];
  /** Of its sessions. */
  transcripts: TranscriptView[];
}

const shown = (text: string): string => visible(shorten(text, MAX_DETAIL_LENGTH));

function timelineOf({ timeline, startedAt, endedAt }: Attempt): AttemptView['timeline'] {
  const spans = timeline.toSorted((a, b) => a.from - b.from);
  const start = Math.min(startedAt, spans[0]?.from ?? startedAt);
  const length = Math.max(1, spans.reduce((end, { from, to }) => Math.max(end, from, to), endedAt) - start);
  const share = (ms: number): number => Number(((100 * ms) / length).toFixed(2));
  const views: AttemptView['timeline'] = spans.map(({ kind, label, from, to, isGood }) => {
    const ms = Math.max(0, to - from);
    const time = kind === 'wake' ? clock(from - start) : `${clock(from - start)}, for ${duration(ms / 1000)}`;
    return { kind, label: visible(shorten(label, 200)), isGood, left: share(from - start), width: share(ms), time };
  });
  const excess = views.length - MAX_SPANS;
  if (excess > 0) views.splice(MAX_SPANS / 2, excess, `Left out here: ${excess} more.`);
  return views;
}

const shownFacts = (facts: Fact[]): Fact[] => facts.map(([name, value]) => [name, shown(value)]);

function workerView(worker: Worker, { rootCause }: Attempt, transcript: TranscriptView | null): WorkerView {
  const error = workerError(worker);
  return {
    label: shown(workerLabel(worker)),
    status: shown(worker.status),
    figures: shown(workerFigures(worker)),
    error: error && shown(error),
    transcript: transcript && { ...transcript, name: shown(worker.id) },
    isBlamed: rootCause?.worker === worker.id,
  };
}

/** `excerpts` has the lines of each of the attempt's transcripts. */
export function attemptView(attempt: Attempt, excerpts: Line[][]): AttemptView {
  const { rootCause, workers = [] } = attempt;
  const facts = factsOf({
    Started: attempt.startedAt > 0 ? instant(utcSeconds(attempt.startedAt)) : 'unknown',
    Time: duration(secondsOf(attempt)),
    Cost: costText(attemptCost(attempt)),
    Host: attempt.host,
    Directory: attempt.directory,
  });
  const transcripts = attempt.transcripts.map((files, index) => ({
    worker: workerOf(attempt, files),
    view: { name: shown(files.name), files: files.logs.map(({ file }) => shown(file)), lines: excerpts[index] ?? [] },
  }));
  return {
    attempt: attempt.attempt,
    status: attempt.status,
    cause: shown(attempt.cause),
    detail: shown(attempt.detail),
    rootCause: rootCause
      ? { code: shown(rootCause.code), detail: shown(rootCause.detail), facts: shownFacts(rootCauseFacts(attempt)) }
      : null,
    facts: shownFacts([...facts, ...setupFacts(attempt)]),
    checks: attempt.checks.map(({ check, passed, detail }) => ({ check: shown(check), passed, detail: shown(detail) })),
    workers: workers.map((worker) =>
      workerView(worker, attempt, transcripts.find((one) => one.worker === worker)?.view ?? null),
    ),
    timeline: timelineOf(attempt),
    transcripts: transcripts.filter(({ worker }) => worker === undefined).map(({ view }) => view),
  };
}
