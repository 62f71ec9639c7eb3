import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, readLines, write } from './stage.js';

/**
 * Variables that make `claude` a shell script, which costs next to nothing. It writes down its project and arguments,
 * runs `body`, and answers with `$COST` and the further fields `$MORE`. `$TRIAL` and `$ATTEMPT` are its own numbers.
 */
export function shellClaude(stage, body = '') {
  const source = `#!/bin/sh
NAME=\${PWD##*test-}; TRIAL=\${NAME%.*}; ATTEMPT=\${NAME#*.}; COST=0.5; MORE=
echo "$NAME $*" | tr '\\n' ' ' | sed 's/$/\\n/' >>"$CLAUDE_CALLS"
echo '{"type":"system","subtype":"init","session_id":"s"}'
${body}
echo '{"type":"result","subtype":"success","num_turns":1,"result":"Done.","total_cost_usd":'$COST$MORE'}'
`;
  const env = { ...stage.program('claude', source), CLAUDE_CALLS: stage.fresh('calls') };
  return {
    env,
    calls: () => readLines(env.CLAUDE_CALLS),
    attempts: () => readLines(env.CLAUDE_CALLS).map((line) => line.split(' ')[0]),
  };
}

export const SOLVE = { type: 'session', prompt: 'Solve it.', judge: ['test', '-e', 'solved'] };

/** The arguments that run plain sessions without Concorde, unless the fields say otherwise. */
export const campaignArgs = (stage, fields) => [
  'campaign',
  'run',
  write(`${stage.fresh('campaign')}.json`, { tests: [SOLVE], arms: [{ concorde: false }], ...fields }),
];

/** A file of copies of the sample's instance. `rows` has, by id, the fields in which each differs. */
export function toyDataset(stage, rows) {
  const sample = readJson(stage.path('demo__cart-1.json'));
  const lines = Object.entries(rows).map(([id, fields]) => JSON.stringify({ ...sample, instance_id: id, ...fields }));
  return write(`${stage.fresh('dataset')}.jsonl`, `${lines.join('\n')}\n`);
}

export function attemptsIn(directory) {
  const folder = join(directory, 'trials');
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => /^[\d.]+json$/.test(name))
    .map((name) => readJson(join(folder, name)));
}

/** The same numbers from 0 to 1 for the same seed. */
export const seeded = (seed) => () => {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
};
