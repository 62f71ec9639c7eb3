// The work of each chore. Each is safe to repeat.

import type { Answer } from '../domain/common/answer.js';
import type { Environment } from '../domain/common/secrets.js';
import type { Chore } from '../domain/protocol/protocol.js';
import type { Execution } from '../engine/executions/execution.js';
import { buildForTrial } from '../features/campaign/builds.js';
import { fetchCampaign } from '../features/campaign/fetch.js';
import { summarize } from '../features/campaign/finish.js';
import { rejudge } from '../features/campaign/rejudge.js';
import { recordCase } from '../features/case/record.js';
import { checkAssumptions } from '../features/doctor/deep.js';
import { readyEnvironment } from '../features/environment/ready.js';
import { takeBaselines } from '../features/evaluation/baselines.js';
import { evaluate } from '../features/evaluation/evaluate.js';
import { grade } from '../features/grade/grade.js';
import { recordPredictions } from '../features/predictions/record.js';
import { compareWithRecording } from '../features/replay/compare.js';
import { restoreProject, stageReplay } from '../features/replay/stage.js';
import { reinstall } from '../features/run/reinstall.js';
import { HOOKS } from './hooks.js';

export const CHORE_WORK: Record<Chore, (execution: Execution, caller: Environment) => Promise<Answer>> = {
  baselines: takeBaselines,
  evaluation: evaluate,
  environment: readyEnvironment,
  grade,
  stock: fetchCampaign,
  build: buildForTrial,
  reinstall,
  summary: summarize,
  rejudge: (execution, caller) => rejudge(HOOKS, execution, caller),
  assumptions: checkAssumptions,
  'case-record': recordCase,
  'predictions-record': recordPredictions,
  'replay-stage': stageReplay,
  'replay-restore': restoreProject,
  'replay-compare': compareWithRecording,
};
