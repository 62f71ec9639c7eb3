// Validates real SWE-bench instances, with no --python, and prints the table of docs/environments.md.
// node bench/real-cases.js <folder> <dataset file>…
// Results stay in the folder, and a second run goes on from them. REPOS names the repositories, with commas between,
// and SETUP a program for --setup.
import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readJson, startCli, write } from '../test/support/stage.js';

const [SEED, EACH, AT_ONCE] = [0, 5, 2];
const [folder, ...datasets] = process.argv.slice(2).map((path) => resolve(path));
const env = { ...process.env, CONCORDE_E2E_HOME: join(folder, 'home') };
const setup = process.env.SETUP ? ['--setup', process.env.SETUP] : [];
const cli = async (...args) => (await startCli(args, { env }).done).json;

/** Up to EACH of every repository, from every file. */
async function choose() {
  const chosen = new Map();
  for (const dataset of datasets) {
    const list = async (...args) => (await cli('case', 'list', dataset, ...args)).instances;
    const all = await list();
    for (const repo of process.env.REPOS?.split(',') ?? new Set(all.map((one) => one.repo))) {
      const size = Math.min(EACH, all.filter((one) => one.repo === repo).length);
      for (const one of await list('--repo', repo, '--sample', `${size}`, '--seed', `${SEED}`))
        chosen.set(one.id, { ...one, dataset });
    }
  }
  return [...chosen.values()];
}

async function validate({ id, repo, base_commit, dataset }) {
  const project = join(folder, 'projects', id);
  mkdirSync(project, { recursive: true });
  const git = (...args) => spawnSync('git', args, { cwd: project, env }).status;
  git('init', '-q');
  if (git('fetch', '-q', '--depth', '1', `https://github.com/${repo}.git`, base_commit) !== 0)
    return console.error(`${id}: its commit cannot be fetched, so it is not counted`);
  const result = await cli('grade', project, '--instance', dataset, '--id', id, '--validate', ...setup);
  for (const side of ['base', 'reference'])
    if (result[side]) copyFileSync(result[side].log, join(folder, `${id}.${side}.log`));
  write(join(folder, `${id}.json`), result);
  rmSync(project, { recursive: true, force: true });
  console.error(`${id}: ${result.error?.detail ?? (result.valid ? 'valid' : result.problems.slice(0, 3).join('; '))}`);
}

const chosen = await choose();
const waiting = chosen.filter(({ id }) => !existsSync(join(folder, `${id}.json`)));
await Promise.all(
  Array.from({ length: AT_ONCE }, async () => {
    while (waiting.length > 0) await validate(waiting.shift());
  }),
);
await cli('runtime', 'stop');

console.log('| Repository | Instances | Valid | Versions |\n| --- | --- | --- | --- |');
for (const repo of [...new Set(chosen.map((one) => one.repo))].sort()) {
  const own = chosen.filter((one) => one.repo === repo && existsSync(join(folder, `${one.id}.json`)));
  const valid = own.filter(({ id }) => readJson(join(folder, `${id}.json`)).valid);
  const versions = [...new Set(own.map(({ version }) => version))].sort((a, b) =>
    a.localeCompare(b, 'en', { numeric: true }),
  );
  console.log(`| ${repo} | ${own.length} | ${valid.length} | ${versions.join(', ')} |`);
}
