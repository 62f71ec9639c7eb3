// What a trial is to do, from the store. A host runs only what a campaign's ledger has placed on it.

import { basename } from 'node:path';
import { type Assignment, trialAt } from '../../domain/campaign/campaign.js';
import { ledgerSchema, type Running } from '../../domain/campaign/ledger.js';
import { limitsWithin } from '../../domain/campaign/shares.js';
import { E2eError } from '../../domain/common/errors.js';
import { isPartName } from '../../domain/protocol/hosts.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readIntact } from '../../system/files/json.js';
import { attemptName, Campaign, digestOf, type Which } from './store.js';
import { trialRequest } from './trial.js';

/** All hosts mount a store at the same path. */
export const sharedQueueOf = (store: string): string => `concorde-e2e-trials-${digestOf(store).slice(0, 12)}`;

/** The name of an attempt among a host's parts. */
export const partNameOf = ({ folder }: Campaign, which: Which): string => `${basename(folder)}.${attemptName(which)}`;

export function assignmentOf(campaign: Campaign, running: Running, deadline: number | null): Assignment {
  const [outline, { trial, attempt }] = [campaign.outline(), running];
  const { test, arm, repeat } = trialAt(outline, trial);
  const limits = { ...limitsWithin(outline, running), model: arm.model };
  const own = campaign.test(test);
  const validated = outline.validated?.includes(own.name) || undefined;
  return { folder: campaign.folder, trial, attempt, repeat, test: own, arm, limits, deadline, validated };
}

/** Its entry in the ledger as this machine sees that, which it may not if the store is not mounted. */
function entryIn(store: string, part: string, id: string): [Campaign, Running | undefined] {
  const campaign = Campaign.in(store, part.split('.')[0] ?? '');
  const ledger = isPartName(part) ? readIntact(campaign.file('ledger.json'), ledgerSchema) : null;
  return [campaign, Object.values(ledger?.running ?? {}).find((running) => running.id === id)];
}

export const isWaiting = (store: string, part: string): boolean => entryIn(store, part, part)[1]?.waits === true;

export function acceptTrial(execution: Execution, { part }: { part: string }): void {
  const refusal = new E2eError('no_execution', `The store assigns no such trial to ${execution.id}.`);
  if (!isPartName(part)) throw refusal;
  if (execution.part(part) !== null) return;
  const [campaign, running] = entryIn(execution.request('worker').store, part, `${execution.id}/${part}`);
  if (running === undefined) throw refusal;
  const { msLeft = null } = running;
  const assignment = assignmentOf(campaign, running, msLeft === null ? null : Date.now() + msLeft);
  execution.addPart(part, trialRequest(assignment, execution.environment()));
}
