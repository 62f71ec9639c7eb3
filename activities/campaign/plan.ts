// From a campaign as it was written to its plan. All that can be refused is refused here, before anything is spent.
import { relative, resolve } from 'node:path';
import { type Arm, canRun, MOST_TRIALS, type Plan, type Source, type Test } from '../../domain/campaign.js';
import type { CampaignFile, WrittenTest } from '../../domain/campaign-file.js';
import { E2eError } from '../../domain/errors.js';
import { DEFAULT_LIMITS, limitsSchema } from '../../domain/limits.js';
import { unfinishedFields } from '../../domain/scenario.js';
import type { Environment } from '../../domain/secrets.js';
import { requireWorkable } from '../case/request.js';
import { findCheckout, scenariosOf } from '../concorde/checkout.js';
import { checkWorkers, workerConfiguration } from '../concorde/workers.js';
import { faultyFiles } from '../dogfood/fault.js';
import { invalidScenario, loadScenario, scenarioFile } from '../dogfood/scenarios.js';
import { expandHome, isDirectory, isInside, realPath } from '../files/paths.js';
import { requireIdentity } from '../git/git.js';
import { commitOf, lacksHistory } from '../git/listings.js';
import { gradingOf } from '../grade/request.js';
import { isRepositoryName, testDirectory } from '../prepare/request.js';
import { isExecutable, requireProgram } from '../processes/programs.js';
import type { Path, Written } from './file.js';

export interface Setting {
  /** For a campaign that has none of its own. */
  name: string;
  /** Paths are relative to it. */
  folder: string;
  /** The value of --checkout. */
  checkout: string | undefined;
  caller: Environment;
}

const invalid = (why: string): E2eError => new E2eError('invalid_input', why);

async function testOf(written: WrittenTest, { folder, checkout: flag, caller }: Setting): Promise<Test> {
  const pathOf = (path: string): string => resolve(folder, expandHome(path, caller));
  const sourceOf = async (repository: string, rev: string): Promise<Source> => {
    if (!/^[./~]/.test(repository) && isRepositoryName(repository)) return { repository, rev };
    if (/^[./~]/.test(repository) && isDirectory(pathOf(repository))) {
      const path = realPath(pathOf(repository));
      if ((await commitOf(rev, path, caller).catch(() => null)) === null)
        throw invalid(`${path} is no Git repository with the revision "${rev}"`);
      return { repository: path, rev };
    }
    throw invalid(
      `its repository "${repository}" is neither owner/name nor the path of a folder, beginning with "." or "/"`,
    );
  };
  switch (written.type) {
    case 'dogfood': {
      const checkout = findCheckout(flag, caller);
      const scenarios = written.scenarios === undefined ? scenariosOf(checkout) : realPath(pathOf(written.scenarios));
      const [scenario, file] = [
        await loadScenario(scenarios, written.scenario),
        scenarioFile(scenarios, written.scenario),
      ];
      if (unfinishedFields(scenario).length > 0)
        throw invalidScenario(file, `${unfinishedFields(scenario)}: still to be filled in`);
      const scenarioPath = isInside(file, checkout) ? relative(checkout, file) : null;
      return { type: 'dogfood', name: written.name ?? scenario.name, scenario, scenarioPath };
    }
    case 'case': {
      const { type, name, id, pythonpath, via } = written;
      const [instance, python, setup] = [
        pathOf(written.instance),
        pathOf(written.python),
        written.setup && pathOf(written.setup),
      ];
      const grading = await gradingOf({ instance, id, python, pythonpath, setup }, written.grade_timeout, caller);
      requireWorkable(grading);
      return { type, name: name ?? grading.instance.id ?? '', grading, instanceFile: realPath(instance), via };
    }
    case 'session': {
      const {
        type,
        name = type,
        repository,
        rev,
        prompt,
        judge: [program = '', ...args],
      } = written;
      // The judge is the campaign's, and no file of the project that the session could rewrite.
      const judge = program.includes('/') ? pathOf(program) : program;
      if (!program.includes('/')) requireProgram(program, '/', caller);
      else if (!isExecutable(judge)) throw invalid(`its judge ${judge} does not exist or cannot be run`);
      if (repository === undefined && rev !== 'HEAD') throw invalid('it has a `rev`, and no `repository`');
      const source = repository === undefined ? null : await sourceOf(repository, rev);
      return { type, name, source, prompt, judge: [judge, ...args], judgeTimeout: written.judge_timeout };
    }
    default: {
      const { repository, rev, name = `${written.type} on ${repository}`, ...rest } = written;
      return { ...rest, name, source: await sourceOf(repository, rev) };
    }
  }
}

async function armOf(
  { name, concorde, model, worker_model }: CampaignFile['arms'][number],
  { checkout: flag, caller }: Setting,
): Promise<Arm> {
  const arm = {
    name: name ?? [concorde || 'no Concorde', model, worker_model].filter(Boolean).join(' '),
    model: model ?? null,
    workerModel: worker_model ?? null,
  };
  if (concorde === false) return { ...arm, commit: null };
  const checkout = findCheckout(flag, caller);
  const commit = await commitOf(concorde, checkout, caller);
  if (commit === null) throw invalid(`${checkout} has no revision "${concorde}"`);
  if (await lacksHistory(commit, checkout, caller))
    throw invalid(`${checkout} is a shallow clone, which cannot be bundled. Run \`git fetch --unshallow\` there`);
  await checkWorkers(checkout, workerConfiguration(checkout, worker_model), caller);
  return { ...arm, commit };
}

/** Resolves each entry of a list, and gives a refusal that entry's line. */
async function resolveAll<From, To extends { name: string }>(
  { refusal }: Written,
  list: 'tests' | 'arms',
  entries: From[],
  resolveOne: (entry: From) => Promise<To>,
): Promise<To[]> {
  const resolved = new Map<string, To>();
  for (const [index, entry] of entries.entries()) {
    const path: Path = [list, index];
    const one = await resolveOne(entry).catch((error: unknown) => {
      throw error instanceof E2eError ? refusal(path, error.message, { cause: error.body }) : error;
    });
    if (resolved.has(one.name))
      throw refusal(path, `an earlier one is called "${one.name}" too. Give it another \`name\``);
    resolved.set(one.name, one);
  }
  return [...resolved.values()];
}

export const testsOf = (written: Written, setting: Setting): Promise<Test[]> =>
  resolveAll(written, 'tests', written.content.tests, (test) => testOf(test, setting));

function requireSize({ content: { tests, arms, repeats }, refusal }: Written): void {
  const armsOf = (test: WrittenTest): number =>
    arms.filter(({ concorde }) => canRun(test, { commit: concorde || null })).length;
  const lonely = tests.findIndex((test) => armsOf(test) === 0);
  if (lonely >= 0) throw refusal(['tests', lonely], 'it needs Concorde, and no arm has it');
  const trials = repeats * tests.reduce((sum, test) => sum + armsOf(test), 0);
  if (trials > MOST_TRIALS)
    throw refusal(['repeats'], `the plan has ${trials} trials, and a campaign may have ${MOST_TRIALS}`);
}

export async function planOf(written: Written, setting: Setting): Promise<Plan> {
  const { caller } = setting;
  const {
    name = setting.name,
    repeats,
    concurrency,
    budget,
    retries,
    pause_after: pauseAfter,
    limits,
  } = written.content;
  requireSize(written);
  const arms = await resolveAll(written, 'arms', written.content.arms, (arm) => armOf(arm, setting));
  const commits = new Set(arms.flatMap(({ commit }) => commit ?? []));
  const checkout = commits.size > 0 ? findCheckout(setting.checkout, caller) : null;
  const tests = await resolveAll(written, 'tests', await testsOf(written, setting), async (test) => {
    for (const commit of commits)
      if (test.type === 'dogfood') await faultyFiles(test.scenario.fault.edits, commit, checkout ?? '', caller);
    return test;
  });
  const camelCase = Object.entries(limits).map(([key, value]) => [
    key.replace(/_(.)/, (_, letter: string) => letter.toUpperCase()),
    value,
  ]);
  return {
    version: 1,
    name,
    notice: caller.CONCORDE_E2E_NOTICE || null,
    checkout,
    tests,
    arms,
    repeats,
    concurrency,
    budget: { dollars: budget.dollars ?? null, seconds: budget.seconds ?? null },
    retries,
    pauseAfter,
    limits: limitsSchema.parse({ ...DEFAULT_LIMITS, ...Object.fromEntries(camelCase) }),
  };
}

/** What the trials need of this machine, if they are to run on it. */
export async function admitTrials(
  { checkout, tests }: Pick<Plan, 'checkout' | 'tests'>,
  caller: Environment,
): Promise<void> {
  testDirectory('trial', checkout, caller);
  if (checkout !== null) await requireIdentity(caller);
  if (tests.some((test) => test.type !== 'workflow' || test.via === 'claude')) requireProgram('claude', '/', caller);
}
