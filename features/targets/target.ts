// The one way to name what a command reads: an execution's id, a trial, a campaign, a project or a kept folder.
import { basename, dirname, join } from 'node:path';
import { primaryRoot } from '../../adapters/git/primary-root.js';
import { parseObject, textOrNull } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { EXECUTION_ID, PART_ID } from '../../domain/executions/execution.js';
import { Execution } from '../../engine/executions/execution.js';
import { folderOf } from '../../engine/executions/home.js';
import { exists, isDirectory, isFile, realPath, textAt } from '../../system/files/paths.js';
import { findCampaign } from '../campaign/find.js';
import type { Campaign } from '../campaign/store.js';
import { requireTrial } from '../campaign/trials.js';
import { RECORD_FILE } from '../owners/record.js';

export interface Caller {
  home: string;
  environment: Environment;
}

export interface TrialTarget {
  kind: 'trial';
  campaign: Campaign;
  trial: number;
  /** Null for its last. */
  attempt: number | null;
}

export type Target =
  | { kind: 'campaign'; campaign: Campaign }
  | TrialTarget
  | { kind: 'execution'; execution: Execution }
  | { kind: 'folder'; directory: string };

/** `<campaign>/3` or `<campaign>/3.2`, and the names that an attempt has in the store and among the executions. */
const TRIAL = /^(.+?)\/(?:trials\/|trial-)?(\d+)(?:\.(\d+)(?:\.json)?)?\/?$/s;

/** A relative path may look like an id, as `<campaign>/test-3.1` does. */
export const isExecutionId = (home: string, name: string): boolean =>
  EXECUTION_ID.test(name.replace(PART_ID, '')) && (!isDirectory(name) || exists(folderOf(home, name)));

export function findTrial({ home, environment }: Caller, name: string): TrialTarget | null {
  const [, named, trial, attempt] = TRIAL.exec(name) ?? [];
  const campaign = named === undefined ? null : findCampaign(home, named, environment);
  if (campaign === null) return null;
  requireTrial(campaign, Number(trial));
  return { kind: 'trial', campaign, trial: Number(trial), attempt: attempt === undefined ? null : Number(attempt) };
}

/** Any name that is nothing else is taken for a folder, which need not exist. */
export function findTarget(caller: Caller, name: string): Target {
  const { home, environment } = caller;
  const trial = findTrial(caller, name);
  if (trial) return trial;
  // The folder that holds a campaign's projects has the campaign's name.
  const names = name === '' ? [] : [name, basename(name)].filter((one) => one === name || EXECUTION_ID.test(one));
  const campaign = names.map((one) => findCampaign(home, one, environment)).find(Boolean);
  if (campaign?.exists) return { kind: 'campaign', campaign };
  if (isExecutionId(home, name)) return { kind: 'execution', execution: Execution.open(home, name) };
  const path = realPath(name);
  return { kind: 'folder', directory: isFile(path) && path.endsWith('.json') ? dirname(path) : path };
}

/** The trial that was given this directory, or this scenario's project. */
export function trialIn(caller: Caller, directory: string): TrialTarget | null {
  const [, campaign, attempt] = /\/(campaign-[\w-]+)\/test-(\d+\.\d+)(\/project)?$/.exec(rootOf(directory)) ?? [];
  return campaign === undefined ? null : findTrial(caller, `${campaign}/${attempt}`);
}

/** A task's worktree stands for its project. */
const rootOf = (directory: string): string =>
  basename(dirname(directory)) === 'worktrees' ? primaryRoot(directory) : directory;

/** Those that worked in a project or a scenario's directory, newest first. */
export function executionsIn(home: string, directory: string): Execution[] {
  const places = [directory, rootOf(directory)];
  return Execution.readable(home, Execution.allIds(home))
    .filter(({ project, record: { request } }) =>
      places.some((place) => project === place || ('directory' in request && request.directory === place)),
    )
    .sort((a, b) => b.record.createdAt - a.record.createdAt);
}

/** The execution that the record of a session or an owners case names, if this home has it. */
export function authorOf(home: string, directory: string): Execution | null {
  const record = ['session.json', RECORD_FILE].map((name) => textAt(join(directory, name))).find(Boolean);
  const id = textOrNull(parseObject(record ?? '')?.execution);
  return id === null ? null : (Execution.readable(home, [id])[0] ?? null);
}
