import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import { parseObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { readText } from '../../system/files/json.js';
import { expandHome, realPath } from '../../system/files/paths.js';
import { ask } from './ask.js';

export const installerOf = (checkout: string): string => join(checkout, 'scripts/install-concorde.py');

const DRIVER = 'tests/concorde/workflows/run_script.mjs';

export const driverOf = (checkout: string): string => join(checkout, DRIVER);

export const SCENARIOS = 'scripts/e2e/scenarios';

/** They spell out the answer of Concorde's own scenario. Its build and its installer read none of them. */
export const SPOILERS = [SCENARIOS, 'specs/concorde/e2e', 'tests/concorde/e2e'];

/** What is installed has changed over Concorde's history, so this names only what never is. */
const NEVER_INSTALLED = /^(docs|specs|tests|references|scripts\/e2e|\.github)\/|^(README|CHANGELOG|CONTRIBUTING)[^/]*$/;

export const mayBeInstalled = (path: string): boolean => path === DRIVER || !NEVER_INSTALLED.test(path);

/** The session of a scenario may read the clone that its Concorde came from. */
export const isInScenarioClone = (path: string): boolean => !SPOILERS.some((folder) => path.startsWith(`${folder}/`));

export const scenariosOf = (checkout: string): string => join(checkout, SCENARIOS);

export function isCheckout(directory: string): boolean {
  // An installed framework has a descriptor and scripts too.
  if (directory.endsWith('/.concorde/framework') || !existsSync(installerOf(directory))) return false;
  return parseObject(readText(join(directory, 'concorde.json')) ?? '')?.name === 'concorde';
}

/** The Concorde under test: the one that is named, else the one that holds the working directory. */
export function findCheckout(flag: string | undefined, environment: Environment): string {
  const named = flag || environment.CONCORDE_CHECKOUT;
  const start = realPath(expandHome(named || '.', environment));
  for (let directory = start; ; directory = dirname(directory)) {
    if (isCheckout(directory)) return directory;
    if (named || directory === '/') break;
  }
  const what = named ? `${start} is no Concorde checkout` : `No Concorde checkout holds ${start}`;
  const advice = 'Name one with --checkout or CONCORDE_CHECKOUT, or try `concorde-e2e demo`, which needs none.';
  throw new E2eError('no_checkout', `${what} (concorde.json beside scripts/install-concorde.py). ${advice}`);
}

const BUILD = {
  script: 'check_build.py',
  about: 'whether its build is fresh',
  answer: z.object({ stale: z.string().nullable() }),
};

/** Why it must be built before it can be installed, or null. */
export async function whyStale(checkout: string, env: Environment): Promise<string | null> {
  if (!existsSync(join(checkout, 'generated/build-manifest.json'))) return 'is not built';
  const reason = (await ask({ root: checkout }, BUILD, null, env))?.stale;
  return reason ? `has changed since it was built (${reason.slice(0, 500)})` : null;
}

export async function requireBuild(checkout: string, env: Environment): Promise<void> {
  const why = await whyStale(checkout, env);
  if (why) throw new E2eError('stale_build', `${checkout} ${why}. Run \`python3 scripts/concorde.py build\` in it.`);
}

/** The repositories that SWE-bench's harness names. Its file is read as text, never run. */
export function listRepositories(checkout: string): string[] {
  const file = join(checkout, 'references/swe-bench/swebench/harness/log_parsers/python.py');
  const missing = (why: string): E2eError =>
    new E2eError(
      'swe_bench_missing',
      `${file} ${why}. Run \`python3 scripts/development/init-references.py\` in the checkout.`,
    );
  let text: string;
  try {
    text = readFileSync(file, 'utf8');
  } catch (error) {
    throw missing(`cannot be read (${messageOf(error)})`);
  }
  const names = Array.from(text.matchAll(/"([\w.-]+\/[\w.-]+)":\s*parse_log/g), (match) => match[1] as string);
  if (names.length === 0) throw missing('names no repository');
  return [...new Set(names)].sort();
}
