import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { primaryRoot } from '../../adapters/git/primary-root.js';
import { redactJson } from '../../domain/common/secrets.js';
import { projectHolder } from '../../engine/executions/project-holder.js';
import { redactorOfHome } from '../../features/evidence/redactor.js';
import { projectNamed } from '../../features/targets/resolve.js';
import {
  type Snapshot,
  snapshotRecord,
  takeSnapshot,
  type WorkerCache,
  watchedRunStore,
} from '../../features/watch/snapshot.js';
import { TARGET, withExample } from '../arguments/options.js';
import type { Context } from '../context/context.js';
import { Interrupt } from '../context/interrupt.js';
import { replying, success } from '../context/reply.js';
import { fitted, runTable } from '../views/run-table.js';

const REDRAW_MS = 500;

function look({ home, environment }: Context, runStore: string, cache?: WorkerCache): Snapshot {
  const [snapshot, redact] = [takeSnapshot(runStore, cache), redactorOfHome(home, environment)];
  return redactJson(snapshot, redact);
}

/** Draws the runs until none is going and no command drives the project, or until interrupted. */
async function followRuns(context: Context, runStore: string): Promise<Snapshot> {
  const { home, screen } = context;
  const cache: WorkerCache = new Map();
  const interrupt = new Interrupt();
  const said = new Set<string>();
  for (;;) {
    const isDriven = projectHolder(home, primaryRoot(runStore)) !== null;
    const snapshot = look(context, runStore, cache);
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
    .argument('<target>', `${TARGET}; or a worktree of a task`)
    .option('--follow', 'draw a live table on stderr until nothing runs any more, then print');
  withExample(command, 'watch /tmp/concorde-e2e/test-requests --follow').action(
    replying(async (context, name, { follow }) => {
      const runStore = watchedRunStore(projectNamed(context, name));
      return success(snapshotRecord(follow ? await followRuns(context, runStore) : look(context, runStore)));
    }),
  );
}
