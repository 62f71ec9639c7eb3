// Variables that decide how the stand-in's workers run. By default they run on a fast program that needs no model and
// reports 1,100 tokens and $0.0001 a round, and a retry waits 10 ms.
//
//   await stage.ok(['run', project], realPi(stage));                      the real pi, on the scripted model
//   await stage.ok(stage.prepareArgs(), claudeWorkers(stage));            a project whose workers are Claude Code
//   await stage.ok(['run', project], fastPi(stage, { cost: 0.4 }));       the fast program, with a cost or a fault
//   await withFaultyApi(stage, () => 429, ({ ANTHROPIC_BASE_URL }) =>     real workers, and only they, on another API
//     stage.cli(['run', project], workersApi(stage, ANTHROPIC_BASE_URL)));
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { FAST_PI, readJson, readLines, write } from './stage.js';

const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

const script = (file, ...lines) => write(file, ['#!/bin/sh', ...lines, ''].join('\n'), 0o755);

export const realPi = (stage) => ({ CONCORDE_PI: stage.path('bin/pi') });

/** A copy of the checkout with these fields in its workers.json, such as `limits`. `prepare` needs it; `run` does not. */
export function configuredWorkers(stage, fields) {
  const checkout = stage.fresh('concorde');
  cpSync(stage.env.CONCORDE_CHECKOUT, checkout, { recursive: true });
  const file = join(checkout, '.concorde/workers.json');
  write(file, { ...readJson(file), ...fields });
  stage.git(checkout, 'commit', '-qam', 'Configure the workers');
  return { CONCORDE_CHECKOUT: checkout };
}

/** As `configuredWorkers`, with every worker on the real Claude Code. `--worker-model` would choose pi again. */
export const claudeWorkers = (stage, fields = {}) =>
  configuredWorkers(stage, { default: { backend: 'claude', model: 'fast' }, ...fields });

/**
 * The real pi or Claude Code, whichever the project chooses, calls `url` and makes no retries of its own.
 * For pi, `priced: false` gives tokens at $0, and `dollarsPerAnswer` sets the price of each answer of the scripted model.
 * Claude Code always uses its own prices.
 */
export function workersApi(stage, url = stage.env.ANTHROPIC_BASE_URL, { priced = true, dollarsPerAnswer } = {}) {
  const folder = stage.fresh('workers-api');
  const { rehearsal } = readJson(join(stage.env.PI_CODING_AGENT_DIR, 'models.json')).providers;
  // An answer has 1,000 input tokens, and a price is that of a million.
  const chosen = dollarsPerAnswer && { input: dollarsPerAnswer * 1000, output: 0, cacheRead: 0, cacheWrite: 0 };
  const models = rehearsal.models.map((model) => ({ ...model, cost: priced ? chosen || model.cost : undefined }));
  write(join(folder, 'models.json'), { providers: { rehearsal: { ...rehearsal, baseUrl: url, models } } });
  const settings = JSON.stringify({ defaultProjectTrust: 'never', retry: { enabled: false } });
  return {
    PI_CODING_AGENT_DIR: folder,
    CONCORDE_PI: script(
      join(folder, 'pi'),
      `[ "$1" = -p ] && echo ${quote(settings)} >"$PI_CODING_AGENT_DIR/settings.json"`,
      `exec ${quote(stage.path('bin/pi'))} "$@"`,
    ),
    CONCORDE_CLAUDE: script(
      join(folder, 'claude'),
      `export ANTHROPIC_BASE_URL=${quote(url)} CLAUDE_CODE_MAX_RETRIES=0`,
      `exec ${quote(stage.path('bin/claude'))} "$@"`,
    ),
  };
}

/**
 * The fast program, with any of these options:
 *
 *   cost, tokens               of each round
 *   error: {status, message}   the provider's error; 429 and 5xx are retried 5 times
 *   crash: true | text         exits 1, with the text on stderr
 *   hang: true                 runs until it is killed
 *   gate: name                 waits while `stage.gate(name)` is closed; `reached()` gives the first worker's pid
 *   invalid: true              gives a result that breaks the schema
 *   status: blocked | failed   gives up
 *   output: {...}              gives this output instead of the drafted one
 *   idle: true                 writes nothing, so `code_to_spec` asks for 3 repairs
 *   stray: path                writes this file of the worktree, outside its grant
 *
 * `operation` and `worker` (such as `reviewer2`) confine all of them to those workers, and `rounds: n` to the first n
 * rounds of each.
 */
export function fastPi(stage, { gate, ...options } = {}) {
  const file = join(stage.fresh('fast'), 'pi');
  const all = { ...options, log: `${file}.log`, gate: gate && join(stage.env.STAND_IN_GATES, gate) };
  return { CONCORDE_PI: script(file, `exec ${quote(FAST_PI)} --options ${quote(JSON.stringify(all))} "$@"`) };
}

/** `{operation, worker, round, pid, sid, cwd, argv, env}` of each round that began under the variables of `fastPi`. */
export const fastPiRounds = (env) => readLines(`${env.CONCORDE_PI}.log`).map((line) => JSON.parse(line));

/** The fields of a result whose command launched no worker, and had no run that failed. */
export const NO_WORK = { workers_cost_usd: null, unpriced_tokens: 0, workers: [], failed_runs: [] };
