import { type AttemptView, dataIdOf, PAGE_DATA, type PageData } from '../shared/views.js';

const read = (id: string): unknown => JSON.parse(document.getElementById(id)?.textContent ?? 'null');

export const page = read(PAGE_DATA) as PageData;

const parsed = new Map<string, [AttemptView, ...AttemptView[]]>();

/** The last one first. */
export function attemptsOf(trial: string): [AttemptView, ...AttemptView[]] {
  const attempts = parsed.get(trial) ?? (read(dataIdOf(trial)) as [AttemptView, ...AttemptView[]]);
  parsed.set(trial, attempts);
  return attempts;
}
