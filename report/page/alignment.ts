// Lines two attempts up, step by step and entry by entry, and finds where they first part.
import { diffArrays } from 'diff';
import type { AttemptView, Line, StepView, TranscriptView } from '../shared/views.js';

export interface Pair<Item> {
  left?: Item;
  right?: Item;
  differs: boolean;
}

export interface Section {
  name: string;
  role: TranscriptView['role'];
  rows: Pair<Line>[];
}

export interface Alignment {
  steps: Pair<StepView>[];
  sections: Section[];
  first: Pair<Line> | Pair<StepView> | null;
}

/** Past this many edits, two lists have next to nothing in common, and are simply set side by side. */
const MAX_EDITS = 2000;

/** Pairs the items with the same key, and what lies between those as it comes. */
function aligned<Item>(
  left: Item[],
  right: Item[],
  keyOf: (item: Item) => string,
): [Item | undefined, Item | undefined][] {
  const changes = diffArrays(left.map(keyOf), right.map(keyOf), { maxEditLength: MAX_EDITS }) ?? [];
  const pairs: [Item | undefined, Item | undefined][] = [];
  const [taken, passed] = [
    { left: 0, right: 0 },
    { left: 0, right: 0 },
  ];
  const takeUpTo = (leftEnd: number, rightEnd: number): void => {
    while (taken.left < leftEnd || taken.right < rightEnd)
      pairs.push([
        taken.left < leftEnd ? left[taken.left++] : undefined,
        taken.right < rightEnd ? right[taken.right++] : undefined,
      ]);
  };
  for (const { added, removed, count } of changes) {
    if (!added && !removed) takeUpTo(passed.left, passed.right);
    if (!added) passed.left += count;
    if (!removed) passed.right += count;
    if (!added && !removed) takeUpTo(passed.left, passed.right);
  }
  takeUpTo(left.length, right.length);
  return pairs;
}

/** Pairs the first of a name with the other side's first, and so on, in whatever order they come. */
function byName<Item>(
  left: Item[],
  right: Item[],
  nameOf: (item: Item) => string,
): [Item | undefined, Item | undefined][] {
  const unpaired = [...right];
  const pairs = left.map((item): [Item, Item | undefined] => {
    const at = unpaired.findIndex((other) => nameOf(other) === nameOf(item));
    return [item, at < 0 ? undefined : unpaired.splice(at, 1)[0]];
  });
  return [...pairs, ...unpaired.map((item): [undefined, Item] => [undefined, item])];
}

/** An entry without a time gets that of the next one. An output has none, and so comes last. */
function timed(view: TranscriptView | undefined): Line[] {
  let at = view?.lines.findLast((line) => line.at !== undefined)?.at;
  const lines = (view?.lines ?? []).toReversed().map((line) => {
    at = line.at ?? at;
    return { ...line, at };
  });
  return lines.reverse();
}

function sectionOf([left, right]: [TranscriptView | undefined, TranscriptView | undefined]): Section {
  const { name, role } = (left ?? right) as TranscriptView;
  const rows = aligned(timed(left), timed(right), ({ hash, kind }) => hash ?? kind).map(([a, b]) => ({
    left: a,
    right: b,
    differs: a?.hash !== b?.hash,
  }));
  return { name, role, rows };
}

type Difference = NonNullable<Alignment['first']>;

/** A step shows its difference when it ends. */
const timeOf = (item: Line | StepView): number => ('to' in item ? item.to : (item.at ?? Number.POSITIVE_INFINITY));

/** The two have different clocks, so each side has a first difference of its own. */
function earliest(differences: Difference[]): Difference | null {
  const firstOn = (side: 'left' | 'right'): Difference | undefined =>
    differences
      .flatMap((pair) => (pair[side] ? { pair, at: timeOf(pair[side]) } : []))
      .sort((a, b) => (a.at === b.at ? 0 : a.at - b.at))[0]?.pair;
  const [left, right] = [firstOn('left'), firstOn('right')];
  return (left?.right && right && !right.left ? right : left) ?? right ?? null;
}

export function align(left: AttemptView, right: AttemptView): Alignment {
  const stepsOf = ({ steps }: AttemptView): StepView[] =>
    steps.flatMap((one) => (typeof one === 'object' && one.step ? one : []));
  const steps = byName(stepsOf(left), stepsOf(right), ({ kind, step }) => `${kind} ${step}`).map(([a, b]) => ({
    left: a,
    right: b,
    differs: a?.label !== b?.label || a?.isGood !== b?.isGood,
  }));
  const sections = byName(left.transcripts, right.transcripts, ({ role, name }) => `${role} ${name}`).map(sectionOf);
  const rowsIn = (some: Section[]): Pair<Line>[] => some.flatMap(({ rows }) => rows);
  // A transcript that one side lacks is the effect of an earlier difference, such as a step that crashed.
  const shared = sections.filter(({ rows }) => rows.some((pair) => pair.left) && rows.some((pair) => pair.right));
  const inWorkers = rowsIn(shared.filter(({ role }) => role === 'worker'));
  const elsewhere = rowsIn(shared.filter(({ role }) => role !== 'worker'));
  const firstIn = (pairs: Difference[]): Difference | null => earliest(pairs.filter(({ differs }) => differs));
  // In the same tenth of a second, a worker comes before its step's end, and that before the session's news of it.
  return { steps, sections, first: firstIn([...inWorkers, ...steps, ...elsewhere]) ?? firstIn(rowsIn(sections)) };
}
