// The models and the programs' versions with which a trial ran.
import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { distinct, type Setup } from '../../domain/campaign/setup.js';
import type { Used } from '../../domain/claude/round-digest.js';
import { isTransient } from '../../domain/common/errors.js';
import type { Worker } from '../../domain/concorde/workers.js';
import { digestOf } from '../../domain/owners/outcome.js';
import { reviewsOf } from '../../domain/session/session.js';
import type { Execution } from '../../engine/executions/execution.js';
import { tryCommand } from '../../system/processes/command.js';
import { findProgram, isExecutable } from '../../system/processes/programs.js';
import { findFacts } from '../owners/case.js';
import { evidenceIn } from '../owners/record.js';
import { findSession } from '../session/state.js';

const BACKENDS = {
  claude: { title: 'Claude Code', variable: 'CONCORDE_CLAUDE' },
  pi: { title: 'pi', variable: 'CONCORDE_PI' },
};
type Backend = keyof typeof BACKENDS;

const VERSION_SECONDS = 10;

/** A campaign asks each program once, and again when its file has changed. */
const versions = new Map<string, Promise<string[]>>();

function versionOf(backend: Backend, execution: Execution): Promise<string[]> | string[] {
  const env = execution.environment();
  const name = env[BACKENDS[backend].variable] || backend;
  const program = isAbsolute(name) ? name : findProgram(name, env);
  if (program === null || !isExecutable(program)) return [];
  const { request } = execution.record;
  const { ino, ctimeMs } = statSync(program);
  const key = JSON.stringify([request.command === 'trial' ? request.folder : execution.id, program, ino, ctimeMs]);
  const asked =
    versions.get(key) ??
    tryCommand([program, '--version'], { cwd: '/', env, timeoutSeconds: VERSION_SECONDS }).then(
      ({ status, stdout, stderr }) => (status === 0 && /\d+\.\d+[\w.+-]*/.exec(stdout || stderr)?.slice(0, 1)) || [],
      () => [],
    );
  versions.set(key, asked);
  return asked;
}

/** A session can spoil the files of its project, where the events of live sessions lie. */
function usedBy(execution: Execution): Used[] {
  try {
    const session = findSession(execution);
    if (session) return reviewsOf(session).flatMap(({ used }) => used ?? []);
    const facts = findFacts(execution);
    return facts?.sessions.map((name) => digestOf(evidenceIn(facts.directory).eventsOf(name)).used) ?? [];
  } catch (error) {
    if (isTransient(error)) throw error;
    return [];
  }
}

function workerModelsOf(workers: Worker[]): Setup['workerModels'] {
  const models = new Map<string, string[]>();
  for (const { operation, name, model, local_model } of workers) {
    const [role, used] = [`${operation}/${name}`, local_model ?? model];
    if (used !== null) models.set(role, distinct([...(models.get(role) ?? []), used]));
  }
  return Object.fromEntries(models);
}

/** What cannot be found out is left out. */
export async function setupOf(execution: Execution, workers: Worker[]): Promise<Setup> {
  const all = execution.family().flatMap(usedBy);
  const models = distinct(all.flatMap((used) => used.models));
  const ofWorkers = (backend: Backend): Promise<string[]> | string[] =>
    workers.some((worker) => worker.backend === backend) ? versionOf(backend, execution) : [];
  const claude = distinct([...all.flatMap(({ version }) => version ?? []), ...(await ofWorkers('claude'))]);
  const pi = await ofWorkers('pi');
  return {
    models,
    agentModels: distinct(all.flatMap(({ billed }) => billed)).filter((model) => !models.includes(model)),
    workerModels: workerModelsOf(workers),
    versions: {
      ...(claude.length > 0 && { [BACKENDS.claude.title]: claude.join(' and ') }),
      ...(pi.length > 0 && { [BACKENDS.pi.title]: pi.join(' and ') }),
    },
  };
}
