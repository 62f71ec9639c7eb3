// A trial counts only once its verdict and its evidence are in the store.

import { rmSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Attempt } from '../../domain/campaign/attempt.js';
import { CAMPAIGN_REMOVED } from '../../domain/campaign/no-result.js';
import type { Answer } from '../../domain/common/answer.js';
import type { TrialFacts } from '../../domain/executions/trial-verdict.js';
import { answerOfTest, verdictOfTrial } from '../../domain/executions/trial-verdict.js';
import type { TrialResult } from '../../domain/results/campaigns.js';
import type { Execution } from '../../engine/executions/execution.js';
import { exists } from '../../system/files/paths.js';
import { evidenceOf } from '../evidence/evidence.js';
import { withExplanation } from '../grade/explanation.js';
import { RECORDING_FILE } from '../recording/file.js';
import { copyEvidence } from './copy-evidence.js';
import { outOfSpace } from './disk-space.js';
import { judgedVerdict } from './judge.js';
import { keepPatch } from './predictions.js';
import { setupOf } from './setup.js';
import { attemptName, Campaign } from './store.js';
import { answersOf, testVerdict } from './trial.js';

/** As when its workflow is cancelled in the UI, which says nothing of its trials. */
const isLeaseEnding = (above: Execution | null): boolean =>
  above?.record.request.command === 'worker' && above.closing() !== null;

const factsOf = (trial: Execution, answer: Answer): TrialFacts => ({
  prepared: answersOf(trial).prepare,
  own: testVerdict(trial),
  judged: judgedVerdict(trial),
  error: 'error' in answer && trial.closing()?.ending !== 'completed' ? answer.error : null,
  fullDisk: outOfSpace(trial)?.body ?? null,
  isHostLost: trial.hasExpired || isLeaseEnding(trial.parent),
  endedAt: Date.now(),
});

/** A trial counts without it too. */
async function keepRecording(trial: Execution, target: string): Promise<void> {
  const file = trial.part('test')?.file(RECORDING_FILE);
  if (file && exists(file)) await cp(file, target).catch(() => rm(target, { force: true }));
}

/** Returns the answer of the trial's execution. */
export async function publishTrial(execution: Execution, ending: Answer): Promise<Answer> {
  const request = execution.request('trial');
  const { trial, attempt: number, repeat, test, arm, directory } = request;
  const campaign = Campaign.of(execution);
  const place = join('trials', attemptName(request));
  if (campaign.exists && campaign.attempt(request) === null) {
    const endedAt = Date.now();
    const evidence = await copyEvidence(execution, evidenceOf(execution, endedAt), place);
    const attempt: Attempt = {
      version: 1,
      ...{
        trial,
        attempt: number,
        test: test.name,
        arm: arm.name,
        repeat,
        host: execution.environment().CONCORDE_E2E_HOST || hostname(),
        execution: execution.id,
        directory,
      },
      ...execution.redact(withExplanation(execution, verdictOfTrial(request, factsOf(execution, ending)))),
      ...{ startedAt: execution.record.createdAt, endedAt, ...evidence },
      capUsd: request.limits.maxCost,
      setup: await setupOf(execution, evidence.workers),
    };
    const answer = answerOfTest(test, answersOf(execution));
    if (answer && test.type === 'workflow') campaign.keepAnswer(request, answer);
    if (test.type === 'case') keepPatch(execution);
    await keepRecording(execution, campaign.recordingOf(request));
    if (!campaign.publish(attempt)) rmSync(campaign.file(place), { recursive: true, force: true });
  }
  const { status, cause, detail } = campaign.attempt(request) ?? CAMPAIGN_REMOVED;
  return { value: { status, cause, detail } satisfies TrialResult, outcome: status };
}
