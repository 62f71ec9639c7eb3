// SWE-bench's definition of an environment, and what of it can be followed without its container.
import * as z from 'zod';
import { type Instance, invalidCase, versionAmong } from '../case/instance.js';
import { firstOf } from '../common/text.js';

const specSchema = z.object({
  python: z.string(),
  /** Names, or the kind of file in the project that lists them. */
  packages: z.string().default(''),
  pip_packages: z.array(z.string()).default([]),
  pre_install: z.array(z.string()).default([]),
  install: z.string().default(''),
});

const pathsSchema = z.record(z.string(), z.array(z.string()));

export const definitionsSchema = z.object({
  /** By repository and version. */
  specs: z.record(z.string(), z.record(z.string(), specSchema)),
  /** By the kind of file, and by repository: where to look for it. */
  lists: z.record(z.string(), pathsSchema),
});
type Definitions = z.infer<typeof definitionsSchema>;

/** All that decides what an instance's environment holds. */
export const recipeSchema = z.object({
  repository: z.string(),
  version: z.string(),
  baseCommit: z.string(),
  python: z.string(),
  /** The day as of which open versions are chosen. Null for today. */
  date: z.string().nullable(),
  /** SWE-bench installs these last, so their versions win. */
  packages: z.array(z.string()),
  condaPackages: z.array(z.string()),
  /** A file of further packages: the first of these paths that the commit has. */
  list: z.object({ commit: z.string(), paths: z.array(z.string()) }).nullable(),
  /** Shell commands that mend the project's packaging. */
  edits: z.array(z.string()),
  /** Those that would change the machine. */
  skipped: z.array(z.string()),
  extras: z.string(),
  isBuildIsolated: z.boolean(),
});
export type Recipe = z.infer<typeof recipeSchema>;

/** One that edits a file at the top of the project, perhaps after a look at it. */
const isEdit = (command: string): boolean =>
  /^(sed -i|grep -q) .* [\w.-]+$/.test(command) && !/ \/(etc|usr)\//.test(command);

/** Half a year after a Python's release, most packages worked with it. By its minor version, from 3.6. */
const USABLE_FROM = ['2017-06', '2019-01', '2020-04', '2021-04', '2022-04', '2023-04', '2024-04', '2025-04'];

/** uv installs into no older one. */
const OLDEST_PYTHON = '3.6';

export const minorOf = (python: string): number => Number(python.split('.')[1]);

/** SWE-bench gives many an instance a Python that is years younger, for which the packages of its day do not exist. */
function dateOf({ id, createdAt }: Instance, python: string): string | null {
  if (createdAt === undefined) return null;
  if (!/^\d{4}-\d\d-\d\d/.test(createdAt) || Number.isNaN(Date.parse(createdAt.slice(0, 10))))
    throw invalidCase(id, `its \`created_at\` is no date such as 2021-05-13: ${JSON.stringify(createdAt)}`);
  const [own, earliest] = [
    createdAt.slice(0, 10),
    `${USABLE_FROM[minorOf(python) - minorOf(OLDEST_PYTHON)] ?? '2000-01'}-01`,
  ];
  return Date.parse(own) > Date.parse(earliest) ? own : earliest;
}

const own = <T>(table: Record<string, T>, key: string): T | undefined =>
  Object.hasOwn(table, key) ? table[key] : undefined;

export function recipeOf(instance: Instance, { specs, lists }: Definitions): Recipe {
  const { id, baseCommit, environmentCommit } = instance;
  const repository = instance.repository ?? '';
  const refusal = (why: string): Error =>
    invalidCase(id, `${why}, so its environment cannot be built. Name an interpreter with --python`);
  const named = instance.version ?? instance.versionNumber;
  if (repository === '' || named === undefined)
    throw refusal(`it has no \`${repository === '' ? 'repo' : 'version'}\``);
  const versions = own(specs, repository);
  if (versions === undefined) throw refusal(`SWE-bench does not define one for ${repository}`);
  const version = versionAmong(instance, Object.keys(versions)) ?? '';
  const spec = own(versions, version);
  if (spec === undefined)
    throw refusal(
      `SWE-bench does not define one for ${repository} ${named}, only for ${firstOf(Object.keys(versions))}`,
    );
  const python = minorOf(spec.python) < minorOf(OLDEST_PYTHON) ? OLDEST_PYTHON : spec.python;
  const paths = own(lists, spec.packages)?.[repository];
  const commit = environmentCommit ?? baseCommit;
  if (paths && !/^\w[^\s:]*$/.test(commit)) throw refusal('its `environment_setup_commit` is no commit');
  return {
    ...{ repository, version, baseCommit, python, date: dateOf(instance, python) },
    packages: spec.pip_packages,
    condaPackages: paths ? [] : (spec.packages.match(/[^\s']+/g) ?? []),
    list: paths ? { commit, paths } : null,
    edits: spec.pre_install.filter(isEdit),
    skipped: spec.pre_install.filter((command) => !isEdit(command)),
    extras: /\.(\[[\w,-]+\])/.exec(spec.install)?.[1] ?? '',
    isBuildIsolated: !spec.install.includes('--no-build-isolation'),
  };
}

const DAY_MS = 86_400_000;

/** The date, then later and later ones, and at last none. A pinned package may need one that is younger than the instance. */
export function datesFrom(date: string | null, now: number): (string | null)[] {
  if (date === null) return [null];
  const times = [0, 90, 270, 630, 1350].map((days) => Date.parse(date) + days * DAY_MS);
  return [...times.filter((time) => time < now).map((time) => new Date(time).toISOString().slice(0, 10)), null];
}
