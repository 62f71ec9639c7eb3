import type { CommandUnknownOpts } from 'commander';
import { type ErrorBody, messageOf, toErrorBody } from '../../domain/common/errors.js';
import { pretty } from '../../domain/common/json.js';
import type { ResultOf } from '../../domain/results/index.js';
import type { Write } from '../../features/session/show.js';
import { type Context, contextOf } from './context.js';

/** The one JSON object of a command, and its exit status. */
export interface Reply {
  /** A function writes the object piece by piece. */
  json: unknown;
  status: number;
  /** Called once the object has reached stdout. */
  printed?(): void;
}

export const success = (json: unknown): Reply => ({ json, status: 0 });

export const failure = (error: ErrorBody, status = 1): Reply => ({
  json: { error } satisfies ResultOf<'error'>,
  status,
});

const BATCH = 1 << 16;

async function print(json: unknown): Promise<void> {
  let [batch, hasBegun] = ['', false];
  const flush = (): Promise<void> =>
    new Promise((resolve, reject) => {
      process.stdout.write(batch, (error) => (error ? reject(error) : resolve()));
      [batch, hasBegun] = ['', true];
    });
  const write: Write = (text) => {
    batch += text;
    return batch.length > BATCH ? flush() : undefined;
  };
  try {
    await (typeof json === 'function' ? json(write) : write(pretty(json)));
  } catch (error) {
    // Once a part of the object is out, no other can take its place.
    if (hasBegun) process.stderr.write(`The output is incomplete: ${messageOf(error)}\n`);
    else process.stdout.write(pretty({ error: toErrorBody(error) }));
    throw error;
  }
  await flush();
}

/** The action of a command: runs the handler, prints its reply or its error, and exits. */
export function replying<Args extends unknown[]>(
  handler: (context: Context, ...args: Args) => Reply | Promise<Reply>,
): (this: CommandUnknownOpts, ...args: Args) => Promise<void> {
  return async function (...args) {
    let reply: Reply;
    let context: Context | undefined;
    try {
      context = await contextOf(this);
      reply = await handler(context, ...args);
    } catch (error) {
      reply = failure(toErrorBody(error));
    }
    context?.screen.settle();
    const unwritten = await print(reply.json).catch((error: unknown) => error);
    try {
      if (!unwritten) reply.printed?.();
    } finally {
      process.exit(unwritten ? reply.status || 1 : reply.status);
    }
  };
}
