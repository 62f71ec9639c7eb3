// An environment in which Concorde's workers can reach only the scripted model. It is built up from nothing, so it
// has no key, login, proxy or model map of the user's.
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

export function scriptedEnvironment(folder: string, url: string, caller: Environment): Environment {
  const at = (name: string): string => join(folder, name);
  for (const name of ['home', 'pi-agent']) mkdirSync(at(name), { recursive: true });
  const ids = { pi: `${PROVIDER}/${MODEL}`, claude: MODEL };
  writeRecord(at('model-map.json'), { schema_version: 1, models: { [MODEL]: ids } });
  const provider = { baseUrl: url, api: 'anthropic-messages', apiKey: DUMMY_KEY, models: [{ id: MODEL }] };
  writeRecord(at('pi-agent/models.json'), { providers: { [PROVIDER]: provider } });
  // A request for any other host goes to the scripted model too, which passes nothing on.
  const confined = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: new URL(url).hostname };
  const programOf = (name: string): string => findProgram(name, caller) ?? name;
  return {
    ...Object.fromEntries(Object.entries(caller).filter(([name]) => INHERITED.includes(name))),
    HOME: at('home'),
    ANTHROPIC_API_KEY: DUMMY_KEY,
    CONCORDE_MODEL_MAP: at('model-map.json'),
    PI_CODING_AGENT_DIR: at('pi-agent'),
    CONCORDE_PI: wrapper(at('pi'), programOf(caller.CONCORDE_PI || 'pi'), confined),
    // Not the user's CONCORDE_CLAUDE, whose usual purpose is to name another endpoint.
    CONCORDE_CLAUDE: wrapper(at('claude'), programOf('claude'), { ...confined, ANTHROPIC_BASE_URL: url }),
  };
}
