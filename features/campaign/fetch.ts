// What is fetched once per campaign.

import { mkdirSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { outlineSchema, planSchema, sourceOf } from '../../domain/campaign/campaign.js';
import { newLedger } from '../../domain/campaign/ledger.js';
import type { Answer } from '../../domain/common/answer.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { Test } from '../../domain/kinds/index.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readRecord, writeRecord } from '../../system/files/json.js';
import { stageSource } from '../recording/source.js';
import { DONE, once, type Run, runner } from './once.js';
import { storeProject } from './projects.js';
import { ledgerToContinue, outlineToContinue } from './resume.js';
import { Campaign } from './store.js';
import { afterValidation } from './validation.js';

export const PLAN_FILE = 'plan.json';

const bundleConcorde = (campaign: Campaign, checkout: string, commit: string, run: Run): Promise<void> =>
  once(campaign.bundleOf(commit), async (draft) => {
    // A bundle needs a ref, and none may be made in the checkout.
    await run(draft, 'git', 'clone', '-q', '--bare', '--shared', checkout, '.');
    await run(draft, 'git', 'update-ref', 'refs/heads/pinned', commit);
    await run(draft, 'git', 'bundle', 'create', '-q', 'concorde.bundle', 'refs/heads/pinned');
    return join(draft, 'concorde.bundle');
  });

async function storeRecording(
  campaign: Campaign,
  test: Extract<Test, { type: 'replay' }>,
  caller: Environment,
): Promise<void> {
  const { file, url } = campaign.played(test.digest);
  await once(url, (draft) => stageSource(draft, test.source, test.file, caller));
  await copyFile(test.file, file);
}

/** Puts a new campaign into the store, or takes one over that had paused or stopped. */
export async function fetchCampaign(execution: Execution, caller: Environment): Promise<Answer> {
  const campaign = Campaign.of(execution);
  if (campaign.exists) {
    const request = execution.request('campaign run');
    if (campaign.ledger().execution !== execution.id)
      campaign.saveLedger(ledgerToContinue(campaign, execution.id, request));
    campaign.saveOutline(outlineToContinue(campaign.outline(), request));
    return DONE;
  }
  const plan = afterValidation(execution, planSchema.parse(readRecord(execution.file(PLAN_FILE))));
  const run = runner(caller);
  mkdirSync(campaign.file('tests'), { recursive: true });
  for (const [index, test] of plan.tests.entries()) {
    writeRecord(campaign.file('tests', `${index + 1}.json`), test);
    const source = sourceOf(test);
    if (source) await storeProject(campaign, source, run);
    if (test.type === 'replay') await storeRecording(campaign, test, caller);
  }
  // The bundle of a bisection's bad end holds all its commits.
  const pinned = plan.bisection ? [{ ...plan.arms.at(-1), commit: plan.bisection.bad }] : plan.arms;
  for (const { commit, snapshot } of pinned)
    if (commit && plan.checkout) await bundleConcorde(campaign, snapshot ?? plan.checkout, commit, run);
  campaign.saveOutline(outlineSchema.parse(plan));
  campaign.saveLedger(newLedger(execution.id, Date.now()));
  return DONE;
}
