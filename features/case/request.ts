// What `case run` refuses before anything is fetched, and the requests of its parts that it checks for that.

import { dirname, join } from 'node:path';
import { logsOf } from '../../adapters/concorde/logs.js';
import { ANY_OPERATION, requirePrograms } from '../../adapters/concorde/prerequisites.js';
import { ADOPTION_TASK } from '../../adapters/concorde/project.js';
import { workerConfiguration } from '../../adapters/concorde/workers.js';
import type { ChecksChoice } from '../../domain/case/checks.js';
import type { Grading } from '../../domain/case/instance.js';
import { fileNameOf, invalidCase } from '../../domain/case/instance.js';
import { sessionPython } from '../../domain/case/session-python.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { RequestOf } from '../../domain/executions/request.js';
import type { Limits } from '../../domain/session/limits.js';
import { expandHome, isDirectory, realPath } from '../../system/files/paths.js';
import { requireProgram } from '../../system/processes/programs.js';
import { requireReference } from '../grade/request.js';
import { requireFree } from '../prepare/directory.js';
import { admitPrepare, isRepositoryName, testDirectory } from '../prepare/request.js';
import { requirePredictionsFile } from './predictions-file.js';

export interface CaseOptions {
  instance: string;
  name?: string;
  workerModel?: string;
  via: 'claude' | 'driver';
  predictions?: string;
  label?: string;
}

export function requireWorkable(grading: Grading): void {
  const { instance } = grading;
  requireReference(grading);
  if (instance.id === null) throw invalidCase(null, 'it has no `instance_id`');
  if (instance.statement === null) throw invalidCase(instance.id, 'it has no `problem_statement`');
  if (!isRepositoryName(instance.repository ?? '')) throw invalidCase(instance.id, 'its `repo` is not owner/name');
}

/** `checkout` is null for the control without Concorde. */
export function caseRequest(
  {
    grading,
    limits,
    checkout,
    checks,
  }: { grading: Grading; limits: Limits; checkout: string | null; checks: ChecksChoice },
  options: CaseOptions,
  caller: Environment,
): RequestOf<'case run'> {
  const { instance } = grading;
  requireWorkable(grading);
  const project = testDirectory(options.name ?? `${fileNameOf(instance)}${checkout ? '' : '-plain'}`, checkout, caller);
  const { via, predictions, label = checkout ? 'claude-code+concorde' : 'claude-code' } = options;
  return {
    command: 'case run',
    project,
    grading,
    instanceFile: realPath(expandHome(options.instance, caller)),
    concorde: checkout === null ? null : { checkout, workers: workerConfiguration(checkout, options.workerModel), via },
    checks: checkout === null ? undefined : checks,
    limits,
    predictions: predictions === undefined ? join(logsOf(project), 'prediction.jsonl') : realPath(predictions),
    label,
  };
}

export function cloneRequest(
  { grading: { instance }, url }: RequestOf<'case run'>,
  project: string,
): RequestOf<'clone'> {
  return { command: 'clone', project, repository: instance.repository ?? '', revision: instance.baseCommit, url };
}

export function projectRequest(request: RequestOf<'case run'>): RequestOf<'prepare' | 'clone'> {
  const { project, concorde, grading } = request;
  const clone = cloneRequest(request, project);
  if (concorde === null) return clone;
  const { checkout, workers } = concorde;
  return {
    ...clone,
    command: 'prepare',
    checkout,
    workers,
    task: ADOPTION_TASK,
    python: sessionPython(project, grading),
  };
}

export async function admitCase(request: RequestOf<'case run'>, caller: Environment): Promise<void> {
  const { project, predictions } = request;
  const first = projectRequest(request);
  if (first.command === 'prepare') await admitPrepare(first, caller);
  else requireFree(first);
  requireProgram('claude', '/', caller);
  if (dirname(predictions) !== logsOf(project) && !isDirectory(dirname(predictions)))
    throw new E2eError('invalid_input', `--predictions names a file in ${dirname(predictions)}, which is no folder.`);
  requirePredictionsFile(predictions, [request.grading.instance.id ?? ''], request.label);
  if (first.command !== 'prepare') return;
  const work = { workers: first.workers, operations: ANY_OPERATION, project: null };
  await requirePrograms({ root: first.checkout }, work, caller);
}
