// Scenarios and their evaluations, for people.

import type { Findings } from '../../domain/dogfood/evaluation.js';
import type { Checked } from '../../domain/results/dogfood.js';
import { describeMismatch } from '../../features/dogfood/fault.js';
import { indented } from '../context/screen.js';

const mark = (isGood: boolean): string => (isGood ? '✓' : '✗');

export const findingLines = ({ findings }: Findings): string[] =>
  findings.flatMap(({ check, problems, found }) => [
    `${mark(problems.length === 0)} ${check.padEnd(18)}  ${problems.length === 0 ? found : ''}`.trimEnd(),
    ...problems.flatMap(({ text, diff }) => [...indented(text, '    '), ...(diff ? indented(diff, '    │ ') : [])]),
  ]);

export const isReady = ({ applies, unfinished }: Checked): boolean => applies === true && unfinished.length === 0;

export const checkedLines = (checked: Checked): string[] => [
  `${mark(isReady(checked))} ${checked.name}`,
  ...(checked.detail ? indented(checked.detail, '    ') : []),
  ...checked.unfinished.map((field) => `    ${field} is still to be filled in`),
  ...checked.edits.flatMap((misfit) => [
    `    ${describeMismatch(misfit)}`,
    ...(misfit.nearest ? indented(misfit.nearest.text, '    │ ') : []),
  ]),
];
