// A project's checks files, and what Concorde records of each check that it runs.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { CheckRun, PlacedCheck } from '../../domain/case/checks.js';
import { parseObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { Argv } from '../../domain/protocol/job.js';
import { writeRecord } from '../../system/files/json.js';
import { namesIn, textAt } from '../../system/files/paths.js';
import { git } from '../git/git.js';
import { launcherOf } from './project.js';

export const CHECKS_TASK = 'configure-checks';
export const CHECKS_GOAL = "Configure the project's checks";

const FOLDER = '.concorde/checks';

/** It runs the checks of the task's Modules, and commits only if all pass. */
export const deliveryCommand = (project: string): Argv => [launcherOf(project), 'delivery'];

/** Makes these the worktree's only checks. They are staged, since a rule of the project's may ignore them. */
export async function writeChecks(worktree: string, checks: PlacedCheck[], caller: Environment): Promise<void> {
  await git(['rm', '-r', '-q', '-f', '--cached', '--ignore-unmatch', '--', FOLDER], worktree, caller);
  rmSync(join(worktree, FOLDER), { recursive: true, force: true });
  if (checks.length === 0) return;
  mkdirSync(join(worktree, FOLDER), { recursive: true });
  for (const owner of new Set(checks.map(({ module }) => module))) {
    const entries = checks.filter(({ module }) => module === owner).map(({ module, reason, ...entry }) => entry);
    writeRecord(join(worktree, FOLDER, `${owner}.json`), { checks: entries });
  }
  await git(['add', '-f', '--', FOLDER], worktree, caller);
}

const traceSchema = z.object({ status: z.string(), outcome: z.string().nullish() });

const foldersIn = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));

/** Those of the run itself, and those after its workers' rounds. */
export function checksOfRun(runFolder: string): CheckRun[] {
  const rounds = foldersIn(join(runFolder, 'workers')).flatMap((worker) => foldersIn(join(worker, 'rounds')));
  return [runFolder, ...rounds].flatMap((folder) =>
    namesIn(join(folder, 'checks')).flatMap((id) => {
      const trace = traceSchema.safeParse(parseObject(textAt(join(folder, 'checks', id, 'trace.json')) ?? '')).data;
      return trace ? { id, status: trace.outcome ?? trace.status } : [];
    }),
  );
}
