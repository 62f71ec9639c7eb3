// Marks projects as trusted in Claude Code's configuration.

import * as z from 'zod';
import { markTrusted } from '../../adapters/claude/trust.js';
import { git } from '../../adapters/git/git.js';
import { primaryRoot } from '../../adapters/git/primary-root.js';
import type { ResultOf } from '../../domain/results/index.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readRecord, writeRecord } from '../../system/files/json.js';

export async function trustProjects(execution: Execution): Promise<void> {
  const { config, directories } = execution.request('trust');
  execution.report({ step: 'Mark the projects as trusted' });
  // Claude Code looks a linked worktree up under its primary one, and ignores an entry of its own.
  const roots = new Set<string>();
  for (const directory of directories) {
    roots.add(primaryRoot(await git(['rev-parse', '--show-toplevel'], directory, execution.environment())));
  }
  // Kept, so that a second attempt does not take the first one's work for earlier trust.
  const markedFile = execution.file('marked.json');
  const marked = new Set(readRecord(markedFile, z.array(z.string())));
  await markTrusted(config, [...roots], (untrusted) => {
    for (const root of untrusted) marked.add(root);
    writeRecord(markedFile, [...marked]);
  });
  const trusted = [...roots].filter((root) => marked.has(root));
  const already = [...roots].filter((root) => !marked.has(root));
  execution.saveAnswer({ value: { config, trusted, already } satisfies ResultOf<'trust'>, outcome: 'trusted' });
}
