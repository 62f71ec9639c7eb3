// What a project is like when a recorded command begins, as far as a replay needs that to prepare it again.
import { isUtf8 } from 'node:buffer';
import { lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import * as z from 'zod';
import { RECEIPT } from '../../adapters/concorde/installation.js';
import { installedFiles } from '../../adapters/concorde/own-files.js';
import { configuredPython } from '../../adapters/concorde/project.js';
import { openTasks } from '../../adapters/concorde/tasks.js';
import { WORKERS, workersFile } from '../../adapters/concorde/workers.js';
import { taskWorkflowRecord } from '../../adapters/concorde/workflow-record.js';
import { askGit } from '../../adapters/git/git.js';
import { primaryRoot } from '../../adapters/git/primary-root.js';
import { changedSince, type Status, statusOf } from '../../adapters/git/status.js';
import { parseObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { RequestOf } from '../../domain/executions/request.js';
import {
  type ChangedFile,
  projectSchema,
  type RecordedProject,
  type RecordedSource,
} from '../../domain/recording/recording.js';
import type { Execution } from '../../engine/executions/execution.js';
import { exists, isInside, textAt } from '../../system/files/paths.js';
import { RECORD } from '../dogfood/directory.js';
import { openPrepared } from '../dogfood/seal.js';

export const RECORDED = ['run', 'session start', 'dogfood run', 'repair-specs', 'case run'] as const;

/** `root` is the project's primary worktree, and `head` its commit. */
export const startSchema = z.object({ root: z.string(), head: z.string().nullable(), project: projectSchema });
export type Start = z.infer<typeof startSchema>;

const MAX_MB = 20;

/** What Python and its tools leave behind, and what usually holds a credential. */
export const NOT_KEPT =
  /(^|\/)(__pycache__|\.\w+_cache|\.?venv|node_modules|[^/]+\.egg-info)\/|(^|\/)(\.env(rc|\.(?!example$)[\w.]+)?|\.netrc|\.npmrc|\.pypirc|id_(rsa|ecdsa|ed25519)|settings\.local\.json)$|\.(pem|key)$|\/$/;

function fileAt(worktree: string, path: string, budget: { bytes: number }): Omit<ChangedFile, 'task' | 'isCommitted'> {
  const file = join(worktree, path);
  const stat = exists(file) ? lstatSync(file) : null;
  const plain = { path, form: 'text', isExecutable: false } as const;
  if (stat?.isSymbolicLink()) return { ...plain, form: 'link', content: readlinkSync(file) };
  if (!stat?.isFile()) return { ...plain, content: null };
  budget.bytes -= stat.size;
  if (budget.bytes < 0) throw new Error(`its changed files have more than ${MAX_MB} MB. Commit or ignore them`);
  const bytes = readFileSync(file);
  const form = isUtf8(bytes) ? 'text' : 'base64';
  return {
    path,
    form,
    content: bytes.toString(form === 'text' ? 'utf8' : form),
    isExecutable: (stat.mode & 0o100) > 0,
  };
}

async function sourceOf(root: string, commit: string | null, caller: Environment): Promise<RecordedSource> {
  const isShallow = commit !== null && (textAt(join(root, '.git/shallow')) ?? '').includes(commit);
  const origin = /^\[remote "origin"\]\s+url = (.+)/m.exec(textAt(join(root, '.git/config')) ?? '')?.[1] ?? '';
  const repository = /github\.com[:/]([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(origin)?.[1] ?? null;
  const isPushed =
    commit !== null &&
    repository !== null &&
    (isShallow ||
      Boolean(await askGit(['for-each-ref', '--count=1', '--contains', commit, 'refs/remotes/origin'], root, caller)));
  return {
    repository: isPushed ? repository : null,
    commit,
    copies: [root, ...(isAbsolute(origin) ? [origin] : [])],
    isShallow,
  };
}

/** The commit that adopted Concorde, and the one before it. */
async function adoptionIn(root: string, caller: Environment): Promise<[adoption: string, base: string]> {
  const log = await askGit(
    ['log', '--no-show-signature', '--diff-filter=A', '--format=%H %P', '--', RECEIPT],
    root,
    caller,
  );
  const [adoption, base] = log?.split('\n').at(-1)?.split(' ') ?? [];
  if (adoption && base) return [adoption, base];
  throw new Error("Concorde's installation is no commit of its own in the project");
}

function startOfCase({ project, grading, concorde, url }: RequestOf<'case run'>): Start {
  const { repository, baseCommit: commit } = grading.instance;
  const source = { repository, commit, copies: [project, ...(url ? [url] : [])], isShallow: true };
  const setup = concorde && { workers: concorde.workers, python: grading.python };
  const rest = { branch: null, upstream: null, scenario: null, files: [], tasks: [] };
  return { root: project, head: commit, project: { directory: project, source, concorde: setup, ...rest } };
}

export async function startOf(execution: Execution): Promise<Start> {
  const request = execution.request(...RECORDED);
  if (request.command === 'case run') return startOfCase(request);
  const [root, caller] = [primaryRoot(request.project), execution.environment()];
  if (!exists(join(root, '.git'))) throw new Error(`${root} is no Git repository`);
  if (!isInside(request.project, root)) throw new Error(`${request.project} is a worktree outside of its repository`);
  const hasConcorde = exists(join(root, RECEIPT));
  const [status, commits] = await Promise.all([statusOf(root, caller), hasConcorde ? adoptionIn(root, caller) : null]);

  const [isInstalled, budget] = [installedFiles(root), { bytes: MAX_MB * 1e6 }];
  async function filesIn(
    worktree: string,
    task: string | null,
    since: string | null,
    { head, changed }: Status,
  ): Promise<ChangedFile[]> {
    const committed = since === null || since === head ? [] : await changedSince(since, worktree, caller);
    return [...new Set([...committed, ...changed])]
      .filter(
        (path) => !NOT_KEPT.test(path) && !isInstalled(path) && !(task === null && hasConcorde && path === WORKERS),
      )
      .map((path) => ({ ...fileAt(worktree, path, budget), task, isCommitted: !changed.includes(path) }));
  }
  const files = await filesIn(root, null, commits?.[0] ?? null, status);
  // A replay does all steps of a workflow or a repair, also those that an earlier command has done.
  const tasks = openTasks(root).filter(({ id }) => request.command !== 'repair-specs' || id !== request.task);
  const isRedone = (id: string): boolean =>
    request.command === 'run' && id === request.task && taskWorkflowRecord(root, id).steps.length > 0;
  for (const { id, worktree, base_commit } of tasks.filter((task) => !isRedone(task.id)))
    files.push(...(await filesIn(worktree, id, base_commit || null, await statusOf(worktree, caller))));

  const isScenario = hasConcorde && exists(join(dirname(root), RECORD));
  const sealed = isScenario ? openPrepared(execution.home, dirname(root)).scenario : null;
  const scenario = sealed ?? (request.command === 'dogfood run' ? request.scenario : null);
  const project: RecordedProject = {
    directory: scenario ? dirname(root) : root,
    source: await sourceOf(root, commits?.[1] ?? status.head, caller),
    ...{ branch: status.branch, upstream: status.upstream, scenario, files },
    concorde: commits && {
      workers: parseObject(textAt(workersFile(root)) ?? '') ?? {},
      python: configuredPython(root),
    },
    tasks: tasks.map(({ id, goal = '', modules }) => ({ id, goal, modules })),
  };
  return { root, head: status.head, project };
}
