import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { procFile, until } from '../test/support/processes.js';
import { readJson } from '../test/support/stage.js';

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function seconds(action) {
  const began = performance.now();
  await action();
  return (performance.now() - began) / 1000;
}

/** The median of each named measurement. They take turns, so that a busy moment hits all alike. */
export async function medians(times, measurements) {
  const taken = Object.fromEntries(Object.keys(measurements).map((name) => [name, []]));
  for (let turn = 0; turn < times; turn += 1) {
    for (const [name, measure] of Object.entries(measurements)) taken[name].push(await measure());
  }
  return Object.fromEntries(Object.entries(taken).map(([name, values]) => [name, median(values)]));
}

const row = (name, measured, target) => `| ${name} | ${measured} | ${target} |`;

const amount = (value, unit) => `${value.toFixed(unit === 's' ? 3 : 1)} ${unit}`;

export const baseRow = (name, value, unit = 's') => `| ${name} | ${amount(value, unit)} | |`;

export const ratioRow = (name, value, base, most, unit = 's') =>
  row(name, `${amount(value, unit)}, ${(value / base).toFixed(1)}×`, most ? `${most}×` : '');

export const speedupRow = (name, value, base, least) =>
  row(name, `${amount(value, 's')}, ${(base / value).toFixed(1)}× faster`, `${least}× faster`);

export const limitRow = (name, value, most, unit = 's') => row(name, amount(value, unit), `${most} ${unit}`);

/** The most resident memory that a process has had so far, or 0 once it has ended. */
export const highWaterMegabytes = (pid) => Number(/VmHWM:\s*(\d+)/.exec(procFile(pid, 'status'))?.[1] ?? 0) / 1024;

/** Follows a process to its end. It is given by its pid, or by the record that a keeper will write of it. */
export async function peakMegabytes(process) {
  const pid =
    typeof process === 'number' ? process : await until(process, () => existsSync(process) && readJson(process).pid);
  let peak = 0;
  for (let now = highWaterMegabytes(pid); now > 0; now = highWaterMegabytes(pid)) {
    peak = now;
    await sleep(10);
  }
  return peak;
}

/** User and system time, the process's ended children included, at Linux's 100 ticks a second. */
function cpuSeconds(pid) {
  const fields = procFile(pid, 'stat').split(') ')[1].split(' ');
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / 100;
}

export async function cpuPercent(pids, action) {
  const used = () => pids.reduce((sum, pid) => sum + cpuSeconds(pid), 0);
  const before = used();
  const wall = await seconds(action);
  return (100 * (used() - before)) / wall;
}
