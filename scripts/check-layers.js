// Checks the directions of all imports, type imports too: each layer imports only those that it may, and no folders
// import each other in a circle. `node scripts/check-layers.js [<root>]`
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = process.argv[2] ?? fileURLToPath(new URL('..', import.meta.url));

const BELOW_FEATURES = ['engine', 'adapters', 'system', 'domain'];

/**
 * What each layer may import beside itself: whole layers, or single files.
 * @type {Record<string, string[]>}
 */
const MAY_IMPORT = {
  cli: ['worker', 'features', 'report', ...BELOW_FEATURES],
  worker: ['activities', 'features', ...BELOW_FEATURES],
  activities: ['features', ...BELOW_FEATURES],
  features: ['report', ...BELOW_FEATURES],
  engine: ['adapters', 'system', 'domain'],
  adapters: ['system', 'domain'],
  system: ['domain'],
  domain: [],
  workflows: ['domain', 'activities/types.js'],
  report: ['domain'],
  rehearsal: ['worker', 'activities', 'features', ...BELOW_FEATURES],
};

const REHEARSAL_COMMANDS = ['cli/commands/rehearsal.ts', 'cli/commands/demo.ts'];

/**
 * The layers that must stay pure, with the only packages that they may import.
 * @type {Record<string, string[]>}
 */
const PACKAGES = {
  domain: ['zod', 'diff'],
  report: ['node:crypto', 'preact', 'preact/hooks', 'preact-render-to-string', 'diff'],
  workflows: ['@temporalio/workflow'],
};

/** @type {(file: string, specifier: string) => string | null} */
function faultOf(file, specifier) {
  const [layer = ''] = file.split('/');
  if (!specifier.startsWith('.'))
    return PACKAGES[layer]?.includes(specifier) === false ? `${layer} is pure, and may not import it` : null;
  const target = join(dirname(file), specifier);
  const allowed = [layer, 'package.json', ...(MAY_IMPORT[layer] ?? [])];
  if (REHEARSAL_COMMANDS.includes(file)) allowed.push('rehearsal');
  return allowed.some((path) => `${target}/`.startsWith(`${path}/`)) ? null : `${layer} may not import it`;
}

/**
 * For each folder, the others that it imports, each with one import that shows it.
 * @type {Map<string, Map<string, string>>}
 */
const graph = new Map();
const faults = [];

const files = readdirSync(root)
  .filter((name) => name in MAY_IMPORT)
  .flatMap((layer) => readdirSync(join(root, layer), { recursive: true, withFileTypes: true }))
  .filter(({ name }) => /\.tsx?$/.test(name))
  .map(({ parentPath, name }) => relative(root, join(parentPath, name)));

for (const file of files) {
  const imports = readFileSync(join(root, file), 'utf8').matchAll(
    /(?:^(?:import|export)\b[^;'`=]*?\bfrom |^import |\bimport\()'([^']+)'/gm,
  );
  for (const [, specifier = ''] of imports) {
    const fault = faultOf(file, specifier);
    if (fault) faults.push(`${file} imports ${specifier}: ${fault}.`);
    const [from, to] = [dirname(file), dirname(join(dirname(file), specifier))];
    if (specifier.startsWith('.') && from !== to)
      graph.set(from, (graph.get(from) ?? new Map()).set(to, `${file} imports ${specifier}`));
  }
}

const visited = new Set();

/** @type {(path: string[], folder: string) => void} */
function findCycles(path, folder) {
  if (path.includes(folder)) {
    const cycle = [...path.slice(path.indexOf(folder)), folder];
    const steps = cycle.slice(1).map((to, index) => graph.get(cycle[index] ?? '')?.get(to));
    faults.push(`Folders import each other in a circle: ${steps.join(', and ')}.`);
  }
  if (visited.has(folder)) return;
  visited.add(folder);
  for (const next of graph.get(folder)?.keys() ?? []) findCycles([...path, folder], next);
}

for (const folder of graph.keys()) findCycles([], folder);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
