// Each dataset's table, and the instances that it lacks.
import type { VNode } from 'preact';
import { leftOutText } from '../../domain/campaign/left-out.js';
import type { Dataset } from '../../domain/campaign/summary.js';
import { shorten } from '../../domain/common/text.js';
import { DATASET_HEADS, DATASET_LEGEND, datasetRows, datasetTitle } from '../datasets.js';
import { Section, Table, TableHead } from './section.js';

function OneDataset({ dataset, repeats }: { dataset: Dataset; repeats: number }): VNode {
  return (
    <>
      <h3>{datasetTitle(dataset, repeats)}</h3>
      <Table label={`Table of ${dataset.name}`}>
        <TableHead columns={DATASET_HEADS} />
        <tbody>
          {datasetRows(dataset).map(([arm, ...figures]) => (
            <tr>
              <th scope="row">{arm}</th>
              {figures.map((figure) => (
                <td>{figure}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </Table>
      {dataset.left_out.map((one) => (
        <p class="notice">Left out: {shorten(leftOutText(one), 1000)}</p>
      ))}
      {dataset.rows.map(
        ({ arm, predictions }) =>
          predictions.length > 0 && <p class="aside">{`Predictions of ${arm}: ${predictions.join(', ')}`}</p>,
      )}
    </>
  );
}

export const Datasets = ({ datasets, repeats }: { datasets: Dataset[]; repeats: number }): VNode => (
  <Section id="datasets" title="Datasets">
    {datasets.map((dataset) => (
      <OneDataset dataset={dataset} repeats={repeats} />
    ))}
    <p class="aside">{DATASET_LEGEND}</p>
  </Section>
);
