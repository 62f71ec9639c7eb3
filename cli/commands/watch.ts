import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { userRedactor } from '../../activities/claude/user-config.js';
import {
  type Snapshot,
  snapshotRecord,
  takeSnapshot,
  type WorkerCache,
  watchedStore,
} from '../../activities/concorde/watch.js';
import { leaseHolder } from '../../activities/executions/lease.js';
import { primaryRoot } from '../../activities/git/primary-root.js';
import { redactJson } from '../../domain/secrets.js';
import type { Context } from '../context.js';
import { Interrupt } from '../interrupt.js';
import { withExample } from '../options.js';
import { replying, success } from '../reply.js';
import { fitted, runTable } from '../run-table.js';

const REDRAW_MS = 500;

function look({ environment }: Context, store: string, cache?: WorkerCache): Snapshot {
  const [snapshot, redact] = [takeSnapshot(store, cache), userRedactor(environment)];
  return { ...snapshot, workers: redactJson(snapshot.workers, redact) };
}

/** Draws the runs until none is going and no command drives the project, or until interrupted. */
async function followRuns(context: Context, store: string): Promise<Snapshot> {
  const { home, screen } = context;
  const cache: WorkerCache = new Map();
  const interrupt = new Interrupt();
  const said = new Set<string>();
  for (;;) {
    const isDriven = leaseHolder(home, primaryRoot(store)) !== null;
    const snapshot = look(context, store, cache);
    const rows = runTable(snapshot, screen.isLive ? { now: Date.now(), columns: screen.columns } : null);
    screen.draw(fitted(rows, screen.rows - 1));
    for (const { id, text } of screen.isLive ? [] : rows) {
      const content = `${id} ${text.replace(/ +/g, ' ')}`;
      if (!said.has(content)) screen.say(text);
      said.add(content);
    }
    if (interrupt.status !== null || (!isDriven && snapshot.runs.every(({ state }) => state !== 'running')))
      return snapshot;
    await sleep(REDRAW_MS);
  }
}

export function addWatch(program: Command): void {
  const command = program
    .command('watch')
    .description("list a project's runs, their workers and its workflow steps")
    .argument('<project>', 'a project, or a worktree of one of its tasks')
    .option('--follow', 'draw a live table on stderr until nothing runs any more, then print');
  withExample(command, 'watch /tmp/concorde-e2e/test-requests --follow').action(
    replying(async (context, project: string, { follow }: { follow?: boolean }) => {
      const store = watchedStore(project);
      return success(snapshotRecord(follow ? await followRuns(context, store) : look(context, store)));
    }),
  );
}
