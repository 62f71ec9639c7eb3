// Tests by arms.

import type { VNode } from 'preact';
import { shortCommit } from '../../domain/campaign/bisection-result.js';
import type { Cell, Summary } from '../../domain/campaign/summary.js';
import { meanCost } from '../costs.js';
import { rowsOf } from '../model.js';
import { hashOf } from '../shared/address.js';
import { Badge } from '../shared/badge.js';
import { count } from '../shared/words.js';
import { chance, duration, percent, range } from '../wording.js';
import { Section, Table } from './section.js';

const USUAL_KS = ['3', '10'];

function repeatedTries({ pass_at_k, pass_all_k }: Cell): string[] {
  const known = Object.keys(pass_at_k);
  const usual = known.filter((k) => USUAL_KS.includes(k));
  return (usual.length > 0 ? usual : known.slice(-1)).map(
    (k) => `pass@${k} ${percent(pass_at_k[k] ?? null)} · pass^${k} ${percent(pass_all_k[k] ?? null)}`,
  );
}

function Difference({ cell: { test, arm }, summary }: { cell: Cell; summary: Summary }): VNode | null {
  const found = summary.comparisons
    .find(({ candidate }) => candidate.name === arm)
    ?.tests.find((one) => one.test === test);
  if (found === undefined || found.baseline.judged === 0 || found.candidate.judged === 0) return null;
  const needed = found.repeats_needed === null ? '' : `; about ${found.repeats_needed} repeats would tell`;
  return (
    <p>
      <Badge tone={found.verdict} /> <span class="aside">{`corrected ${chance(found.adjusted_p)}${needed}`}</span>
    </p>
  );
}

function CellContent({ cell, summary }: { cell: Cell; summary: Summary }): VNode {
  const { test, arm, passed, failed, unjudged, pending, rate, interval } = cell;
  const cost = meanCost(cell);
  const asides = [
    ...repeatedTries(cell),
    `mean cost ${cost.total} · time ${duration(cell.mean_seconds)}`,
    cost.split,
    cell.unpriced_tokens > 0 && `${count(cell.unpriced_tokens, 'token')} at $0, of unknown cost`,
  ];
  return (
    <>
      <p>
        <strong class="rate">{percent(rate)}</strong>{' '}
        <a href={hashOf({ test, arm })}>{rate === null ? 'none judged' : `${passed}/${passed + failed} passed`}</a>{' '}
        {interval && <span class="aside">({range(interval)})</span>}
      </p>
      <Difference cell={cell} summary={summary} />
      {unjudged > 0 && (
        <p>
          <a href={hashOf({ test, arm, status: 'unjudged' })}>{unjudged} unjudged</a>, not counted
          {summary.datasets && ' here'}
        </p>
      )}
      {pending > 0 && <p>{pending} pending</p>}
      {asides.map((text) => text && <p class="aside">{text}</p>)}
    </>
  );
}

export function Grid({ summary }: { summary: Summary }): VNode {
  const { arms } = summary;
  const heads = arms.map(({ name, commit, model }, index) => {
    const facts = [
      index === 0 && arms.length > 1 && 'baseline',
      commit === null ? 'no Concorde' : shortCommit(commit),
      model,
    ];
    return (
      <th scope="col">
        {name}
        <p class="aside">{facts.filter(Boolean).join(' · ')}</p>
      </th>
    );
  });
  const rows = rowsOf(summary).map(({ test, type, cells }) => (
    <tr>
      <th scope="row">
        {test}
        <p class="aside">{type}</p>
      </th>
      {cells.map((cell, column) => (
        <td>
          <p class="arm-name">{arms[column]?.name}</p>
          {cell ? <CellContent cell={cell} summary={summary} /> : <p class="aside">not run in this arm</p>}
        </td>
      ))}
    </tr>
  ));
  return (
    <Section id="grid" title="Tests by arms">
      <Table label="Table of tests by arms">
        <thead>
          <tr>
            <th scope="col">Test</th>
            {heads}
          </tr>
        </thead>
        <tbody>{rows}</tbody>
      </Table>
      <p class="aside">
        Rates are of judged trials, with Wilson's 95% interval. pass@k is the chance that at least one of k tries
        passes, and pass^k that all of them do.
      </p>
    </Section>
  );
}
