// Leads Concorde's workers to the scripted model. They inherit no address, so each backend gets it from a file.
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readRecord, writeRecord } from '../system/files/json.js';
import { commandLine } from '../system/processes/failure.js';
import { DUMMY_KEY } from './environment.js';
import type { Layout } from './layout.js';

/** The models of the stand-in's model map, with their dollars per million tokens. */
const PRICES = { 'fast-1': { input: 1, output: 5 }, 'deep-1': { input: 3, output: 15 } };

/** Concorde may pass a proxy on without its exception for loopback. */
const NO_PROXY = 'export NO_PROXY=127.0.0.1 no_proxy=127.0.0.1';

/** A worker may be starting the script meanwhile, so it is replaced in one step. */
function writeScript(file: string, lines: string[]): void {
  writeFileSync(`${file}.${process.pid}`, ['#!/bin/sh', ...lines, ''].join('\n'), { mode: 0o755 });
  renameSync(`${file}.${process.pid}`, file);
}

export function connectWorkers(layout: Layout, pi: string[] | null, modelUrl: string): void {
  const models = Object.entries(PRICES).map(([id, price]) => ({
    id,
    reasoning: true,
    cost: { ...price, cacheRead: 0, cacheWrite: 0 },
  }));
  mkdirSync(layout.piConfig, { recursive: true });
  writeRecord(join(layout.piConfig, 'models.json'), {
    providers: { rehearsal: { baseUrl: modelUrl, api: 'anthropic-messages', apiKey: DUMMY_KEY, models } },
  });
  if (pi) writeScript(layout.pi, [NO_PROXY, `exec ${commandLine(pi)} "$@"`]);
  else rmSync(layout.pi, { force: true });
  writeScript(layout.workerClaude, [
    NO_PROXY,
    `export ANTHROPIC_BASE_URL="\${ANTHROPIC_BASE_URL:-${modelUrl}}"`,
    `exec ${commandLine([join(layout.bin, 'claude')])} "$@"`,
  ]);
}

export function useClaudeBackend(checkout: string): void {
  const file = join(checkout, '.concorde/workers.json');
  const configuration = readRecord<{ default: object }>(file);
  writeRecord(file, { ...configuration, default: { ...configuration?.default, backend: 'claude' } });
}
