// An attempt's parts, phases, rounds, runs and workers as a tree, each with its time and its cost.
import type { Attempt, Period, Span } from '../../domain/campaign/attempt.js';
import { sumKnown } from '../../domain/claude/spending.js';
import { shorten } from '../../domain/common/text.js';
import type { StepView } from '../shared/views.js';
import { dollars, duration } from '../wording.js';
import { secondsFrom } from './excerpt.js';
import type { Places } from './transcript-views.js';

interface Node extends Period {
  kind: string;
  step?: string;
  /** Its own, without its children's. */
  costUsd?: number | null;
  place: string | null;
  children: Node[];
}

const byStart = (a: Period, b: Period): number => a.from - b.from;

const holdsOthers = ({ kind }: Node): boolean => kind === 'part' || kind === 'phase';

/** Each goes into the innermost part or phase in which it began. */
function nested(nodes: Node[]): Node[] {
  const [roots, open]: [Node[], Node[]] = [[], []];
  for (const node of nodes.toSorted(byStart)) {
    while ((open.at(-1)?.to ?? Number.POSITIVE_INFINITY) <= node.from) open.pop();
    (open.at(-1)?.children ?? roots).push(node);
    if (holdsOthers(node)) open.push(node);
  }
  return roots;
}

function nodesOf(attempt: Attempt, places: Places, origin: number): Node[] {
  const { timeline, parts = [], phases = [], workers = [] } = attempt;
  const at = ({ from }: Period, session?: string): string | null => places.atTime(secondsFrom(origin, from), session);
  const workerOf = (span: Span): (typeof workers)[number] | undefined => workers.find(({ id }) => id === span.id);
  const isInRun = (span: Span): boolean => timeline.some(({ id }) => id !== undefined && id === workerOf(span)?.run);
  const nodeOf = (span: Span): Node => {
    const { kind, id, step } = span;
    if (kind === 'worker')
      return { ...span, costUsd: workerOf(span)?.cost_usd, place: places.ofWorker(id), children: [] };
    if (kind !== 'run' || id === undefined) return { ...span, place: at(span), children: [] };
    const children = timeline.filter((one) => one.kind === 'worker' && workerOf(one)?.run === id).map(nodeOf);
    const worker = children.find(({ isGood }) => !isGood) ?? children[0];
    const output = places.ofOutput((name) => name.startsWith(`${step}: `));
    const [first, second] = worker?.isGood ? [output, worker.place] : [worker?.place, output];
    return { ...span, place: first ?? second ?? places.naming(id) ?? at(span), children };
  };
  const hasSession = ({ from, to }: Period): boolean =>
    timeline.some((one) => one.kind === 'round' && one.from >= from && one.from <= to);
  return [
    ...parts.map((part) => ({ ...part, kind: 'part', place: hasSession(part) ? at(part) : null, children: [] })),
    ...phases.map(({ marks, ...phase }) => {
      const children = marks.map((mark) => ({
        ...mark,
        place: at(mark, mark.session) ?? places.atEnd(mark.session),
        children: [],
      }));
      return { ...phase, kind: 'phase', place: children.find(({ isGood }) => !isGood)?.place ?? at(phase), children };
    }),
    ...timeline.filter((span) => !isInRun(span)).map(nodeOf),
  ];
}

const costOf = ({ costUsd, children }: Node): number | null => sumKnown([costUsd, ...children.map(costOf)]);

/** Each row is followed by its children. */
export function stepViews(attempt: Attempt, places: Places, origin: number): StepView[] {
  const rowsOf = (node: Node, depth: number): StepView[] => {
    const { kind, label, step, isGood, from, to, place, children } = node;
    const cost = costOf(node);
    const row = {
      ...{ depth, kind, label: shorten(label, 200), step, isGood, place },
      ...{ from: secondsFrom(origin, from), to: secondsFrom(origin, Math.max(from, to)) },
      ...{ took: to > from ? duration((to - from) / 1000) : '', cost: cost === null ? '' : dollars(cost) },
    };
    return [row, ...children.toSorted(byStart).flatMap((child) => rowsOf(child, depth + 1))];
  };
  return nested(nodesOf(attempt, places, origin)).flatMap((node) => rowsOf(node, 0));
}
