import { isDeepStrictEqual } from 'node:util';
import { requireUserSettings, sessionVariables } from '../../adapters/claude/user-config.js';
import { atCommit } from '../../adapters/concorde/at-commit.js';
import { findCheckout } from '../../adapters/concorde/checkout.js';
import { ANY_OPERATION, operationsOf, requirePrograms, warnOfMissing } from '../../adapters/concorde/prerequisites.js';
import { checkWorkers, WORKERS, workerConfiguration } from '../../adapters/concorde/workers.js';
import { requireIdentity } from '../../adapters/git/git.js';
import { commitOf, lacksHistory } from '../../adapters/git/listings.js';
import { type Snapshot, takeSnapshot } from '../../adapters/git/snapshot.js';
import {
  type Arm,
  canRun,
  isSample,
  MAX_INSTANCES,
  MAX_TRIALS,
  type Plan,
  trialCount,
  WORKING_TREE,
} from '../../domain/campaign/campaign.js';
import type { CampaignFile } from '../../domain/campaign/campaign-file.js';
import { datasetByTest, datasetNames } from '../../domain/campaign/datasets.js';
import type { LeftOut } from '../../domain/campaign/left-out.js';
import { E2eError } from '../../domain/common/errors.js';
import type { JsonObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { firstOf } from '../../domain/common/text.js';
import type { Test, WrittenTest } from '../../domain/kinds/index.js';
import { DEFAULT_LIMITS, limitsSchema } from '../../domain/session/limits.js';
import { findHome, makeHome } from '../../engine/executions/home.js';
import { exists } from '../../system/files/paths.js';
import { requireProgram } from '../../system/processes/programs.js';
import { withWarnings } from '../../system/warnings.js';
import { faultyFiles } from '../dogfood/fault.js';
import { testDirectory } from '../prepare/request.js';
import { buildsFolder } from './builds.js';
import type { ParsedCampaign, Path } from './file.js';
import { type CampaignSource, testsIn } from './resolve-test.js';

const invalid = (why: string): E2eError => new E2eError('invalid_input', why);

/** With the worker configuration of its commit, unless it has no Concorde or names one model for all workers. */
type CheckedArm = Arm & { workers?: JsonObject };

function snapshotOf(checkout: string, head: string, caller: Environment): Promise<Snapshot> {
  const home = findHome(caller);
  makeHome(home);
  return takeSnapshot(checkout, head, buildsFolder(home), caller);
}

export const armName = ({ name, concorde, model, worker_model }: CampaignFile['arms'][number]): string =>
  name ?? [concorde || 'no Concorde', model, worker_model].filter(Boolean).join(' ');

async function armOf(
  written: CampaignFile['arms'][number],
  { checkout: flag, caller }: CampaignSource,
  isPaid: boolean,
): Promise<CheckedArm> {
  const { concorde, model, worker_model } = written;
  const arm = { name: armName(written), model: model ?? null, workerModel: worker_model ?? null };
  if (concorde === false) return { ...arm, commit: null };
  const checkout = findCheckout(flag, caller);
  const isSnapshot = concorde === WORKING_TREE;
  const named = await commitOf(isSnapshot ? 'HEAD' : concorde, checkout, caller);
  if (named === null) throw invalid(`${checkout} has no revision "${concorde}"`);
  if (await lacksHistory(named, checkout, caller))
    throw invalid(`${checkout} is a shallow clone, which cannot be bundled. Run \`git fetch --unshallow\` there`);
  const { commit, repository: snapshot } = isSnapshot
    ? await snapshotOf(checkout, named, caller)
    : { commit: named, repository: undefined };
  // A replay has the recorded worker configuration, and needs no model map.
  if (!isPaid) return { ...arm, commit, snapshot };
  return atCommit(snapshot ?? checkout, commit, caller, async (pinned) => {
    const workers = workerConfiguration(pinned.root, worker_model, pinned.name);
    await checkWorkers(pinned, workers, caller);
    return { ...arm, commit, snapshot, ...(!worker_model && { workers }) };
  });
}

/** A difference that the campaign's file does not show. */
function workerDifferences(arms: CheckedArm[]): string[] {
  const [first, ...others] = arms.filter(({ workers }) => workers);
  return others.flatMap(({ name, workers }) => {
    const fields = Object.keys({ ...first?.workers, ...workers }).filter(
      (field) => !isDeepStrictEqual(first?.workers?.[field], workers?.[field]),
    );
    return fields.length === 0
      ? []
      : `The arms "${first?.name}" and "${name}" differ in ${WORKERS} (${fields.join(', ')}), which may explain a difference in their results. Give both a \`worker_model\` to compare their code alone.`;
  });
}

/** Resolves each entry of a list, and gives a refusal that entry's line. */
async function resolveAll<From, To extends { name: string }>(
  { refusal }: ParsedCampaign,
  list: 'tests' | 'arms',
  entries: From[],
  resolveOne: (entry: From) => Promise<To | To[]>,
): Promise<To[]> {
  const resolved = new Map<string, To>();
  for (const [index, entry] of entries.entries()) {
    const path: Path = [list, index];
    const found = await resolveOne(entry).catch((error: unknown) => {
      throw error instanceof E2eError ? refusal(path, error.message, { cause: error.body }) : error;
    });
    for (const one of Array.isArray(found) ? found : [found]) {
      if (resolved.has(one.name))
        throw refusal(path, `an earlier one is called "${one.name}" too. Give it another \`name\``);
      resolved.set(one.name, one);
    }
  }
  return [...resolved.values()];
}

/** `check` may refuse each. */
export const testsOf = (
  written: ParsedCampaign,
  source: CampaignSource,
  check?: (test: Test) => Promise<void>,
): Promise<Test[]> =>
  resolveAll(written, 'tests', written.content.tests, async (entry) => {
    const tests = await testsIn(entry, source);
    for (const test of tests) await check?.(test);
    return tests;
  });

function limitTrials(trials: number, path: Path, { refusal }: ParsedCampaign): void {
  if (trials > MAX_TRIALS) throw refusal(path, `the plan has ${trials} trials, and a campaign may have ${MAX_TRIALS}`);
}

/** Before anything is read, so a dataset or a folder of recordings counts as one. */
function requireSize(written: ParsedCampaign): void {
  const [{ tests, arms, repeats }, { refusal }] = [written.content, written];
  const armsOf = (test: WrittenTest): number =>
    arms.filter(({ concorde }) => canRun(test, { commit: concorde || null })).length;
  const lonely = tests.findIndex((test) => armsOf(test) === 0);
  if (lonely >= 0) throw refusal(['tests', lonely], 'it needs Concorde, and no arm has it');
  const trials = tests.reduce((sum, test) => sum + armsOf(test) * (isSample(test) ? repeats : 1), 0);
  limitTrials(trials, ['repeats'], written);
}

function chosen(tests: Test[], only: string[] | undefined): Test[] {
  const datasets = datasetByTest({ tests });
  const names = [...new Set([...datasets.values(), ...tests.map(({ name }) => name)])];
  const unknown = only?.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw invalid(
      `The campaign's file has no test "${unknown}". It has: ${firstOf(
        names.map((name) => `"${name}"`),
        30,
      )}.`,
    );
  return tests.filter(({ name }) => only?.some((one) => one === name || one === datasets.get(name)) ?? true);
}

function checkDatasets(tests: Test[], { refusal }: ParsedCampaign): void {
  const datasets = datasetNames({ tests });
  const twice = tests.find(({ name }) => datasets.includes(name));
  if (twice)
    throw refusal(['tests'], `a dataset and a test are both called "${twice.name}". Give one another \`name\``);
  const cases = tests.filter(({ type }) => type === 'case').length;
  if (cases > MAX_INSTANCES)
    throw refusal(['tests'], `they have ${cases} cases, and a campaign may have ${MAX_INSTANCES}`);
}

function checkStopEarly({ tests, arms }: Plan, { refusal }: ParsedCampaign): void {
  if (arms.length < 2) throw refusal(['stop_early'], 'it ends a comparison, which needs a second arm');
  const [dataset] = datasetNames({ tests });
  if (dataset !== undefined)
    throw refusal(
      ['stop_early'],
      `the dataset "${dataset}" is compared by instance, and its table needs them all. Use \`sample\` to pay for fewer`,
    );
}

/** Instances that were picked by name, or for having failed, are no sample of their dataset. */
const partialDatasets = (tests: Test[], only: string[] | undefined): string[] =>
  datasetNames({ tests })
    .filter((name) => only?.includes(name) === false)
    .map((name) => `The instances of ${name} were picked by name or for a failure, so its rate is not the dataset's.`);

/** Whether any of the tests to keep asks a model. */
async function hasSamples(written: ParsedCampaign, source: CampaignSource, only?: string[]): Promise<boolean> {
  const { tests } = written.content;
  // Which names are those of replays is known only once the recordings are read.
  const isOpen = only !== undefined && tests.some(isSample) && !tests.every(isSample);
  return isOpen ? chosen(await testsOf(written, source), only).some(isSample) : tests.some(isSample);
}

/** `only` names the tests to keep. */
export async function planOf(written: ParsedCampaign, source: CampaignSource, only?: string[]): Promise<Plan> {
  const { caller } = source;
  const {
    name = source.name,
    repeats,
    concurrency,
    budget,
    retries,
    pause_after: pauseAfter,
    limits,
  } = written.content;
  requireSize(written);
  const isPaid = await hasSamples(written, source, only);
  const warnings: string[] = [];
  const checked = await withWarnings(
    (warning) => warnings.push(warning),
    () => resolveAll(written, 'arms', written.content.arms, (arm) => armOf(arm, source, isPaid)),
  );
  warnings.push(...workerDifferences(checked));
  const arms = checked.map(({ workers: _, ...arm }) => arm);
  const commits = new Map(
    arms.flatMap(({ commit, snapshot }) => (commit === null ? [] : [[commit, snapshot] as const])),
  );
  const checkout = commits.size > 0 ? findCheckout(source.checkout, caller) : null;
  const unusable: LeftOut[] = [];
  const all = await testsOf(written, { ...source, leaveOut: (one) => unusable.push(one) }, async (test) => {
    if (test.type !== 'dogfood' || only?.includes(test.name) === false) return;
    for (const [commit, snapshot] of commits)
      await faultyFiles(test.scenario.fault.edits, commit, snapshot ?? checkout ?? '', caller);
  });
  const tests = chosen(all, only);
  checkDatasets(tests, written);
  warnings.push(...partialDatasets(tests, only));
  const leftOut = unusable.filter(({ dataset }) => only?.includes(dataset) ?? true);
  const camelCase = Object.entries(limits).map(([key, value]) => [
    key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
    value,
  ]);
  const plan: Plan = {
    version: 1,
    name,
    notice: caller.CONCORDE_E2E_NOTICE || null,
    ...(warnings.length > 0 && { warnings }),
    checkout,
    tests,
    ...(leftOut.length > 0 && { leftOut }),
    arms,
    repeats,
    ...(written.content.stop_early && { stopEarly: true }),
    concurrency,
    budget: { dollars: budget.dollars ?? null, seconds: budget.seconds ?? null, tokens: budget.tokens },
    retries,
    pauseAfter,
    limits: limitsSchema.parse({
      ...DEFAULT_LIMITS,
      ...Object.fromEntries(camelCase),
      isolated: !written.content.user_config,
    }),
  };
  limitTrials(trialCount(plan), ['tests'], written);
  if (plan.stopEarly) checkStopEarly(plan, written);
  return plan;
}

async function admitWorkers(checkout: string, arms: Arm[], tests: Test[], caller: Environment): Promise<void> {
  const certain = tests.flatMap((test) =>
    test.type === 'workflow' ? [operationsOf(test.workflow)] : test.type === 'case' ? [ANY_OPERATION] : [],
  );
  if (certain.length === 0 && tests.every(({ type }) => type === 'owners')) return;
  const operations = certain.includes(ANY_OPERATION) ? ANY_OPERATION : certain.flat();
  const hasDriver = tests.some((test) => 'via' in test && test.via === 'driver');
  const environment = hasDriver ? caller : sessionVariables(caller);
  for (const { commit, workerModel, snapshot } of arms) {
    // Once a snapshot is bundled, `clean` may remove it. Each trial makes this check too.
    if (commit === null || (snapshot && !exists(snapshot))) continue;
    const check = atCommit(snapshot ?? checkout, commit, caller, (pinned) => {
      const workers = workerConfiguration(pinned.root, workerModel ?? undefined, pinned.name);
      return requirePrograms(pinned, { workers, operations, project: null }, environment);
    });
    await (certain.length > 0 ? check : warnOfMissing(check));
  }
}

/** What the trials need of this machine, if they are to run on it. */
export async function admitTrials(plan: Plan, caller: Environment): Promise<void> {
  const { checkout, tests: all, limits } = plan;
  // What a commit between a bisection's ends lacks is found by its trials.
  const arms = plan.bisection ? [...plan.arms.slice(0, 1), ...plan.arms.slice(-1)] : plan.arms;
  testDirectory('trial', checkout, caller);
  const tests = all.filter(isSample);
  if (tests.length === 0) return;
  if (checkout !== null) await requireIdentity(caller);
  if (tests.some((test) => test.type !== 'workflow' || test.via === 'claude')) {
    requireProgram('claude', '/', caller);
    if (limits.isolated) await requireUserSettings(caller);
  }
  if (checkout !== null) await admitWorkers(checkout, arms, tests, caller);
}
