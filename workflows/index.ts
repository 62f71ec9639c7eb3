// Histories hold these names, so none may change or go.
export { campaignLane, campaignRejudge, campaignRun, campaignValidation } from './campaign.js';
export { caseRun, grade } from './case.js';
export { diagnose, doctor } from './checkup.js';
export { dogfoodEvaluate, dogfoodPrepare, dogfoodRun } from './dogfood.js';
export { host } from './hosts.js';
export { owners, ownersPhase } from './owners.js';
export { gradePrediction, gradePredictions } from './predictions.js';
export { clone, prepare } from './prepare.js';
export { repairSpecs } from './repair.js';
export { replay } from './replay.js';
export { run } from './run.js';
export { headlessSession, sessionStart } from './session.js';
export { trial } from './trial.js';
export { trust } from './trust.js';
