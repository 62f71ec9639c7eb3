// The arms, compared step by step.
import type { VNode } from 'preact';
import { datasetByTest } from '../../domain/campaign/datasets.js';
import type { Summary } from '../../domain/campaign/summary.js';
import { groupBy } from '../../domain/common/lists.js';
import { type Report, resultsOf } from '../model.js';
import { hashOf } from '../shared/address.js';
import { type StepFigures, type StepRow, stepRows } from '../step-figures.js';
import { dollars, duration } from '../wording.js';
import { Section, Table } from './section.js';

const MAX_ROWS = 60;

/** A dataset has one, for all its instances. */
export function stepTables(report: Report, { arms, tests }: Summary): [test: string, rows: StepRow[]][] {
  const judged = resultsOf(report).filter(({ status }) => status !== 'unjudged');
  const datasets = datasetByTest({ tests });
  return [...groupBy(judged, ({ test }) => datasets.get(test) ?? test)]
    .map(([test, results]): [string, StepRow[]] => [
      test,
      stepRows(
        results,
        arms.map(({ name }) => name),
      ),
    ])
    .filter(([, rows]) => rows.length > 0);
}

function Figures({ figures }: { figures: StepFigures | null }): VNode {
  if (figures === null) return <span class="aside">not reached</span>;
  const { good, reached, seconds, costUsd, badTrial } = figures;
  const tally = `${good}/${reached} ok`;
  return (
    <>
      {badTrial === null ? (
        tally
      ) : (
        <a class="problem" href={hashOf({ trial: `${badTrial}` })}>
          ✕ {tally}
        </a>
      )}{' '}
      <span class="aside">{[duration(seconds), costUsd !== null && dollars(costUsd)].filter(Boolean).join(' · ')}</span>
    </>
  );
}

function TestSteps({
  test,
  rows,
  arms,
  isOpen,
}: {
  test: string;
  rows: StepRow[];
  arms: Summary['arms'];
  isOpen: boolean;
}): VNode {
  return (
    <details class="arm-steps" open={isOpen}>
      <summary>{test}</summary>
      <Table label={`Steps of ${test}`}>
        <thead>
          <tr>
            <th scope="col">Step</th>
            {arms.map(({ name }) => (
              <th scope="col">{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, MAX_ROWS).map((row) => (
            <tr>
              <th scope="row">{row.step}</th>
              {row.arms.map((figures, column) => (
                <td>
                  <p class="arm-name">{arms[column]?.name}</p>
                  <Figures figures={figures} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </Table>
      {rows.length > MAX_ROWS && <p class="aside">Left out: {rows.length - MAX_ROWS} more steps.</p>}
    </details>
  );
}

const hasTrouble = (rows: StepRow[]): boolean =>
  rows.some(({ arms }) => arms.some((one) => one && one.good < one.reached));

/** The first test in which a step went wrong is open. */
export function ArmSteps({ tables, summary }: { tables: ReturnType<typeof stepTables>; summary: Summary }): VNode {
  const open = Math.max(
    0,
    tables.findIndex(([, rows]) => hasTrouble(rows)),
  );
  return (
    <Section id="steps" title="Step by step">
      <p class="aside">
        Of the judged trials that took a step: how many ended it ok, its mean time, and its workers' mean cost.
      </p>
      {tables.map(([test, rows], index) => (
        <TestSteps test={test} rows={rows} arms={summary.arms} isOpen={index === open} />
      ))}
    </Section>
  );
}
