// Reads what Concorde records of its workers, below the folders of their runs. Any file may be missing or broken.
import { join } from 'node:path';
import * as z from 'zod';
import { parseObject } from '../../domain/common/json.js';
import { linkSchema } from '../../domain/concorde/error-chain.js';
import type { Run } from '../../domain/concorde/runs.js';
import { usageOf, type Worker, type WorkerRound } from '../../domain/concorde/workers.js';
import { isFile, namesIn, textAt } from '../../system/files/paths.js';

const text = z.string().nullable().catch(null);
const amount = z.number().min(0).nullable().catch(null);

/** An object whose fields all have a fallback, and so has one itself. */
const lenient = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess((value) => (typeof value === 'object' && !Array.isArray(value) && value) || {}, z.object(shape));

const workerTrace = lenient({
  status: z.string().catch('running'),
  error: linkSchema.nullable().catch(null),
  started_at: text,
  ended_at: text,
  metadata: lenient({
    operation: text,
    worker: text,
    backend: text,
    model: text,
    modules: z.array(z.string()).catch([]),
  }),
  content: lenient({ data: lenient({ local_model: text }) }),
});

const roundTrace = lenient({
  status: z.string().catch('running'),
  outcome: text,
  usage: lenient({
    tokens_in: amount,
    tokens_out: amount,
    tokens_cache_read: amount,
    tokens_cache_write: amount,
    cost_usd: amount,
  }),
  content: lenient({
    data: lenient({ session: text, exit: z.number().nullable().catch(null), transient: lenient({ error: text }) }),
  }),
});

const traceIn = (folder: string): unknown => parseObject(textAt(join(folder, 'trace.json')) ?? '');

function readRound(folder: string): WorkerRound {
  const { status, outcome, usage, content } = roundTrace.parse(traceIn(folder));
  const tokens = {
    input: usage.tokens_in ?? 0,
    output: usage.tokens_out ?? 0,
    cache_read: usage.tokens_cache_read ?? 0,
    cache_write: usage.tokens_cache_write ?? 0,
  };
  return {
    session: content.data.session,
    tokens: (usage.tokens_in ?? usage.tokens_out) === null ? null : tokens,
    costUsd: usage.cost_usd,
    isCutShort: status === 'running' || outcome === 'interrupted',
    exit: content.data.exit,
    transientError: content.data.transient.error,
  };
}

/** The place of a run, and whether it still goes on. */
export type RunPlace = Pick<Run, 'id' | 'folder' | 'state'>;

function readWorker(run: RunPlace, id: string): Worker {
  const folder = join(run.folder, 'workers', id);
  const { status, error, started_at, ended_at, metadata, content } = workerTrace.parse(traceIn(folder));
  const { operation, worker: name, modules, backend, model } = metadata;
  const rounds = namesIn(join(folder, 'rounds'))
    .sort((a, b) => Number(a) - Number(b))
    .map((number) => readRound(join(folder, 'rounds', number)));
  const last = rounds.findLast(({ isCutShort }) => !isCutShort);
  const transcript = join(folder, 'transcript.jsonl');
  return {
    ...{ id, run: run.id, operation, name, modules, backend, model, local_model: content.data.local_model },
    status: status === 'running' && run.state !== 'running' ? 'lost' : status,
    ...{ started_at, ended_at, ...usageOf(rounds, backend) },
    ...{ exit: last?.exit ?? null, transient_error: last?.transientError ?? null, error },
    transcript: isFile(transcript) ? transcript : null,
    folder,
  };
}

/** Oldest first. */
export const workersOf = (run: RunPlace): Worker[] =>
  namesIn(join(run.folder, 'workers'))
    .filter((name) => name.startsWith('w-'))
    .map((id) => readWorker(run, id))
    .sort((a, b) => (a.started_at ?? '9').localeCompare(b.started_at ?? '9'));
