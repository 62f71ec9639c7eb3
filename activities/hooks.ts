// What the engine is told of each command. One that is missing here does not compile.

import { MAX_SECONDS } from '../domain/session/limits.js';
import { CHORE_SECONDS } from '../engine/lifecycle/chores.js';
import type { CommandHooks, HookTable } from '../engine/lifecycle/hooks.js';
import { isBuilt } from '../features/campaign/builds.js';
import { outOfSpace } from '../features/campaign/disk-space.js';
import { saveAllPredictions } from '../features/campaign/predictions.js';
import { publishTrial } from '../features/campaign/publish.js';
import { cancelledTrials, closeLedger } from '../features/campaign/settle.js';
import { Campaign } from '../features/campaign/store.js';
import { trialParts } from '../features/campaign/trial.js';
import { campaignParts } from '../features/campaign/validation.js';
import { caseParts } from '../features/case/parts.js';
import { onCaseRunFailure } from '../features/case/record.js';
import { diagnoseParts } from '../features/diagnose/parts.js';
import { doctorParts } from '../features/doctor/deep.js';
import { removeWorktrees } from '../features/grade/worktree.js';
import { totalLimitsOf } from '../features/limits/total-limits.js';
import { filesOfCase } from '../features/owners/case.js';
import { onOwnersFailure } from '../features/owners/sessions.js';
import { predictionsParts } from '../features/predictions/parts.js';
import { removeProposal } from '../features/prepare/steps.js';
import { noteStart, recordCommand } from '../features/recording/record.js';
import { onRepairFailure } from '../features/repair/state.js';
import { replayParts } from '../features/replay/parts.js';
import { removeConfinedEnvironment } from '../features/replay/playback.js';
import { onRunFailure } from '../features/run/collect.js';
import { onSessionFailure } from '../features/session/end.js';
import { endLostWorkers } from '../features/work/end-processes.js';
import { filesOfRuns, withWork } from '../features/work/runs.js';

/** Any command may be a part of a trial, which does not wait for room. */
const ANY: CommandHooks = { outOfSpace };

const WITH_WORKERS: CommandHooks = {
  ...ANY,
  // Nobody would hold its runs to its limits, or answer their workers.
  endsRuns: (execution) => totalLimitsOf(execution) !== null || execution.confinement !== null,
  endOrphans: endLostWorkers,
  outputs: filesOfRuns,
  publish: withWork,
};

const WITH_SESSION: CommandHooks = { ...WITH_WORKERS, onFailure: [onSessionFailure] };

const RECORDED: CommandHooks = { beforeStep: noteStart, afterEnd: recordCommand };

const INSTALLING: CommandHooks = {
  ...ANY,
  makesProject: true,
  cleanUp: (execution) => removeProposal(execution.request('prepare', 'dogfood prepare').project),
};

const CAMPAIGN: CommandHooks = { ...ANY, choreSeconds: () => MAX_SECONDS };

export const HOOKS: HookTable = {
  prepare: INSTALLING,
  clone: { ...ANY, makesProject: true },
  trust: ANY,
  run: { ...WITH_WORKERS, ...RECORDED, onFailure: [onSessionFailure, onRunFailure] },
  'session start': { ...WITH_SESSION, ...RECORDED },
  'session continue': WITH_SESSION,
  diagnose: { ...ANY, parts: diagnoseParts },
  doctor: { ...ANY, parts: doctorParts },
  // The runs of an owners case or a trial are its own, and of no use without it.
  owners: { ...ANY, endsRuns: () => true, onFailure: [onOwnersFailure], outputs: filesOfCase },
  'dogfood prepare': INSTALLING,
  'dogfood run': { ...WITH_SESSION, ...RECORDED },
  'dogfood evaluate': ANY,
  'repair-specs': { ...WITH_WORKERS, ...RECORDED, onFailure: [onRepairFailure] },
  grade: {
    ...ANY,
    // It may take three runs of the tests, each with its set-up.
    choreSeconds: (execution) => CHORE_SECONDS + 6 * execution.request('grade').grading.timeout,
    cleanUp: (execution) => removeWorktrees(execution, execution.environment()),
  },
  'grade --predictions': { ...ANY, parts: predictionsParts },
  'case run': { ...WITH_WORKERS, ...RECORDED, makesProject: true, parts: caseParts, onFailure: [onCaseRunFailure] },
  replay: {
    ...ANY,
    parts: replayParts,
    cleanUp: removeConfinedEnvironment,
    endsRuns: (execution) => execution.part('test')?.confinement !== null,
  },
  'campaign run': {
    ...CAMPAIGN,
    parts: campaignParts,
    cancelledParts: cancelledTrials,
    onFailure: [
      (execution, error) => closeLedger(Campaign.of(execution), error),
      (execution) => saveAllPredictions(Campaign.of(execution)),
    ],
  },
  'campaign rejudge': CAMPAIGN,
  trial: {
    ...WITH_WORKERS,
    parts: trialParts,
    isChoreDone: (execution, chore) => chore === 'build' && isBuilt(execution),
    endsRuns: () => true,
    publish: publishTrial,
  },
  worker: ANY,
};
