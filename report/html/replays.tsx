// A campaign's replays, apart from its rates.
import type { VNode } from 'preact';
import { shorten } from '../../domain/common/text.js';
import type { Report } from '../model.js';
import { type ReplayRow, replayRows, verdictsText } from '../replays.js';
import { hashOf } from '../shared/address.js';
import { Badge } from '../shared/badge.js';
import { count } from '../shared/words.js';
import { Section, Table, TableHead } from './section.js';

const MAX_ROWS = 200;

function Row({ row, isRunning }: { row: ReplayRow; isRunning: boolean }): VNode {
  const { trial, test, arm, replay, result, news } = row;
  const isListed = isRunning || replay !== 'pending';
  return (
    <tr>
      <th scope="row">
        {isListed ? <a href={hashOf({ trial: `${trial}` })}>{test}</a> : test}
        <p class="aside">with {arm}</p>
      </th>
      <td>
        <Badge tone={isRunning ? 'running' : replay} />
      </td>
      <td>
        {result && verdictsText(result)}
        {result && <p class="aside">{`${result.answers.served} of ${count(result.answers.recorded, 'answer')}`}</p>}
      </td>
      <td>{replay !== 'pending' && shorten(news, 600)}</td>
    </tr>
  );
}

export function Replays({ report }: { report: Report }): VNode {
  const rows = replayRows(report);
  const running = new Set(report.running?.map(({ trial }) => trial));
  return (
    <Section id="replays" title="Replays">
      <Table label="Table of replays">
        <TableHead columns={['Recording', 'Replay', 'Verdict', 'First difference']} />
        <tbody>
          {rows.slice(0, MAX_ROWS).map((row) => (
            <Row row={row} isRunning={running.has(row.trial)} />
          ))}
        </tbody>
      </Table>
      <p class="aside">
        {rows.length > MAX_ROWS && `Left out: ${count(rows.length - MAX_ROWS, 'more replay')}. `}A replay gets the
        recorded answers in place of a model's. It is no new sample, and counts towards no rate.
      </p>
    </Section>
  );
}
