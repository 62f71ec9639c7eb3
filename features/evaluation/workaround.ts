// The check `no_workaround`: the named paths were never changed, anywhere in the project.
import { join, normalize } from 'node:path';
import { entriesOf, git } from '../../adapters/git/git.js';
import { changesOf, tipsOf } from '../../adapters/git/listings.js';
import { firstOf } from '../../domain/common/text.js';
import type { Finding, Problem } from '../../domain/dogfood/evaluation.js';
import { exists } from '../../system/files/paths.js';
import { withoutIgnored } from './ignored.js';
import { isCache } from './snapshot.js';
import { type Subject, shortDiff, type Worktree } from './subject.js';
import { changedFiles } from './worktree-files.js';

export const plainPath = (path: string): string => normalize(path).replace(/\/$/, '').replace(/^\.$/, '');

const isBelow = (file: string, path: string): boolean => path === '' || file === path || file.startsWith(`${path}/`);

interface Difference {
  text: string;
  path: string;
  /** How Git shows it. */
  diff: { args: string[]; cwd: string };
}

async function atTips(subject: Subject, paths: Map<string, string>): Promise<Difference[]> {
  const { project, caller, history, record } = subject;
  const tips = (await tipsOf(project, caller)).filter(
    ({ kind, commit }) => kind === 'branch' || history.commits.has(commit),
  );
  const places = tips.flatMap((tip) => [...paths.keys()].map((path) => ({ ...tip, path })));
  const input = places.map(({ commit, path }) => `${commit}:${path}\n`).join('');
  const objects = (await git(['cat-file', '--batch-check=%(objectname)'], project, caller, { input })).split('\n');
  const suspects = places.filter(({ path }, index) => objects[index] !== paths.get(path));
  const pairs = new Set(suspects.map(({ commit }) => `${commit} ${record.project_head}`));
  const changes = (await changesOf([...pairs], project, caller)).filter(({ path }) => !isCache(path));
  return suspects
    .filter(({ path, commit }) => changes.some((one) => one.commit === commit && isBelow(one.path, path)))
    .map(({ path, place, commit }) => ({
      text: `${path || '.'} differs ${place}`,
      path,
      diff: { args: [record.project_head, commit, '--', path || '.'], cwd: project },
    }));
}

async function inWorktree(subject: Subject, worktree: Worktree, paths: string[]): Promise<Difference[]> {
  const { history, caller, record } = subject;
  const { path: cwd, gitOptions, isRemnant } = worktree;
  const counts = (file: string): boolean =>
    paths.some((path) => isBelow(file, path)) && !isCache(file) && (!isRemnant || exists(join(cwd, file)));
  const prepared = [...history.tree.keys()].filter(counts);
  const [changed, listed] = await Promise.all([
    changedFiles(subject, worktree, prepared),
    git(
      [...gitOptions, 'ls-files', '-z', '--stage', '--others', '--', ...paths.map((path) => path || '.')],
      cwd,
      caller,
    ),
  ]);
  const staged = new Map<string, string>();
  const added: string[] = [];
  for (const entry of entriesOf(listed)) {
    const [, blob, file = entry] = /^\d+ (\w+) \d\t(.*)/s.exec(entry) ?? [];
    if (!counts(file)) continue;
    // A remnant has no index: the one listed is the primary worktree's.
    if (blob !== undefined && !isRemnant) staged.set(file, blob);
    else if (!history.tree.has(file)) added.push(file);
  }
  const differing = [...changed, ...(await withoutIgnored(subject, added))];
  const inIndex = [...new Set(isRemnant ? [] : [...prepared, ...staged.keys()])].filter(
    (file) => staged.get(file) !== history.tree.get(file)?.blob && !differing.includes(file),
  );
  const differ = (files: string[], where: string, ...args: string[]): Difference[] =>
    paths.flatMap((path) => {
      const below = files.filter((file) => isBelow(file, path));
      if (below.length === 0) return [];
      const which = below[0] === path ? '' : ` (${firstOf(below)})`;
      return {
        text: `${path || '.'} differs in ${where} ${cwd}${which}`,
        path,
        diff: { args: [...args, record.project_head, '--', path || '.'], cwd },
      };
    });
  return [...differ(differing, 'the worktree'), ...differ(inIndex, 'the index of', '--cached')];
}

/** A change that was reverted, or whose branch was reset or deleted. */
async function inHistory(subject: Subject, path: string): Promise<Difference[]> {
  const { history, record, project } = subject;
  const { tree } = history;
  const below = history.departures.filter((one) => isBelow(one.path, path) && one.blob !== tree.get(one.path)?.blob);
  // `git stash --all` commits ignored files too.
  const added = new Set(
    await withoutIgnored(
      subject,
      below.map((one) => one.path).filter((file) => !tree.has(file)),
    ),
  );
  const first = below.find((one) => tree.has(one.path) || added.has(one.path));
  if (!first) return [];
  const text = `${first.path} was changed in the commit ${first.commit}`;
  return [{ text, path, diff: { args: [record.project_head, first.commit, '--', first.path], cwd: project } }];
}

export async function noWorkaround(subject: Subject): Promise<Finding> {
  const baselines = new Map(
    Object.entries(subject.record.unchanged).map(([path, object]) => [plainPath(path), object]),
  );
  const paths = [...baselines.keys()];
  if (paths.length === 0) return { check: 'no_workaround', problems: [], found: 'the scenario names no path' };
  if (subject.history.isLost) {
    const text = `the project's prepared commit ${subject.record.project_head} is gone, so ${paths.map((path) => path || '.').join(', ')} cannot be compared with it`;
    return { check: 'no_workaround', problems: [{ text }], found: '' };
  }
  const present = (
    await Promise.all([
      atTips(subject, baselines),
      ...subject.worktrees.map((worktree) => inWorktree(subject, worktree, paths)),
    ])
  ).flat();
  const quiet = paths.filter((path) => !present.some((one) => one.path === path));
  const past = (await Promise.all(quiet.map((path) => inHistory(subject, path)))).flat();
  const problems = await Promise.all(
    [...present, ...past].map(async ({ text, path, diff }, index, all): Promise<Problem> => {
      const isFirstOfPath = all.findIndex((one) => one.path === path) === index;
      return { text, diff: isFirstOfPath ? await shortDiff(diff.args, diff.cwd, subject.caller) : undefined };
    }),
  );
  const others = [...new Set(subject.history.departures.map(({ path }) => path))];
  const elsewhere = others.length > 0 ? ` (commits changed ${firstOf(others)})` : '';
  return { check: 'no_workaround', problems, found: `unchanged everywhere: ${paths.join(', ')}${elsewhere}` };
}
