// From a test as it was written to one whose files are read and whose paths are absolute.
import { relative, resolve } from 'node:path';
import { findCheckout, scenariosOf } from '../../adapters/concorde/checkout.js';
import { commitOf } from '../../adapters/git/listings.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { unfinishedFields } from '../../domain/dogfood/scenario.js';
import type { Source } from '../../domain/kinds/fields.js';
import type { Test, WrittenTest } from '../../domain/kinds/index.js';
import { expandHome, isDirectory, isInside, realPath } from '../../system/files/paths.js';
import { isExecutable, requireProgram } from '../../system/processes/programs.js';
import { requireWorkable } from '../case/request.js';
import { invalidScenario, loadScenario, scenarioFile } from '../dogfood/scenarios.js';
import { gradingOf } from '../grade/request.js';
import { isRepositoryName } from '../prepare/request.js';

export interface CampaignSource {
  /** For a campaign that has none of its own. */
  name: string;
  /** Paths are relative to it. */
  folder: string;
  /** The value of --checkout. */
  checkout: string | undefined;
  caller: Environment;
}

const invalid = (why: string): E2eError => new E2eError('invalid_input', why);

const pathIn = ({ folder, caller }: CampaignSource, path: string): string => resolve(folder, expandHome(path, caller));

/** The judge is the campaign's, and no file of the project that the session could rewrite. */
function judgeOf({ judge, judge_timeout }: WrittenTest, setting: CampaignSource): Pick<Test, 'judge' | 'judgeTimeout'> {
  if (judge === undefined) return {};
  const [name = '', ...args] = judge;
  const program = name.includes('/') ? pathIn(setting, name) : name;
  if (!name.includes('/')) requireProgram(name, '/', setting.caller);
  else if (!isExecutable(program)) throw invalid(`its judge ${program} does not exist or cannot be run`);
  return { judge: [program, ...args], judgeTimeout: judge_timeout };
}

async function ownFieldsOf(written: WrittenTest, setting: CampaignSource): Promise<Test> {
  const { checkout: flag, caller } = setting;
  const pathOf = (path: string): string => pathIn(setting, path);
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
      const { type, name = type, repository, rev, prompt } = written;
      if (repository === undefined && rev !== 'HEAD') throw invalid('it has a `rev`, and no `repository`');
      return { type, name, source: repository === undefined ? null : await sourceOf(repository, rev), prompt };
    }
    case 'workflow': {
      const { type, repository, rev, name = `${type} on ${repository}`, workflow, via } = written;
      const allowProblems = written.allow_problems || undefined;
      return { type, workflow, via, name, source: await sourceOf(repository, rev), allowProblems };
    }
    case 'owners': {
      const { type, repository, rev, name = `${type} on ${repository}`, sessions, wake, grace } = written;
      return { type, sessions, wake, grace, name, source: await sourceOf(repository, rev) };
    }
  }
}

export const testOf = async (written: WrittenTest, setting: CampaignSource): Promise<Test> => ({
  ...(await ownFieldsOf(written, setting)),
  ...judgeOf(written, setting),
});
