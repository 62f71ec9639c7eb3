// The variables and files with which Concorde's workers can reach only a model of ours, on loopback.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { JOB_MARKER } from '../../domain/protocol/job.js';
import { writeRecord } from '../../system/files/json.js';
import { findProgram } from '../../system/processes/programs.js';

/** No provider has a model of this name, so even a wrapper with a key of its own could not be charged. */
const MODEL = 'concorde-e2e-scripted';
const PROVIDER = 'concorde-e2e';
const DUMMY_KEY = 'not-a-real-key';

const INHERITED = ['PATH', 'LANG', 'TMPDIR', 'CONCORDE_SANDBOX_RUNTIME', JOB_MARKER];

export const scriptedConfiguration = (backend: string): JsonObject => ({
  schema_version: 2,
  enabled_models: { [MODEL]: {} },
  default: { backend, model: MODEL },
  limits: { timeout_seconds: 120, max_turns: 5, rounds: 0 },
});

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** Concorde passes a worker no variable of ours, so a script sets them. */
function wrapper(file: string, program: string, variables: Environment): string {
  const settings = Object.entries(variables).map(([name, value]) => `export ${name}=${quoted(value)}\n`);
  writeFileSync(file, `#!/bin/sh\n${settings.join('')}exec ${quoted(program)} "$@"\n`, { mode: 0o755 });
  return file;
}

/** With these, a request for any other host goes to this address too, where nothing is passed on. */
export function proxiesTo(url: string): Environment {
  const { origin, hostname } = new URL(url);
  const variables = Object.entries({ HTTP_PROXY: origin, HTTPS_PROXY: origin, ALL_PROXY: origin, NO_PROXY: hostname });
  return Object.fromEntries(
    variables.flatMap(([name, value]) => [
      [name, value],
      [name.toLowerCase(), value],
    ]),
  );
}

/** `models` has the project's name of each model, with the id by which Claude Code is to know it, if that matters. */
export function workersLedTo(
  folder: string,
  url: string,
  caller: Environment,
  models: Record<string, string | undefined> = { [MODEL]: MODEL },
): Environment {
  const at = (name: string): string => join(folder, name);
  for (const name of ['home', 'pi-agent', 'bin']) mkdirSync(at(name), { recursive: true });
  const ids = Object.entries(models).map(([name, claude = MODEL]) => [name, { pi: `${PROVIDER}/${MODEL}`, claude }]);
  writeRecord(at('model-map.json'), { schema_version: 1, models: Object.fromEntries(ids) });
  // pi is never to find a conversation too long.
  const model = { id: MODEL, reasoning: true, input: ['text', 'image'], contextWindow: 100_000_000 };
  const provider = { baseUrl: url, api: 'anthropic-messages', apiKey: DUMMY_KEY, models: [model] };
  writeRecord(at('pi-agent/models.json'), { providers: { [PROVIDER]: provider } });
  const programOf = (name: string): string => findProgram(name, caller) ?? '/bin/false';
  return {
    HOME: at('home'),
    ANTHROPIC_API_KEY: DUMMY_KEY,
    CONCORDE_MODEL_MAP: at('model-map.json'),
    PI_CODING_AGENT_DIR: at('pi-agent'),
    CONCORDE_PI: wrapper(at('bin/pi'), programOf(caller.CONCORDE_PI || 'pi'), proxiesTo(url)),
    // Not the user's CONCORDE_CLAUDE, whose usual purpose is to name another endpoint.
    CONCORDE_CLAUDE: wrapper(at('bin/claude'), programOf('claude'), { ...proxiesTo(url), ANTHROPIC_BASE_URL: url }),
  };
}

/** It is built up from nothing, so it has no key, login, proxy or model map of the user's. */
export const scriptedEnvironment = (folder: string, url: string, caller: Environment): Environment => ({
  ...Object.fromEntries(Object.entries(caller).filter(([name]) => INHERITED.includes(name))),
  ...workersLedTo(folder, url, caller),
});
