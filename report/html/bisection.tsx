// How likely each commit of a bisection is to be the first bad one.
import type { VNode } from 'preact';
import type { Bisection as Figures } from '../../domain/bisect/schema.js';
import { rowsOfBisection } from '../bisection.js';
import { hashOf } from '../shared/address.js';
import { count } from '../shared/words.js';
import { percent } from '../wording.js';
import { Section, Table, TableHead } from './section.js';

export const Bisection = ({ bisection }: { bisection: Figures }): VNode => (
  <Section id="bisection" title="Commits, from the good end to the bad one">
    <Table label="Table of commits">
      <TableHead columns={['Commit', 'Chance that it is the first bad one', 'Trials', 'Subject']} />
      <tbody>
        {rowsOfBisection(bisection).map(({ commit, label, probability, trials }, place) => (
          <tr class={commit && commit.commit === bisection.commit ? 'culprit' : undefined}>
            <th scope="row">{commit ? <code>{label}</code> : <span class="aside">{label}</span>}</th>
            <td>
              <svg aria-hidden="true">
                <rect class="track" width="100%" height="100%" />
                <rect width={`${(probability * 100).toFixed(1)}%`} height="100%" />
              </svg>{' '}
              {place === 0 ? 'good end' : percent(probability)}
            </td>
            <td>{trials && <a href={hashOf({ arm: label })}>{trials}</a>}</td>
            <td>
              {commit?.subject}
              {commit?.same_files[0] && (
                <span class="aside">{` and ${count(commit.same_files.length, 'later commit')} with the same files`}</span>
              )}
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
    <p class="aside">{`The chance that the bad end is no worse than the good one: ${percent(bisection.no_difference)}.`}</p>
  </Section>
);
