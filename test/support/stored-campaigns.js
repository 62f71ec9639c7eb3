// Campaigns that are written straight into a store, with no trial run.
import { join } from 'node:path';
import { attemptOf, START } from './report-inputs.js';
import { write } from './stage.js';

const DAY = 86_400_000;

export const commitOf = (number) => String(number).padStart(4, '0').repeat(10);

export const armOf = (name, commit, fields) => ({ name, commit, model: null, workerModel: null, ...fields });

export const sessionTest = (name, prompt = 'Go.') => ({ name, type: 'session', prompt, source: null, judge: ['true'] });

export const setupOf = (model, version = '2.1.0') => ({
  models: [model],
  agentModels: [],
  workerModels: {},
  versions: { 'Claude Code': version },
});

export const planOf = (fields) => ({
  ...{ version: 1, name: 'nightly', notice: null, checkout: null, file: '/work/nightly.yaml' },
  ...{ tests: [sessionTest('solve')], arms: [armOf('main', commitOf(1))], repeats: 1, concurrency: 1 },
  ...{ budget: { dollars: null, seconds: null }, retries: 2, pauseAfter: 5 },
  limits: { rounds: 4, timeout: 60, idleTimeout: 60, waitLimit: 60, maxCost: null },
  ...fields,
});

const STATUSES = { '+': 'passed', '-': 'failed', '?': 'unjudged' };

/**
 * Writes the campaign of a day, and gives its id and folder. `results` is a text such as `++-?`, with a sign for each
 * trial of a test and arm, or a function from these two names to one. `attempt` has further fields of each attempt.
 */
export function storeCampaign(store, day, results, { attempt, isRunning, ...fields } = {}) {
  const startedAt = START + day * DAY;
  const id = `campaign-${new Date(startedAt).toISOString().slice(0, 10).replaceAll('-', '')}-220000-0a1b2c`;
  const folder = join(store, 'campaigns', id);
  const plan = planOf({ arms: [armOf('main', commitOf(day))], ...fields });
  let [trial, repeats] = [0, 1];
  for (const [index, test] of plan.tests.entries()) {
    write(join(folder, 'tests', `${index + 1}.json`), test);
    for (const { name: arm } of plan.arms) {
      const signs = [...(typeof results === 'string' ? results : results(test.name, arm))];
      repeats = Math.max(repeats, signs.length);
      for (const [place, sign] of signs.entries()) {
        trial += 1;
        const own = { trial, test: test.name, arm, repeat: place + 1, status: STATUSES[sign], cause: STATUSES[sign] };
        write(join(folder, 'trials', `${trial}.1.json`), attemptOf({ ...own, ...attempt }));
      }
    }
  }
  write(join(folder, 'campaign.json'), { ...plan, repeats });
  write(join(folder, 'ledger.json'), {
    ...{ version: 1, startedAt, execution: id, since: startedAt, secondsBefore: 0, next: trial + 1, again: [] },
    ...{ running: {}, counts: { passed: 0, failed: 0, unjudged: 0 }, chargedUsd: 0, dearestUsd: 0, streak: null },
    ...{ halt: null, endedAt: isRunning ? null : startedAt + 3_600_000 },
  });
  return { id, folder };
}

/** An instance of the dataset `lite`. */
export const instanceTest = (id) => ({
  ...{
    name: `lite/${id}`,
    type: 'case',
    dataset: 'lite',
    instance: id,
    instanceFile: '/work/lite.jsonl',
    via: 'claude',
  },
  grading: {
    ...{ python: null, pythonpath: [], setup: null, timeout: 60 },
    instance: {
      ...{ id, repository: 'demo/cart', baseCommit: commitOf(0), testPatch: '', failToPass: [], passToPass: [] },
      ...{ patch: null, statement: null },
    },
  },
});
