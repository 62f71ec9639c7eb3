// What came of a recorded command, or of its replay: its verdict, its steps, and what it left in the project.
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { PROTOCOL, parseReceipt, RECEIPT } from '../../adapters/concorde/installation.js';
import { concordeFiles, installedFiles } from '../../adapters/concorde/own-files.js';
import { runStoreOf } from '../../adapters/concorde/project.js';
import { readRuns } from '../../adapters/concorde/run-store.js';
import { openTasks } from '../../adapters/concorde/tasks.js';
import { WORKERS } from '../../adapters/concorde/workers.js';
import { stepKeysOf, taskWorkflowRecord } from '../../adapters/concorde/workflow-record.js';
import { askGit, entriesOf } from '../../adapters/git/git.js';
import { changedSince, statusOf } from '../../adapters/git/status.js';
import type { Answer } from '../../domain/common/answer.js';
import { parseObject } from '../../domain/common/json.js';
import { shorten } from '../../domain/common/text.js';
import { linkOf, pathsOf } from '../../domain/concorde/error-chain.js';
import type { Run } from '../../domain/concorde/runs.js';
import { verdictOfAnswer } from '../../domain/executions/verdict.js';
import type { RecordedOutcome } from '../../domain/recording/recording.js';
import { masked } from '../../domain/recording/values.js';
import { AS_PREPARED, DIGEST, WRITTEN_BY } from '../../domain/replay/comparison.js';
import type { Execution } from '../../engine/executions/execution.js';
import { isFile, modifiedAt, textAt } from '../../system/files/paths.js';
import { PATCH_FILE } from '../case/record.js';
import { findRepair } from '../repair/state.js';
import { REINSTALL_SUBJECT } from '../run/reinstall.js';
import { cutRuns } from '../work/cut.js';
import { runsIn } from '../work/runs.js';
import { NOT_KEPT, type Start } from './start.js';

export type Step = { step: string; run: Run };

/** The runs that a replay would make, each under a name of its own. An earlier command may have made some of them. */
export function stepsOf(execution: Execution, { root }: Start): Step[] {
  const { request } = execution.record;
  const taken =
    request.command === 'run'
      ? taskWorkflowRecord(root, request.task).steps.filter(({ superseded }) => !superseded)
      : findRepair(execution)?.steps;
  const own = request.command === 'run' ? [] : runsIn(execution);
  const earlier = taken ? readRuns(runStoreOf(root)).runs.filter(({ id }) => taken.some(({ run }) => run === id)) : [];
  const wasRedone = (run: Run): boolean => execution.confinement === null && cutRuns(execution).includes(run.id);
  const runs = [...new Map([...earlier, ...own].map((run) => [run.id, run])).values()]
    .filter((run) => !wasRedone(run))
    .sort((a, b) => (a.startedMicros ?? 0) - (b.startedMicros ?? 0));
  const [keys, counts] = [stepKeysOf(runs), new Map<string, number>()];
  return runs.map((run) => {
    const name = keys.get(run.id) ?? run.name ?? 'a run';
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return { run, step: counts.get(name) === 1 ? name : `${name} (${counts.get(name)})` };
  });
}

const MAX_RESULT_LENGTH = 50_000;

/** The rest of a result is of the machine and the moment. */
function resultText({ resultFile, status, state }: Run): string {
  const { summary, output, error } = parseObject(textAt(resultFile) ?? '') ?? {};
  const link = linkOf(error);
  const chain = link ? [...new Set(pathsOf(link).flat())].map(({ code, detail }) => `${code}: ${detail}`) : [];
  return [`${status ?? state}: ${summary ?? ''}`, ...chain, ...(output ? [JSON.stringify(output, null, 1)] : [])].join(
    '\n',
  );
}

const MAX_FILES = 500;
const MAX_FILE_BYTES = 2e6;

const digestOfText = (text: string): string =>
  `${DIGEST}${createHash('sha256').update(masked(text)).digest('hex').slice(0, 16)}`;

/** A binary file is known only to be there, since nothing in it can be masked. */
function digestOf(file: string, name: (text: string) => string): string {
  if (!isFile(file)) return `${DIGEST}of no file`;
  const bytes = statSync(file).size > MAX_FILE_BYTES ? null : readFileSync(file);
  return digestOfText(bytes && isUtf8(bytes) ? name(bytes.toString()) : '');
}

interface Product {
  name: string;
  text: string;
  at: number | null;
}

const MAX_PREPARED_FILES = 30;

/**
 * What the installer and `init` made of the project's own files, as the commit that adopted Concorde has them.
 * Concorde's programs are left out, since a comment would change them. After a second installation nothing is known.
 */
async function preparedProducts(
  execution: Execution,
  { root, project }: Start,
  name: (text: string) => string,
): Promise<Product[]> {
  if (project.concorde === null) return [];
  const ask = async (...args: string[]): Promise<string> => (await askGit(args, root, execution.environment())) ?? '';
  const [adoption, ...others] = entriesOf(await ask('rev-list', '-2', 'HEAD', '--', RECEIPT), '\n');
  if (adoption === undefined || others.length > 0) return [];
  const [isConcordes, isInstalled] = [concordeFiles(root), installedFiles(root)];
  const amended = parseReceipt(textAt(join(root, RECEIPT)))?.amended ?? [];
  const isMade = (path: string): boolean =>
    isConcordes(path, false) && !isInstalled(path) && path !== WORKERS && !path.startsWith(`${PROTOCOL}/`);
  const paths = entriesOf(await ask('diff-tree', '-r', '-z', '--name-only', '--no-commit-id', adoption)).filter(
    (path) => !NOT_KEPT.test(path) && (amended.includes(path) || isMade(path)),
  );
  return Promise.all(
    paths.slice(0, MAX_PREPARED_FILES).map(async (path) => {
      const text = name(await ask('cat-file', 'blob', `${adoption}:${path}`));
      // Those files may hold the project's own secrets, as .mcp.json does, so only a digest is kept.
      return { name: `${path}${AS_PREPARED}`, text: digestOfText(text), at: null };
    }),
  );
}

async function productsOf(execution: Execution, start: Start, name: (text: string) => string): Promise<Product[]> {
  const { root, head } = start;
  const [caller, isInstalled] = [execution.environment(), installedFiles(root)];
  const inWorktree = async (worktree: string, since: string | null, where: string): Promise<Product[]> => {
    const status = await statusOf(worktree, caller);
    const hasCommits = since !== null && since !== status.head;
    const [committed, log, reflog] = hasCommits
      ? await Promise.all([
          changedSince(since, worktree, caller),
          askGit(['log', '--no-show-signature', '--no-merges', '--format=%s', `${since}..HEAD`], worktree, caller),
          askGit(['rev-parse', '--git-path', 'logs/HEAD'], worktree, caller),
        ])
      : [[], '', null];
    // A commit's own time is in whole seconds, and a step may take less.
    const committedAt = reflog ? modifiedAt(resolve(worktree, reflog)) : null;
    const paths = [...new Set([...committed, ...status.changed])].filter(
      (path) => !NOT_KEPT.test(path) && !isInstalled(path),
    );
    const files = paths.sort().slice(0, MAX_FILES);
    const subjects = entriesOf(log ?? '', '\n').filter((subject) => subject !== REINSTALL_SUBJECT);
    const lists = {
      'the list of commits': subjects.sort(),
      'the list of uncommitted files': files.filter((path) => status.changed.includes(path)),
    };
    return [
      ...files.map((path) => ({
        name: `${masked(path)}${where}`,
        text: digestOf(join(worktree, path), name),
        at: modifiedAt(join(worktree, path)),
      })),
      ...Object.entries(lists).flatMap(([what, list]) =>
        list.length > 0 ? { name: `${what}${where}`, text: name(list.join('\n')), at: committedAt } : [],
      ),
    ];
  };
  const ofTasks = openTasks(root).map(({ id, worktree, base_commit }) =>
    inWorktree(worktree, base_commit || null, ` in the task ${id}`),
  );
  const patch = textAt(execution.file(PATCH_FILE));
  const products = (
    await Promise.all([preparedProducts(execution, start, name), inWorktree(root, head, ''), ...ofTasks])
  ).flat();
  return [...(patch === null ? [] : [{ name: 'the patch', text: name(patch), at: null }]), ...products];
}

function withWriter({ text, at }: Product, steps: Step[]): string {
  const writer = steps.find(
    ({ run }) => at !== null && at >= (run.startedMicros ?? Infinity) / 1000 && at <= (run.finishedAt ?? 0),
  );
  return writer ? `${text}${WRITTEN_BY}${writer.step}` : text;
}

/** `name` redacts a text, and puts the places' names into it. `changedAt` has the time of each product, where that is known. */
export async function outcomeOf(
  execution: Execution,
  answer: Answer,
  start: Start,
  name: (text: string) => string,
): Promise<{ outcome: RecordedOutcome; steps: Step[]; changedAt: Map<string, number> }> {
  const { status, cause, detail, checks } = verdictOfAnswer(execution.record.request.command, answer);
  // A session can spoil its repository, and is recorded all the same.
  const [steps, products] = [
    stepsOf(execution, start),
    await productsOf(execution, start, name).catch((): Product[] => []),
  ];
  const outcome = {
    verdict: { status, cause, detail: name(detail) },
    checks: checks.map(({ check, passed }) => ({ check, passed })),
    steps: steps.map(({ step, run }) => ({
      step,
      status: run.status ?? run.state,
      result: shorten(name(resultText(run)), MAX_RESULT_LENGTH),
    })),
    products: Object.fromEntries(products.map((product) => [product.name, withWriter(product, steps)])),
  };
  return {
    outcome,
    steps,
    changedAt: new Map(products.flatMap(({ name: own, at }) => (at === null ? [] : [[own, at] as const]))),
  };
}
