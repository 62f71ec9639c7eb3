// What a case keeps of its project before the session, and of the change after it.

import { join } from 'node:path';
import * as z from 'zod';
import { git } from '../../adapters/git/git.js';
import { leftOutSchema } from '../../domain/case/record-schema.js';
import { firstOf } from '../../domain/common/text.js';
import type { CaseResult } from '../../domain/results/cases.js';
import type { Execution } from '../../engine/executions/execution.js';
import { claimRecord, readRecord, writeRecord } from '../../system/files/json.js';
import { commitWork } from './commit-work.js';
import { KeptRepository, MAIN } from './kept-repository.js';

const [START_FILE, CHANGE_FILE] = ['start.json', 'change.json'];

const MAX_NAMED = 200;

const changeSchema = z.object({ commit: z.string(), leftOut: z.array(leftOutSchema), isReplaced: z.boolean() });
type Change = z.infer<typeof changeSchema>;

/** The commit of `main` at which the session began, if one did. */
export const startOf = (execution: Execution): string | null => readRecord(execution.file(START_FILE), z.string());

const findChange = (execution: Execution): Change | null => readRecord(execution.file(CHANGE_FILE), changeSchema);

function keptRepository(execution: Execution): KeptRepository {
  const { project } = execution.request('case run');
  const kept = new KeptRepository(join(execution.scratch, 'start.git'), project, execution.environment());
  kept.keep();
  return kept;
}

export async function noteStart(execution: Execution): Promise<void> {
  const { project } = execution.request('case run');
  claimRecord(execution.file(START_FILE), await git(['rev-parse', MAIN], project, execution.environment()));
  keptRepository(execution);
}

/** Makes the session's change the project's `main`. */
export async function commitChange(execution: Execution): Promise<void> {
  const { project, concorde } = execution.request('case run');
  const [kept, start] = [keptRepository(execution), startOf(execution) ?? MAIN];
  const worked = { project, start, onlyMerged: concorde !== null };
  const change = findChange(execution) ?? {
    ...(await commitWork(kept, worked, execution.environment())),
    isReplaced: false,
  };
  // A second attempt would no longer find what the first has left out.
  writeRecord(execution.file(CHANGE_FILE), change);
  if (await kept.publish(change.commit, start)) return;
  writeRecord(execution.file(CHANGE_FILE), { ...change, isReplaced: true });
  await kept.replaceOriginal(change.commit, execution.record.umask);
}

export function changeFields(execution: Execution): Pick<CaseResult, 'left_out' | 'repository_replaced'> {
  const change = findChange(execution);
  return { left_out: change?.leftOut.slice(0, MAX_NAMED) ?? [], repository_replaced: change?.isReplaced ?? false };
}

export function changeNotes(execution: Execution): string[] {
  const { leftOut = [], isReplaced } = findChange(execution) ?? {};
  return [
    ...(isReplaced ? ["The session left the project's .git unusable, so it was put back from a copy."] : []),
    ...(leftOut.length > 0 ? [`Left out of the change: ${firstOf(leftOut.map(({ path }) => path))}.`] : []),
  ];
}
