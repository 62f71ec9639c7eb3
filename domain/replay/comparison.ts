// How a replay ended, beside its recording.
import { shorten } from '../common/text.js';
import type { Conversation } from '../recording/conversation.js';
import type { RecordedOutcome } from '../recording/recording.js';
import { Pairs } from '../recording/values.js';
import { sum } from '../statistics/statistics.js';
import { type Difference, MAX_DIFF_LENGTH, type Place, type Replay } from './result.js';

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
const LAST = Number.MAX_SAFE_INTEGER;
const NOWHERE = { step: null, conversation: null, turn: null };

/** What is kept of a file. */
export const DIGEST = 'sha256 ';

/** Follows a product's text, before the name of the step that wrote it last. */
export const WRITTEN_BY = '\n⟨written by⟩ ';

/** Ends the name of a product that the project's preparation left. */
export const AS_PREPARED = ' as prepared';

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
        : `it ${own ? `ended ${own.status}, and is not among the recorded runs` : 'did not run'}`;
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

/** A session may start its runs side by side, so only the order of a workflow's steps or a repair's counts. */
function orderDifferences(
  recorded: RecordedOutcome,
  { outcome, spans }: Replayed,
  { conversations }: Playback,
): Timed[] {
  const isOrdered = (step: string): boolean =>
    conversations.every(({ agent }) => agent !== 'session') ||
    conversations.some((one) => one.agent === 'relay' && one.step === step);
  const orderIn = ({ steps }: RecordedOutcome, other: RecordedOutcome): string[] =>
    steps.map(({ step }) => step).filter((step) => isOrdered(step) && other.steps.some((one) => one.step === step));
  const [olds, news] = [orderIn(recorded, outcome), orderIn(outcome, recorded)];
  const index = news.findIndex((step, at) => step !== olds[at]);
  const span = spans.find(({ step }) => step === news[index]);
  if (span === undefined) return [];
  const [what, diff] = [`it ran before ${olds[index]}, and had run after it`, diffOf(olds.join('\n'), news.join('\n'))];
  return [{ ...NOWHERE, step: span.step, kind: 'step', what, diff: diff ?? '', at: span.from }];
}

interface Changed {
  name: string;
  difference: Difference;
}

function changedProducts({ products: olds }: RecordedOutcome, { products }: RecordedOutcome): Changed[] {
  return [...new Set([...Object.keys(products), ...Object.keys(olds)])].flatMap((name): Changed | [] => {
    const isFile = [olds[name], products[name]].some((text) => text?.startsWith(DIGEST));
    const [old, own] = [olds[name], products[name]].map((text) => text?.split(WRITTEN_BY)[0]);
    const diff = isFile ? (old === own ? null : '') : diffOf(old ?? '', own ?? '');
    if (diff === null) return [];
    const what = `${name} ${!isFile || (old && own) ? 'differs' : own ? 'was changed, and had not been' : 'was not changed, and had been'}`;
    return { name, difference: { ...NOWHERE, kind: 'product', what, diff } };
  });
}

const isPrepared = (name: string): boolean => name.endsWith(AS_PREPARED);

/** Only where both know what their preparation left. */
function preparationDifferences(recorded: RecordedOutcome, { outcome }: Replayed): Timed[] {
  if (![recorded, outcome].every(({ products }) => Object.keys(products).some(isPrepared))) return [];
  return changedProducts(recorded, outcome)
    .filter(({ name }) => isPrepared(name))
    .map(({ difference }) => ({ ...difference, step: 'prepare', at: -1 }));
}

/**
 * A product is known only as it was at the end. So it counts against the later of the steps that wrote it last, then and
 * now, and is not compared if the replay stopped before the recorded one had ended.
 */
function productDifferences(recorded: RecordedOutcome, now: Replayed, { stop }: Playback): Timed[] {
  const { outcome, spans, changedAt } = now;
  const endOf = (step: string | null): number => spans.find((one) => one.step === step && !one.wasCut)?.to ?? LAST - 1;
  return changedProducts(recorded, outcome).flatMap(({ name, difference }): Timed | [] => {
    const at = changedAt.get(name) ?? LAST;
    const old = recorded.products[name]?.split(WRITTEN_BY)[1] ?? null;
    const own = spans.find(({ from, to }) => at >= from && at <= to)?.step ?? null;
    if (isPrepared(name) || (stop !== null && old === null)) return [];
    const step = old !== null && (own === null || endOf(old) > endOf(own)) ? old : own;
    // Whatever else that step shows comes first.
    return { ...difference, step, at: endOf(step) + 0.5 };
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
  const atEnd = stop ? [] : [...unusedIn(playback, now), ...verdictDifferences(recorded, now.outcome)];
  const isReplayed = ({ at }: Timed): boolean => stop === null || at <= stop.at;
  const onTheWay = [
    ...preparationDifferences(recorded, now),
    ...orderDifferences(recorded, now, playback),
    ...ofSteps,
    ...productDifferences(recorded, now, playback),
  ];
  const differences = [...told, ...onTheWay.filter(isReplayed), ...atEnd].sort((a, b) => a.at - b.at);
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
