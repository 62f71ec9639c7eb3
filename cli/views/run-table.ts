import { groupBy } from '../../domain/common/lists.js';
import { clock } from '../../domain/common/time.js';
import type { Worker } from '../../domain/concorde/workers.js';
import { type Snapshot, shownPhase } from '../../features/watch/snapshot.js';
import { count } from '../../report/shared/words.js';
import { plain } from '../context/screen.js';
import { costLine, errorLine, workerLine } from './worker-lines.js';

export interface Row {
  /** Of the run or the worker that it shows. */
  id: string;
  text: string;
  /** A worker that ended well, which is the first to give way on a small screen. */
  isMinor?: boolean;
}

function workerRows(worker: Worker, columns: number | undefined): Row[] {
  const [id, error] = [`${worker.run}/${worker.id}`, errorLine(worker, columns && columns - 4)];
  const row = { id, text: `  ${workerLine(worker)}`, isMinor: worker.status === 'ok' };
  return error ? [row, { id, text: `    ${error}` }] : [row];
}

/** Each run with its workers, oldest first, under a header. On a terminal, it has the time that each run has taken. */
export function runTable(
  { runs, workers, workflows, problems }: Snapshot,
  terminal: { now: number; columns: number } | null,
): Row[] {
  const steps = new Map(Object.values(workflows).flatMap((list) => list.map((step) => [step.run, step] as const)));
  const rows = runs
    .toSorted((a, b) => (a.startedMicros ?? 0) - (b.startedMicros ?? 0))
    .map((run) => {
      const step = steps.get(run.id);
      const until = run.state === 'running' ? (terminal?.now ?? null) : run.finishedAt;
      const state = run.state === 'finished' ? run.status : [shownPhase(run), run.step].filter(Boolean).join(': ');
      const cells = [
        run.workspace ?? '-',
        step ? `${step.key}${step.superseded ? ' (superseded)' : ''}` : (run.name ?? run.id),
        state ?? '-',
        until === null || run.startedMicros === null ? '' : clock(until - run.startedMicros / 1000),
        run.summary ?? '',
      ];
      return { id: run.id, cells: cells.map(plain) };
    });
  const header = ['WORKSPACE', 'RUN', 'STATE', 'TIME', 'SUMMARY'];
  const widths = header.map((title, column) =>
    rows.reduce((most, { cells }) => Math.max(most, cells[column]?.length ?? 0), title.length),
  );
  const aligned = (cells: string[]): string =>
    cells
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd();
  const byRun = groupBy(workers, ({ run }) => run);
  const cost = costLine(null, workers);
  return [
    { id: '', text: aligned(header) },
    ...rows.flatMap(({ id, cells }) => [
      { id, text: aligned(cells) },
      ...(byRun.get(id) ?? []).flatMap((worker) => workerRows(worker, terminal?.columns)),
    ]),
    ...problems.map(({ detail }) => ({ id: '', text: `! ${detail}` })),
    ...(cost === null ? [] : [{ id: '', text: `${count(workers.length, 'worker')}: ${cost}` }]),
  ];
}

/** The header and as many of the latest rows as fit. */
export function fitted([header, ...rows]: Row[], height: number): string[] {
  const room = Math.max(1, height - 1);
  const dropped = new Set(rows.filter(({ isMinor }) => isMinor).slice(0, Math.max(0, rows.length - room)));
  const kept = rows.filter((row) => !dropped.has(row)).slice(-room);
  return [header?.text ?? '', ...kept.map(({ text }) => text)];
}
