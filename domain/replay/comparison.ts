// How a replay ended, beside its recording.
import { shorten } from '../common/text.js';
import type { Conversation } from '../recording/conversation.js';
import type { RecordedOutcome } from '../recording/recording.js';
import { Pairs } from '../recording/values.js';
import { sum } from '../statistics/statistics.js';
import type { Difference, Place, Replay } from './result.js';

/** `at` is the time by which it had happened. */
export type Timed = Difference & { at: number };

export interface Playback {
  conversations: (Conversation & { turns: number; played: number; wasReplaced: boolean })[];
  told: Timed[];
  stop: { place: Place; why: 'incomplete' | 'changed'; at: number } | null;
}

export interface Replayed {
  outcome: RecordedOutcome;
  /** When each of its steps began and ended, and whether it was under way when the replay stopped. */
  spans: { step: string; from: number; to: number; wasCut: boolean }[];
  /** When each product was last changed, where that is known. */
  changedAt: Map<string, number>;
  /** Real models took over. */
  isLive: boolean;
}

const MAX_DIFFERENCES = 20;
const MAX_DIFF_LENGTH = 6000;
const LAST = Number.MAX_SAFE_INTEGER;
const NOWHERE = { step: null, conversation: null, turn: null };

/** What is kept of a file. */
export const DIGEST = 'sha256 ';

const diffOf = (recorded: string, now: string): string | null => {
  const diff = new Pairs().compare(recorded, now);
  return diff && shorten(diff, MAX_DIFF_LENGTH);
};

function stepsOf(
  recorded: RecordedOutcome,
  { outcome, spans, isLive }: Replayed,
  { stop }: Playback,
): [Replay['steps'], Timed[]] {
  const names = [...new Set([...outcome.steps, ...recorded.steps].map(({ step }) => step))];
  const differences: Timed[] = [];
  const steps = names.map((step) => {
    const [old, own] = [recorded, outcome].map(({ steps: all }) => all.find((one) => one.step === step));
    const span = spans.find((one) => one.step === step);
    const isOpen = stop !== null && !isLive && (own === undefined || span?.wasCut === true);
    const diff = isOpen ? null : diffOf(old?.result ?? '', own?.result ?? '');
    const what =
      old && own
        ? old.status === own.status
          ? 'its result differs'
          : `it ended ${own.status}, and had ended ${old.status}`
        : `it ${own ? 'ran, and is not in the recording' : 'did not run'}`;
    // One that did not run was due after the last one before it that did.
    const earlier = recorded.steps.slice(
      0,
      Math.max(
        0,
        recorded.steps.findIndex((one) => one.step === step),
      ),
    );
    const at = span?.to ?? spans.findLast((one) => earlier.some((other) => other.step === one.step))?.to ?? 0;
    if (diff !== null) differences.push({ ...NOWHERE, step, kind: 'step', what, diff, at: span ? at : at + 1 });
    const status = isOpen && own ? 'stopped' : (own?.status ?? null);
    return { step, status, recorded_status: old?.status ?? null, changed: diff !== null };
  });
  return [steps, differences];
}

function productDifferences({ products: olds }: RecordedOutcome, { outcome, spans, changedAt }: Replayed): Timed[] {
  const { products } = outcome;
  return [...new Set([...Object.keys(products), ...Object.keys(olds)])].flatMap((name): Timed | [] => {
    const [old, own, at = LAST] = [olds[name], products[name], changedAt.get(name)];
    const isFile = [old, own].some((text) => text?.startsWith(DIGEST));
    const diff = isFile ? (old === own ? null : '') : diffOf(old ?? '', own ?? '');
    if (diff === null) return [];
    const what = `${name} ${!isFile || (old && own) ? 'differs' : own ? 'was changed, and had not been' : 'was not changed, and had been'}`;
    const step = spans.find(({ from, to }) => at >= from && at <= to)?.step ?? null;
    // A later step may have written the file again, so whatever else that step shows comes first.
    return {
      ...NOWHERE,
      step,
      kind: 'product',
      what,
      diff,
      at: (spans.find((one) => one.step === step)?.to ?? LAST - 1) + 0.5,
    };
  });
}

function verdictDifferences(recorded: RecordedOutcome, now: RecordedOutcome): Timed[] {
  const textOf = ({ verdict: { status, cause }, checks }: RecordedOutcome): string =>
    [`${status}: ${cause}`, ...checks.map(({ check, passed }) => `${check}: ${passed ? 'passed' : 'failed'}`)].join(
      '\n',
    );
  const diff = diffOf(textOf(recorded), textOf(now));
  return diff === null
    ? []
    : [{ ...NOWHERE, kind: 'verdict', what: 'the verdict or its checks differ', diff, at: LAST }];
}

const unusedIn = ({ conversations }: Playback, { spans }: Replayed): Timed[] =>
  conversations
    .filter(({ turns, played, wasReplaced }) => played < turns && !wasReplaced)
    .map(({ role, step, turns, played }) => ({
      ...{ step, conversation: role, turn: played + 1, kind: 'unused', diff: '' },
      what: `${turns - played} recorded answer(s) were not asked for`,
      at: (spans.find((one) => one.step === step)?.to ?? LAST - 1) + 0.25,
    }));

type Compared = Pick<Replay, 'replay' | 'verdict' | 'steps' | 'differences' | 'answers' | 'stopped_at' | 'live'>;

export function compareReplay(recorded: RecordedOutcome, now: Replayed, playback: Playback): Compared {
  const { stop, conversations, told } = playback;
  const [steps, ofSteps] = stepsOf(recorded, now, playback);
  const atEnd = stop
    ? []
    : [...productDifferences(recorded, now), ...unusedIn(playback, now), ...verdictDifferences(recorded, now.outcome)];
  const isReplayed = ({ at }: Timed): boolean => stop === null || at <= stop.at;
  const differences = [...told, ...ofSteps.filter(isReplayed), ...atEnd].sort((a, b) => a.at - b.at);
  return {
    replay: stop?.why ?? (differences.length > 0 ? 'changed' : 'same'),
    verdict: stop && !now.isLive ? 'unjudged' : now.outcome.verdict.status,
    steps,
    differences: differences.slice(0, MAX_DIFFERENCES).map(({ at: _, ...difference }) => difference),
    answers: {
      served: sum(conversations.map(({ played }) => played)),
      recorded: sum(conversations.map(({ turns }) => turns)),
    },
    stopped_at: stop?.place ?? null,
    live: now.isLive,
  };
}
