// What each command prints. The product takes only types from this folder, and parses no result.
//
// `resume` prints a result as an earlier release kept it, so a field that was added later is optional here. The code
// that builds such a result is tied to a type that requires the field.

import * as z from 'zod';
import { evaluationSchema } from '../dogfood/evaluation.js';
import { trendSchema } from '../trend/trend-schema.js';
import {
  bisectResult,
  campaignListResult,
  campaignRunResult,
  compareResult,
  rejudgeResult,
  reportResult,
  trialEntrySchema,
  trialSchema,
  trialsResult,
} from './campaigns.js';
import { caseListResult, caseResult, gradeResult, repairResult } from './cases.js';
import {
  dogfoodCheckResult,
  dogfoodListResult,
  dogfoodNewResult,
  dogfoodPrepareResult,
  dogfoodRunResult,
} from './dogfood.js';
import { cleanResult, detachResult, errorResult, listedSchema, statusResult } from './executions.js';
import { cloneSchema, doctorResult, prepareResult, reposResult, skillResult, trustResult } from './project.js';
import { demoResult, rehearsalDownResult, rehearsalUpResult } from './rehearsal.js';
import { replayResult, replaySaveResult } from './replay.js';
import { runtimeResult, workerResult } from './runtime.js';
import { ownersResult, sessionResult, sessionShowResult } from './sessions.js';
import { logsResult, whyResult } from './why.js';
import { diagnoseResult, runResult, watchResult } from './workflow.js';

/** The commands that make an execution. */
const RESUMABLE = {
  prepare: prepareResult,
  trust: trustResult,
  run: runResult,
  'session start': sessionResult,
  'session continue': sessionResult,
  owners: ownersResult,
  'dogfood prepare': dogfoodPrepareResult,
  'dogfood run': dogfoodRunResult,
  'dogfood evaluate': evaluationSchema,
  'repair-specs': repairResult,
  grade: gradeResult,
  'case run': caseResult,
  'campaign run': campaignRunResult,
  'campaign rejudge': rejudgeResult,
  bisect: bisectResult,
  replay: replayResult,
  diagnose: diagnoseResult,
  doctor: doctorResult,
};

const jsonSchemaResult = z.looseObject({ $schema: z.string(), title: z.string() }).describe('A JSON Schema.');

export const RESULTS = {
  ...RESUMABLE,
  resume: z
    .union([...new Set(Object.values(RESUMABLE)), cloneSchema, trialSchema])
    .describe('The result of the command that made the execution, or of a clone or a trial within one.'),
  repos: reposResult,
  'case list': caseListResult,
  watch: watchResult,
  'session show': sessionShowResult,
  'dogfood list': dogfoodListResult,
  'dogfood check': dogfoodCheckResult,
  'dogfood new': dogfoodNewResult,
  'dogfood schema': jsonSchemaResult,
  'campaign schema': jsonSchemaResult,
  'campaign trials': trialsResult,
  'campaign list': campaignListResult,
  'replay save': replaySaveResult,
  why: whyResult,
  logs: logsResult,
  'skill install': skillResult,
  compare: compareResult,
  trend: trendSchema,
  report: reportResult,
  status: statusResult,
  cancel: z.union([listedSchema, trialEntrySchema]).describe('For a trial, the second form.'),
  clean: cleanResult,
  'runtime start': runtimeResult,
  'runtime status': runtimeResult,
  'runtime stop': runtimeResult,
  worker: workerResult,
  'rehearsal up': rehearsalUpResult,
  'rehearsal down': rehearsalDownResult,
  demo: demoResult,
};

/** What a command may print in place of its result. */
export const OTHER_REPLIES = { error: errorResult, detach: detachResult };

export type ResultOf<Name extends keyof (typeof RESULTS & typeof OTHER_REPLIES)> = z.infer<
  (typeof RESULTS & typeof OTHER_REPLIES)[Name]
>;
