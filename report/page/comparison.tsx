// Two trials side by side.
import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { withoutVolatile } from '../../domain/common/volatile.js';
import { Badge } from '../shared/badge.js';
import type { Line, StepView, TrialRow } from '../shared/views.js';
import { count } from '../shared/words.js';
import { type Alignment, align, type Pair, type Section } from './alignment.js';
import { attemptsOf } from './data.js';
import { Fold, PlaceLink, usePlace } from './parts.js';
import { Entry } from './transcript.js';

const FIRST = 'first';
/** How many equal entries stay in sight around a difference. */
const CONTEXT = 1;

function Row({
  pair,
  first,
  children,
}: {
  pair: Pair<unknown>;
  first: Alignment['first'];
  children: ComponentChildren[];
}): VNode {
  const classes = usePlace(
    pair === first ? FIRST : '',
    `pair${pair.differs ? ' differs' : ''}${pair === first ? ' is-first' : ''}`,
  );
  return (
    <div class={classes}>
      {pair === first && <b class="flag">First difference</b>}
      {children.map((side) => (
        <div>{side || <i class="aside">nothing here</i>}</div>
      ))}
    </div>
  );
}

/** The first line of a text that the other side lacks, since a long text would hide it. */
function ownLine(line: Line | undefined, other: Line | undefined): string | undefined {
  const linesOf = (one: Line | undefined): string[] =>
    [one?.text ?? ''].flat().flatMap((text) => (typeof text === 'string' ? text.split('\n') : []));
  const others = new Set(linesOf(other).map(withoutVolatile));
  return linesOf(line).length > 3 && other
    ? linesOf(line).find((text) => !others.has(withoutVolatile(text)))
    : undefined;
}

function Entries({ section: { rows, role }, first }: { section: Section; first: Alignment['first'] }): VNode {
  const side = (line: Line | undefined, other: Line | undefined, isFirst: boolean): ComponentChildren => {
    const own = isFirst ? ownLine(line, other) : undefined;
    return line && [<Entry line={line} of={role} />, own && <p class="said own-line">{own.slice(0, 600)}</p>];
  };
  const row = (pair: Pair<Line>): VNode => (
    <Row pair={pair} first={first}>
      {side(pair.left, pair.right, pair === first)}
      {side(pair.right, pair.left, pair === first)}
    </Row>
  );
  const runs: { isShown: boolean; rows: Pair<Line>[] }[] = [];
  for (const [index, pair] of rows.entries()) {
    const isShown = rows.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some(({ differs }) => differs);
    if (runs.at(-1)?.isShown === isShown) runs.at(-1)?.rows.push(pair);
    else runs.push({ isShown, rows: [pair] });
  }
  const folded = (same: Pair<Line>[]): VNode => (
    <Fold class="same" summary={`${count(same.length, 'entry', 'entries')} without a difference`}>
      {() => same.map(row)}
    </Fold>
  );
  return <>{runs.map((run) => (run.isShown ? run.rows.map(row) : folded(run.rows)))}</>;
}

function SectionFold({ section, first }: { section: Section; first: Alignment['first'] }): VNode {
  const { name, role, rows } = section;
  const [differences, hasFirst] = [rows.filter(({ differs }) => differs).length, rows.some((pair) => pair === first)];
  const alone = (['left', 'right'] as const).find((side) => rows.length > 0 && rows.every((pair) => !pair[side]));
  const state = alone
    ? `only on the ${alone === 'left' ? 'right' : 'left'}`
    : differences === 0
      ? 'the same'
      : count(differences, 'difference');
  const summary = [
    <span class="aside">{role}</span>,
    ' ',
    <b>{name}</b>,
    ' ',
    <span class={differences > 0 ? 'problem' : 'aside'}>{state}</span>,
  ];
  return (
    <Fold class="transcript" summary={summary} isOpen={hasFirst} place={hasFirst ? FIRST : undefined}>
      {() => <Entries section={section} first={first} />}
    </Fold>
  );
}

const stepText = (step: StepView | undefined): ComponentChildren =>
  step && [step.label, ' ', <span class="aside">{[step.took, step.cost].filter(Boolean).join(' · ')}</span>];

const Head = ({ row: { trial, status, about, message } }: { row: TrialRow }): VNode => (
  <div>
    <b>#{trial}</b> <Badge tone={status} /> <span class="aside">{about}</span>
    {message && <p class="said">{message}</p>}
  </div>
);

function whereIs({ steps, sections, first }: Alignment): string {
  const step = steps.find((pair) => pair === first);
  const section = sections.find(({ rows }) => rows.some((pair) => pair === first));
  return step
    ? `the step ${(step.left ?? step.right)?.step}`
    : `the ${section?.role === 'output' ? 'output' : 'transcript'} "${section?.name}"`;
}

export function Comparison({ left, right }: { left: TrialRow; right: TrialRow }): VNode {
  const alignment = useMemo(() => align(attemptsOf(left.trial)[0], attemptsOf(right.trial)[0]), [left, right]);
  const { steps, sections, first } = alignment;
  return (
    <div class="comparison">
      <div class="pair heads">
        <Head row={left} />
        <Head row={right} />
      </div>
      <p id="first-difference">
        {first ? (
          <PlaceLink place={FIRST}>The first difference is in {whereIs(alignment)}.</PlaceLink>
        ) : (
          'No difference was found.'
        )}{' '}
        <span class="aside">
          Ids, times, hashes and a model's own wording do not count. Nor do entries that the page left out.
        </span>
      </p>
      {steps.length > 0 && (
        <div class="step-pairs">
          {steps.map((pair) => (
            <Row pair={pair} first={first}>
              {stepText(pair.left)}
              {stepText(pair.right)}
            </Row>
          ))}
        </div>
      )}
      <div>
        {sections.map((section) => (
          <SectionFold section={section} first={first} />
        ))}
      </div>
    </div>
  );
}
