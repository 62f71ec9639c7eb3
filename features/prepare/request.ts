// Everything that `prepare` refuses, before anything is made.
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listRepositories, requireBuild } from '../../adapters/concorde/checkout.js';
import { requireTaskId } from '../../adapters/concorde/project.js';
import { checkWorkers, workerConfiguration } from '../../adapters/concorde/workers.js';
import { requireIdentity } from '../../adapters/git/git.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { RequestOf } from '../../domain/executions/request.js';
import { expandHome, isInside, realPath } from '../../system/files/paths.js';
import { requireFree } from './directory.js';

export interface PrepareOptions {
  rev: string;
  name?: string;
  task: string;
  any?: boolean;
  python?: string;
  workerModel?: string;
}

function endToEndRoot(checkout: string | null, environment: Environment): string {
  const named = environment.CONCORDE_E2E_ROOT;
  const root = realPath(expandHome(named || join(tmpdir(), 'concorde-e2e'), environment));
  if (checkout === null || !isInside(root, checkout)) return root;
  throw new E2eError(
    'root_inside_checkout',
    `The end-to-end root ${root} (${named ? 'from CONCORDE_E2E_ROOT' : 'the default, in the temporary directory'}) is inside ` +
      `the checkout ${checkout}, so every session there would load the checkout's CLAUDE.md. Set CONCORDE_E2E_ROOT to a directory outside it.`,
  );
}

/** A file name has at most 255 bytes, and the proposal's adds to this one. */
const MAX_NAME_LENGTH = 200;

function requireName(name: string): void {
  if (!['', '.', '..'].includes(name) && !/[/\0]/.test(name) && Buffer.byteLength(name) <= MAX_NAME_LENGTH) return;
  const rule = `not empty, "." or "..", without "/", and of at most ${MAX_NAME_LENGTH} bytes`;
  throw new E2eError('invalid_name', `--name must be one directory name (${rule}), got ${JSON.stringify(name)}.`);
}

/** Where a test project or a scenario of this name goes. */
export function testDirectory(name: string, checkout: string | null, environment: Environment): string {
  const root = endToEndRoot(checkout, environment);
  requireName(name);
  return join(root, `test-${name}`);
}

export const isRepositoryName = (name: string): boolean =>
  /^[\w.-]+\/[\w.-]+$/.test(name) && !/(^|\/)\.\.?(\/|$)/.test(name);

function requireRepository(repository: string, known: string[] | null): void {
  if (known && !known.includes(repository)) {
    const detail = `"${repository}" is not among SWE-bench's repositories. Pass --any to prepare it all the same.`;
    throw new E2eError('unknown_repository', detail, { known: known.join(', ') });
  }
  if (!isRepositoryName(repository)) {
    throw new E2eError('invalid_input', `A repository is named as on GitHub, by owner/name; got "${repository}".`);
  }
}

export function prepareRequest(
  repository: string,
  options: PrepareOptions,
  checkout: string,
  environment: Environment,
): RequestOf<'prepare'> {
  const name = options.name ?? repository.slice(repository.lastIndexOf('/') + 1);
  const project = testDirectory(name, checkout, environment);
  const workers = workerConfiguration(checkout, options.workerModel);
  requireRepository(repository, options.any ? null : listRepositories(checkout));
  const { rev: revision, task, python = null } = options;
  return {
    command: 'prepare',
    project,
    checkout,
    repository,
    revision,
    task,
    python,
    workers,
  };
}

/** The refusals that hold for new work alone: a command that attaches to its own earlier run finds the project made. */
export async function admitPrepare(request: RequestOf<'prepare'>, environment: Environment): Promise<void> {
  await checkWorkers({ root: request.checkout }, request.workers, environment);
  requireFree(request);
  requireTaskId(request.task);
  await requireBuild(request.checkout, environment);
  await requireIdentity(environment);
}
