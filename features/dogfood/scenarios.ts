import { join } from 'node:path';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import { REVISION } from '../../domain/common/names.js';
import { fieldName, type Scenario, scenarioSchema, unfinishedFields } from '../../domain/dogfood/scenario.js';
import { namesIn } from '../../system/files/paths.js';
import { parseUserJson, readUserText } from '../../system/files/user-files.js';
import { isRepositoryName } from '../prepare/request.js';

const MAX_MB = 8;

export const scenarioFile = (folder: string, name: string): string => join(folder, `${name}.json`);

/** In the order of their files' names. */
export const scenarioNames = (folder: string): string[] =>
  namesIn(folder)
    .filter((file) => file.endsWith('.json'))
    .sort()
    .map((file) => file.slice(0, -'.json'.length));

export const invalidScenario = (file: string, why: string): E2eError =>
  new E2eError('invalid_scenario', `${file} is no valid scenario: ${why}`, { file });

async function readJson(file: string): Promise<unknown> {
  try {
    return await parseUserJson(readUserText(file, MAX_MB));
  } catch (error) {
    throw invalidScenario(file, messageOf(error));
  }
}

function otherFaults(scenario: Scenario, name: string): string[] {
  const { repository, rev } = scenario.project;
  const rules: [field: string, holds: boolean, rule: string][] = [
    ['name', scenario.name === name, `must be "${name}", as the file is named, not "${scenario.name}"`],
    ['project.repository', isRepositoryName(repository), 'must be owner/name, as on GitHub'],
    ['project.rev', REVISION.test(rev), 'must be a tag, a branch or a commit'],
  ];
  const unfinished = unfinishedFields(scenario);
  return rules.flatMap(([field, holds, rule]) => (holds || unfinished.includes(field) ? [] : `${field}: ${rule}`));
}

export async function loadScenario(folder: string, name: string): Promise<Scenario> {
  const known = scenarioNames(folder);
  if (!known.includes(name)) {
    const detail = `${folder} has no scenario "${name}". It has: ${known.join(', ') || 'none'}.`;
    throw new E2eError('unknown_scenario', detail, { known: known.join(', ') });
  }
  const file = scenarioFile(folder, name);
  const { data, error } = scenarioSchema.safeParse(await readJson(file), {
    error: ({ input }) => (input === undefined ? 'is missing' : undefined),
  });
  const faults = error
    ? error.issues.map(({ path, message }) => `${fieldName(path)}: ${message}`)
    : otherFaults(data, name);
  if (data && faults.length === 0) return data;
  throw invalidScenario(file, faults.join('; '));
}
