// Makes a command's recording as it ends. Nothing here may fail the command.
import { join, relative } from 'node:path';
import * as z from 'zod';
import { accountValues } from '../../adapters/claude/account.js';
import { configurationFile, isTrusted } from '../../adapters/claude/trust.js';
import { secretsIn, userSettings } from '../../adapters/claude/user-config.js';
import { workOf } from '../../adapters/concorde/work.js';
import { piAccountValues } from '../../adapters/pi/account.js';
import { sourceOf } from '../../domain/campaign/campaign.js';
import type { Answer } from '../../domain/common/answer.js';
import { messageOf } from '../../domain/common/errors.js';
import { isObject } from '../../domain/common/json.js';
import { alsoMaskingKeys, redactAll } from '../../domain/common/redaction.js';
import { redactorFor } from '../../domain/common/secrets.js';
import { utcSeconds } from '../../domain/common/time.js';
import type { RequestOf } from '../../domain/executions/request.js';
import { namer } from '../../domain/recording/places.js';
import { type Header, RECORDING_VERSION, type RecordedCommand } from '../../domain/recording/recording.js';
import { DEFAULT_LIMITS } from '../../domain/session/limits.js';
import { reviewsOf, wasInterrupted } from '../../domain/session/session.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readIntact, readRecord, writeRecord } from '../../system/files/json.js';
import { exists, homeOf } from '../../system/files/paths.js';
import { isRepositoryName } from '../prepare/request.js';
import { receiptOf } from '../run/old-copy.js';
import { findSession } from '../session/state.js';
import { conversationsIn } from './conversations.js';
import { RECORDING_FILE, writeRecording } from './file.js';
import { outcomeOf, type Step } from './outcome.js';
import { placesOf } from './places.js';
import { RECORDED, type Start, startOf, startSchema } from './start.js';

const START_FILE = 'recording-start.json';
const PROBLEM_FILE = 'recording-problem.json';

/** A case's recording holds its parts. */
function isRecorded(execution: Execution): boolean {
  const request = execution.request(...RECORDED);
  const isOff = request.command === 'repair-specs' ? request.unrecorded : request.limits.unrecorded;
  return !isOff && execution.parent?.record.request.command !== 'case run';
}

export const findStart = (execution: Execution): Start | null => readRecord(execution.file(START_FILE), startSchema);

/** Why a command that should have a recording has none, or null. */
export const recordingProblem = (execution: Execution): string | null =>
  readIntact(execution.file(PROBLEM_FILE), z.string());

function noteProblem(execution: Execution, error: unknown): void {
  try {
    const problem = execution.redactor()(messageOf(error));
    writeRecord(execution.file(PROBLEM_FILE), problem);
  } catch {
    // The fault may be the disk's.
  }
}

/** Masks every credential and account id that we know of, and names the places. */
export function namerFor(execution: Execution, { root, project }: Start): (text: string) => string {
  const request = execution.request(...RECORDED);
  const callers = execution.environments();
  const account = callers.flatMap((caller) => [...accountValues(caller), ...piAccountValues(caller)]);
  const [addresses, secrets] = [true, false].map((isAddress) =>
    account.flatMap((value) =>
      typeof value === 'string' && value.includes('@') === isAddress ? { SECRET: value } : [],
    ),
  );
  const redact = alsoMaskingKeys(
    redactorFor(...callers, ...callers.map((caller) => secretsIn(userSettings(caller))), ...(secrets ?? [])),
  );
  // A piece of one may be a piece of anyone's.
  const withoutAddresses = redactorFor(...(addresses ?? [])).whole;
  const name = namer(
    placesOf({
      directory: project.directory,
      checkout: receiptOf(root)?.source ?? null,
      python:
        request.command === 'case run'
          ? request.grading.python
          : project.concorde?.python?.startsWith('/')
            ? project.concorde.python
            : null,
      environments: [...callers.slice(0, 1), execution.confinedEnvironment() ?? []].flat(),
    }),
  );
  return (text) => name(withoutAddresses(redact(text)));
}

export async function noteStart(execution: Execution): Promise<void> {
  // With jobs or parts, it has begun: under a release that recorded nothing, if there is no note.
  if ([START_FILE, PROBLEM_FILE, 'jobs', 'parts'].some((name) => exists(execution.file(name)))) return;
  try {
    if (!isRecorded(execution)) return;
    const start = await startOf(execution);
    const name = namerFor(execution, start);
    const files = start.project.files.map((file) =>
      file.content === null || file.form === 'base64' ? file : { ...file, content: name(file.content) },
    );
    writeRecord(execution.file(START_FILE), { ...start, project: { ...start.project, files } }, { flush: false });
  } catch (error) {
    noteProblem(execution, error);
  }
}

function commandOf(
  request: RequestOf<(typeof RECORDED)[number]>,
  { root }: Start,
  name: (text: string) => string,
): RecordedCommand {
  switch (request.command) {
    case 'run':
      return { name: 'run', via: request.via, workflow: request.workflow, task: request.task, args: request.args };
    case 'session start':
      return {
        name: 'session start',
        prompt: name(request.prompt),
        plain: request.plain ?? false,
        cwd: relative(root, request.project),
      };
    case 'dogfood run':
      return { name: 'dogfood run', scenario: request.scenario };
    case 'repair-specs':
      return { name: 'repair-specs', task: request.task, modules: request.modules };
    case 'case run':
      return {
        name: 'case run',
        via: request.concorde?.via ?? 'claude',
        grading: request.grading,
        label: request.label,
        checks: request.checks,
        keepsRemote: request.keepsRemote ?? false,
      };
  }
}

/** A trial's or a replay's project was fetched from a copy of ours, which does not say where that came from. */
function originOf(execution: Execution, { project: { source } }: Start): Header['project']['source'] {
  const { parent } = execution;
  const { request } = parent?.record ?? {};
  if (parent && request?.command === 'replay') return readIntact(parent.file(SOURCE_FILE)) ?? source;
  const repository = request?.command === 'trial' ? sourceOf(request.test)?.repository : undefined;
  return repository && isRepositoryName(repository) && !repository.startsWith('.') ? { ...source, repository } : source;
}

/** In a replay's folder: the source that its recording names. */
export const SOURCE_FILE = 'source.json';

function settingsOf(
  execution: Execution,
  { root }: Start,
  steps: Step[],
): Pick<Header, 'limits' | 'claude' | 'interruptions'> {
  const [request, caller] = [execution.request(...RECORDED), execution.environment()];
  const reviews = execution
    .family()
    .flatMap((part) => findSession(part) ?? [])
    .flatMap(reviewsOf);
  const used = reviews.find((review) => review.used?.models[0])?.used;
  const limits = request.command === 'repair-specs' ? DEFAULT_LIMITS : request.limits;
  const { permissions } = 'isolated' in limits && limits.isolated ? { permissions: {} } : userSettings(caller);
  const workers = workOf(steps.map(({ run }) => run)).workers.filter(({ backend }) => backend === 'claude');
  return {
    limits: { ...limits, model: limits.model ?? used?.models[0] ?? null },
    claude: {
      version: used?.version ?? null,
      permissions: isObject(permissions) ? permissions : {},
      isTrusted: reviews.length > 0 && isTrusted(configurationFile(caller), root),
      workerModels: Object.fromEntries(
        workers.flatMap(({ model, local_model }) => (model && local_model ? [[model, local_model]] : [])),
      ),
    },
    interruptions: reviews.filter(wasInterrupted).length,
  };
}

async function record(execution: Execution, answer: Answer, start: Start): Promise<void> {
  if (execution.hasLostKeys) throw new Error('its keys were lost, so none could be masked');
  const name = namerFor(execution, start);
  const { outcome, steps } = await outcomeOf(execution, answer, start, name);
  const { claude, ...settings } = settingsOf(execution, start, steps);
  const header: Header = {
    ...{ recording: RECORDING_VERSION, made_at: utcSeconds(execution.record.createdAt) },
    command: commandOf(execution.request(...RECORDED), start, name),
    project: { ...start.project, home: homeOf(execution.environments()[0] ?? {}), source: originOf(execution, start) },
    ...{ ...settings, claude: redactAll(claude, name), outcome },
  };
  async function* named(): ReturnType<typeof conversationsIn> {
    for await (const line of conversationsIn(execution, steps)) yield redactAll(line, name);
  }
  await writeRecording(join(execution.folder, RECORDING_FILE), header, named());
}

export async function recordCommand(execution: Execution, answer: Answer): Promise<void> {
  try {
    const start = findStart(execution);
    if (start !== null) await record(execution, answer, start);
  } catch (error) {
    noteProblem(execution, error);
  }
}
