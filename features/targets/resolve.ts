// From any target's name to the one thing that a command needs of it.
import { dirname, join } from 'node:path';
import { E2eError } from '../../domain/common/errors.js';
import { Execution } from '../../engine/executions/execution.js';
import { isKnown } from '../../engine/executions/finding.js';
import { exists, isDirectory } from '../../system/files/paths.js';
import { requireCampaign } from '../campaign/find.js';
import { attemptName, type Campaign } from '../campaign/store.js';
import { projectOf } from '../campaign/trial.js';
import { localExecution, runningIn, trialId } from '../campaign/trials.js';
import { PROJECT, RECORD } from '../dogfood/directory.js';
import { evidenceOf } from '../evidence/evidence.js';
import { FACTS_FILE, RECORD_FILE } from '../owners/record.js';
import {
  authorOf,
  type Caller,
  executionsIn,
  findTarget,
  findTrial,
  isExecutionId,
  type Target,
  type TrialTarget,
  trialIn,
} from './target.js';

function executionOfTrial(home: string, { campaign, trial, attempt }: TrialTarget): Execution | null {
  const isWanted = (one: { trial: number; attempt: number }): boolean =>
    one.trial === trial && one.attempt === (attempt ?? one.attempt);
  const stored = campaign.attempts(undefined, trial).findLast(isWanted);
  const id =
    runningIn(campaign).find(isWanted)?.id ??
    stored?.execution ??
    (stored && `${campaign.id}/trial-${attemptName(stored)}`);
  return id === undefined ? null : localExecution(home, id);
}

/** Null if this machine does not have it. For a project, it is the last command that worked there. */
export function executionOf(caller: Caller, target: Target): Execution | null {
  const { home } = caller;
  switch (target.kind) {
    case 'execution':
      return target.execution;
    case 'campaign':
      return Execution.readable(home, [target.campaign.ledger().execution])[0] ?? null;
    case 'trial':
      return executionOfTrial(home, target);
    case 'folder': {
      const own = authorOf(home, target.directory) ?? executionsIn(home, target.directory)[0];
      const trial = own ? null : trialIn(caller, target.directory);
      return own ?? (trial && executionOfTrial(home, trial));
    }
  }
}

/** An id is taken as it is, since its record may be damaged. */
export function executionIdOf(caller: Caller, name: string): string {
  const { home } = caller;
  if (isKnown(home, name)) return name;
  const target = findTarget(caller, name);
  if (target.kind === 'folder' && !isDirectory(target.directory)) return Execution.open(home, name).id;
  const execution = executionOf(caller, target);
  if (execution?.home === home) return execution.id;
  const detail = `${name} has no execution in ${home}: it has not begun, ran on another host, or was cleaned away.`;
  throw new E2eError('no_execution', `${detail} \`why\`, \`logs\` and \`report\` read what is kept of it.`);
}

export function campaignNamed(caller: Caller, name: string): Campaign {
  const trial = findTrial(caller, name) ?? (isDirectory(name) ? trialIn(caller, name) : null);
  return trial?.campaign ?? requireCampaign(caller.home, name, caller.environment);
}

function directoryOfTrial(home: string, target: TrialTarget): string {
  const { campaign, trial, attempt } = target;
  const request = executionOfTrial(home, target)?.request('trial');
  const stored = campaign.attempts(undefined, trial).findLast((one) => one.attempt === (attempt ?? one.attempt));
  const directory = request ? projectOf(request.test, request.directory) : stored?.directory;
  if (directory) return directory;
  throw new E2eError('no_project', `${trialId(campaign, trial)} has no project on this machine.`);
}

/** A path that names nothing of ours is given back as it is, for the command to use or refuse. */
export function projectNamed(caller: Caller, name: string): string {
  const target = findTarget(caller, name);
  if (target.kind === 'campaign')
    throw new E2eError(
      'no_project',
      `${name} is a campaign. Name one of its trials, as ${trialId(target.campaign, 1)}.`,
    );
  if (target.kind === 'execution') {
    const project = target.execution.family().findLast((one) => one.project !== null)?.project;
    if (project) return project;
    throw new E2eError('no_project', `${name} has no project.`);
  }
  const directory = target.kind === 'trial' ? directoryOfTrial(caller.home, target) : target.directory;
  if (exists(join(directory, RECORD))) return join(directory, PROJECT);
  return target.kind === 'trial' ? directory : (authorOf(caller.home, directory)?.project ?? name);
}

/** The directory that `dogfood prepare` made. */
export function scenarioNamed(caller: Caller, name: string): string {
  if (findTrial(caller, name) === null && !isExecutionId(caller.home, name)) return name;
  return dirname(projectNamed(caller, name));
}

/** The folder of the last session, or the owners case, that a target held. Such a folder has one of the `records`. */
function folderNamed(caller: Caller, name: string, records: string[]): string {
  const hasRecord = (folder: string): boolean => records.some((record) => exists(join(folder, record)));
  const target = findTarget(caller, name);
  if (target.kind === 'campaign' || (target.kind === 'folder' && hasRecord(target.directory))) return name;
  const candidates = target.kind === 'folder' ? executionsIn(caller.home, target.directory) : [];
  for (const execution of candidates.length > 0 ? candidates : [executionOf(caller, target) ?? []].flat()) {
    const logs = evidenceOf(execution, Date.now()).transcripts.flatMap(({ worker, logs }) => (worker ? [] : logs));
    const folder = logs.map(({ file }) => dirname(file)).findLast(hasRecord);
    if (folder !== undefined) return folder;
  }
  if (target.kind === 'folder') return name;
  throw new E2eError(
    'no_session',
    `${name} has left no ${records[0]} on this machine. \`logs\` shows what is kept of it.`,
  );
}

export const sessionNamed = (caller: Caller, name: string): string => folderNamed(caller, name, ['session.json']);

export const ownersCaseNamed = (caller: Caller, name: string): string =>
  folderNamed(caller, name, [RECORD_FILE, FACTS_FILE]);
