// From a test as it was written to one whose files are read and whose paths are absolute.

import { basename, join, relative, resolve } from 'node:path';
import { findCheckout, scenariosOf } from '../../adapters/concorde/checkout.js';
import { commitOf } from '../../adapters/git/listings.js';
import type { LeftOut } from '../../domain/campaign/left-out.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { unfinishedFields } from '../../domain/dogfood/scenario.js';
import type { Test, WrittenTest } from '../../domain/kinds/index.js';
import { kindOf } from '../../domain/kinds/index.js';
import type { Resolver } from '../../domain/kinds/kind.js';
import { expandHome, isDirectory, isInside, namesIn, realPath } from '../../system/files/paths.js';
import { isExecutable, requireProgram } from '../../system/processes/programs.js';
import { readChecks } from '../case/checks-file.js';
import { invalidScenario, loadScenario, scenarioFile } from '../dogfood/scenarios.js';
import { isRepositoryName } from '../prepare/request.js';
import { readRecording } from '../recording/file.js';
import { casesOf } from './resolve-cases.js';

export interface CampaignSource {
  /** For a campaign that has none of its own. */
  name: string;
  /** Paths are relative to it. */
  folder: string;
  /** The value of --checkout. */
  checkout: string | undefined;
  caller: Environment;
  /** It is told of each row of a dataset that cannot be used. */
  leaveOut?(one: LeftOut): void;
}

const invalid = (why: string): E2eError => new E2eError('invalid_input', why);

const pathIn = ({ folder, caller }: CampaignSource, path: string): string => resolve(folder, expandHome(path, caller));

/** The judge is the campaign's, and no file of the project that the session could rewrite. */
function judgeOf(written: WrittenTest, source: CampaignSource): Pick<Test, 'judge' | 'judgeTimeout'> {
  if (written.type === 'replay' || written.judge === undefined) return {};
  const { judge, judge_timeout } = written;
  const [name = '', ...args] = judge;
  const program = name.includes('/') ? pathIn(source, name) : name;
  if (!name.includes('/')) requireProgram(name, '/', source.caller);
  else if (!isExecutable(program)) throw invalid(`its judge ${program} does not exist or cannot be run`);
  return { judge: [program, ...args], judgeTimeout: judge_timeout };
}

function resolverFor(source: CampaignSource): Resolver {
  const { checkout: flag, caller } = source;
  const pathOf = (path: string): string => pathIn(source, path);
  return {
    async source(repository, rev) {
      if (!/^[./~]/.test(repository) && isRepositoryName(repository)) return { repository, rev };
      if (!/^[./~]/.test(repository) || !isDirectory(pathOf(repository)))
        throw invalid(
          `its repository "${repository}" is neither owner/name nor the path of a folder, beginning with "." or "/"`,
        );
      const path = realPath(pathOf(repository));
      if ((await commitOf(rev, path, caller).catch(() => null)) === null)
        throw invalid(`${path} is no Git repository with the revision "${rev}"`);
      return { repository: path, rev };
    },
    async scenario(name, folder) {
      const checkout = findCheckout(flag, caller);
      const scenarios = folder === undefined ? scenariosOf(checkout) : realPath(pathOf(folder));
      const [scenario, file] = [await loadScenario(scenarios, name), scenarioFile(scenarios, name)];
      if (unfinishedFields(scenario).length > 0)
        throw invalidScenario(file, `${unfinishedFields(scenario)}: still to be filled in`);
      return { scenario, scenarioPath: isInside(file, checkout) ? relative(checkout, file) : null };
    },
    cases({ instance, python, setup, ...rest }, timeout) {
      const paths = { instance: pathOf(instance), python: python && pathOf(python), setup: setup && pathOf(setup) };
      return casesOf({ ...rest, ...paths }, timeout, caller, source.leaveOut);
    },
    checks: (file) => readChecks(realPath(pathOf(file))),
    async recordings(given, python) {
      const path = realPath(pathOf(given));
      const files = isDirectory(path)
        ? namesIn(path)
            .filter((name) => name.endsWith('.jsonl'))
            .sort()
            .map((name) => join(path, name))
        : [path];
      if (files.length === 0) throw invalid(`${path} holds no recording, whose name would end in .jsonl`);
      const all = [];
      for (const file of files) {
        const { digest, header } = await readRecording(file);
        all.push({
          name: basename(file, '.jsonl'),
          file,
          digest,
          source: header.project.source,
          ...(python && { python: pathOf(python) }),
        });
      }
      return all;
    },
  };
}

export async function testsIn(written: WrittenTest, source: CampaignSource): Promise<Test[]> {
  const tests = [await kindOf(written).resolve(written, resolverFor(source))].flat();
  const judge = judgeOf(written, source);
  return tests.map((test) => ({ ...test, ...judge }));
}
