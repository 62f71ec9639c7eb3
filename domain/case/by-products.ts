// Which of the files that a session changed are no part of its change.
import type { LeftOut } from './record-schema.js';

export interface ChangedPath {
  path: string;
  bytes: number;
  isRepository: boolean;
}

/** A patch must fit into a predictions file beside some hundred others. */
const MAX_CHANGE_BYTES = 20e6;

/** Each pattern ends where the file or folder does that a tool made. */
const MADE_BY_TOOLS = [
  /(^|\/)(__pycache__|\.\w+_cache|\.tox|\.nox|\.hypothesis|\.eggs|\.ipynb_checkpoints|htmlcov)(?=\/)/,
  /(^|\/)(node_modules|site-packages|[^/]+\.(egg-info|dist-info))(?=\/)/,
  /^build\/(lib|temp|bdist|scripts)([.-][^/]*)?(?=\/)/,
  /^dist\/[^/]+\.(whl|egg|tar\.gz)$/,
  /(^|\/)(\.coverage(\.[^/]+)?|nohup\.out|core\.\d+)$/,
  /\.(pyc|pyo|so|o|orig|rej|swp)$/,
];

const ENVIRONMENT_MARK = /^((?:.*\/)?)(?:pyvenv\.cfg|conda-meta\/history)$/s;
const ENVIRONMENT_PARTS = ['pyvenv.cfg', 'conda-meta', 'bin', 'include', 'lib', 'lib64', 'share'];

/** `a`, `a/b` and `a/b/c` for `a/b/c`. */
const prefixesOf = (path: string): string[] =>
  path.split('/').map((_, end, names) => names.slice(0, end + 1).join('/'));

const madeByTools = (path: string): string[] =>
  MADE_BY_TOOLS.flatMap((pattern) => {
    const match = pattern.exec(path);
    return match ? path.slice(0, match.index + match[0].length) : [];
  });

export const isLeftOut = (leftOut: Pick<LeftOut, 'path'>[]): ((path: string) => boolean) => {
  const paths = new Set(leftOut.map(({ path }) => path));
  return (path) => prefixesOf(path).some((prefix) => paths.has(prefix));
};

/** What the project had `before` is its own, whatever its name. */
export function leftOutOf(changed: ChangedPath[], before: string[]): LeftOut[] {
  const old = new Set(before.flatMap(prefixesOf));
  const environments = new Set(
    changed
      .flatMap(({ path }) => (old.has(path) ? [] : (ENVIRONMENT_MARK.exec(path)?.[1] ?? [])))
      // It may have been made in a folder of the project's.
      .flatMap((root) => [root.slice(0, -1), ...ENVIRONMENT_PARTS.map((part) => root + part)])
      .filter((path) => !old.has(path)),
  );
  const found = new Map<string, LeftOut['why']>();
  const kept: ChangedPath[] = [];
  for (const file of changed) {
    const { path, isRepository } = file;
    const environment = prefixesOf(path).find((prefix) => environments.has(prefix));
    const byProduct = madeByTools(path).find((prefix) => !old.has(prefix));
    if (environment) found.set(environment, 'environment');
    else if (isRepository) found.set(path, 'repository');
    else if (byProduct) found.set(byProduct, 'by_product');
    else kept.push(file);
  }
  let total = 0;
  for (const { path, bytes } of kept.sort((a, b) => a.bytes - b.bytes)) {
    total += bytes;
    if (total > MAX_CHANGE_BYTES) found.set(path, 'too_large');
  }
  return Array.from(found, ([path, why]) => ({ path, why }));
}
