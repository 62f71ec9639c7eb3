// Runs the stand-in's Operations in a prepared project, and reads what their workers recorded.
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { readJson, readLines, write } from './stage.js';

/** The codes of an error chain, from the outermost link along each first cause. */
export const codes = (error) => (error ? [error.code, ...codes(error.causes[0])] : []);

export const deepest = (error) => (error.causes.length > 0 ? deepest(error.causes[0]) : error);

function readWorker(folder) {
  const rounds = join(folder, 'rounds');
  return {
    folder,
    status: readJson(join(folder, 'status.json')),
    trace: readJson(join(folder, 'trace.json')),
    rounds: (existsSync(rounds) ? readdirSync(rounds) : []).map((name) => readJson(join(rounds, name, 'trace.json'))),
    transcript: readLines(join(folder, 'transcript.jsonl')).map((line) => JSON.parse(line)),
  };
}

let tasks = 0;

/** A new task of the project, with these fields in its workers.json. */
export async function openTask(stage, project, configuration = {}) {
  const start = (cwd, args, env) =>
    execa(join(cwd, '.concorde/bin/concorde'), args, {
      cwd,
      env: { ...stage.env, ...env },
      extendEnv: false,
      reject: false,
    });
  const opened = await start(project, ['task', 'open', `t${++tasks}`, '--goal', 'Try', '--modules', 'module.project']);
  const { worktree } = JSON.parse(opened.stdout).record;
  const file = join(worktree, '.concorde/workers.json');
  write(file, { ...readJson(file), ...configuration });
  const runs = join(readJson(join(worktree, '.concorde/workspace.json')).traces, 'runs');
  const workers = (runId = '') =>
    readdirSync(join(runs, runId), { recursive: true })
      .filter((path) => /workers\/w-[^/]*\/trace\.json$/.test(path))
      .map((path) => readWorker(dirname(join(runs, runId, path))));
  return {
    worktree,
    workers,
    start: (args, env) => start(worktree, args, env),
    /** The run's result, with its `workers`. */
    async run(operation, env = {}, ...args) {
      const result = JSON.parse((await start(worktree, ['run', operation, ...args], env)).stdout);
      return { ...result, workers: workers(result.run_id) };
    },
  };
}
