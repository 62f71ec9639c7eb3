// A replay beside its recording, for people.
import { differenceText, type Replay, replayText } from '../../domain/replay/result.js';
import { indented } from '../context/screen.js';

const MAX_DIFF_LINES = 40;
const MAX_OTHERS = 5;

function stepLines({ steps }: Replay): string[] {
  const rows = [
    ['Step', 'Recorded', 'Now'],
    ...steps.map((one) => [
      one.step,
      one.recorded_status ?? '-',
      `${one.status ?? '-'}${one.changed ? '  (changed)' : ''}`,
    ]),
  ];
  const widths = [0, 1].map((column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return steps.length === 0
    ? []
    : rows.map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')}`);
}

const SHOWN_START = 40;

/** Two long lines that differ are shown from shortly before the place where they part. */
const focused = (diff: string): string =>
  diff.replace(/^- (.{160,})\n\+ (.{160,})$/gm, (_, old: string, now: string) => {
    const from = Math.max(0, old.split('').findIndex((character, at) => character !== now[at]) - SHOWN_START);
    return [`- ${from > 0 ? '…' : ''}${old.slice(from)}`, `+ ${from > 0 ? '…' : ''}${now.slice(from)}`].join('\n');
  });

export function replayLines(replay: Replay): string[] {
  const [first, ...others] = replay.differences;
  const diff = first?.diff ? indented(focused(first.diff), '    ') : [];
  const { served, recorded } = replay.answers;
  return [
    ...stepLines(replay),
    `  ${served} of ${recorded} recorded answers were served.`,
    ...(first ? [`  The first difference: ${differenceText(first)}`, ...diff.slice(0, MAX_DIFF_LINES)] : []),
    ...(diff.length > MAX_DIFF_LINES ? [`    … and ${diff.length - MAX_DIFF_LINES} more lines`] : []),
    ...others.slice(0, MAX_OTHERS).map((other) => `  Then: ${differenceText(other)}`),
    ...(replay.root_cause
      ? [`  Its verdict's root cause: ${replay.root_cause.code}: ${replay.root_cause.detail.slice(0, 1000)}`]
      : []),
    ...replay.warnings.map((warning) => `  ${warning}`),
  ];
}

/** The last lines of the command. */
export const replayEnding = (replay: Replay, id: string): string[] => [
  ...replayLines(replay),
  ...(replay.replay === 'same' && replay.verdict === 'passed' ? [] : [`For more: concorde-e2e why ${id}`]),
  replayText(replay),
];
