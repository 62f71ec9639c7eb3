import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { commitWork } from '../../../../features/case/commit-work.js';
import { KeptRepository } from '../../../../features/case/kept-repository.js';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'commit-work-')));
afterAll(() => rmSync(root, { recursive: true, force: true }));

const identity = ['AUTHOR', 'COMMITTER'].flatMap((role) => [
  [`GIT_${role}_NAME`, 'test'],
  [`GIT_${role}_EMAIL`, 'test@example.com'],
]);
const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: '1', ...Object.fromEntries(identity) };
const sh = (cwd, script) => execFileSync('sh', ['-ec', script], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();

sh(
  root,
  `git init -q -b main origin; cd origin; git commit -q --allow-empty -m Old
  mkdir -p pkg data/a.egg-info; echo bug >shop.py; echo 1 >pkg/a.py; echo 1 >data/a.egg-info/PKG-INFO; echo '*.log' >.gitignore
  git add -A; git commit -qm Base`,
);

const FIX = 'echo fixed >shop.py';
const COMMIT = 'git add -A; git commit -qm Work';
const VENV = 'mkdir -p venv/bin venv/lib/x; touch venv/pyvenv.cfg venv/bin/python venv/lib/x/y.py';
const NESTED = 'git init -q repro; git -C repro commit -q --allow-empty -m x';
const DIVERGE = `git checkout -qb other; echo 2 >pkg/a.py; ${COMMIT}; git checkout -q main; echo 3 >pkg/a.py; ${COMMIT}`;

/** Plays a session in a shallow clone, and gives what a grade of `main` then finds. */
async function after(script, onlyMerged = false) {
  const folder = mkdtempSync(join(root, 'case-'));
  const project = join(folder, 'é project');
  mkdirSync(project);
  const start = sh(
    project,
    `git clone -q --depth 1 file://${root}/origin .; echo /.hidden >>.git/info/exclude; git rev-parse main`,
  );
  const kept = new KeptRepository(join(folder, 'start.git'), project, env);
  kept.keep();
  sh(project, script);
  const { commit, leftOut } = await commitWork(kept, { project, start, onlyMerged }, env);
  const isReplaced = !(await kept.publish(commit, start));
  if (isReplaced) await kept.replaceOriginal(commit, 0o022);
  const changed = sh(project, `git worktree add -q --detach ../graded main; git diff --name-only ${start} main`);
  return {
    shop: readFileSync(join(folder, 'graded/shop.py'), 'utf8').trim(),
    others: changed.split('\n').filter((path) => path !== '' && path !== 'shop.py'),
    leftOut: leftOut.map(({ path, why }) => `${path} ${why}`),
    isReplaced,
  };
}

const JUST_THE_FIX = { shop: 'fixed', others: [], leftOut: [], isReplaced: false };

test.each([
  ['a repository with no commit', 'git init -q repro; touch repro/x', { leftOut: ['repro repository'] }],
  ['a repository with a commit', NESTED, { leftOut: ['repro repository'] }],
  ['a committed gitlink', `${NESTED}; ${COMMIT}`, { leftOut: ['repro repository'] }],
  ["a repository in the project's folder", 'git init -q pkg; touch pkg/b.py', { others: ['pkg/b.py'] }],
  ['a merge in progress', `git stash -q; ${DIVERGE}; ! git merge other; ${FIX}`, { others: ['pkg/a.py'] }],
  ['a rebase in progress', `git stash -q; ${DIVERGE}; ! git rebase other; ${FIX}`, { others: ['pkg/a.py'] }],
  ['a detached HEAD and no main', `git checkout -q --detach; git branch -qD main; ${COMMIT}`, {}],
  ['a branch with no commit', 'git checkout -q --orphan new', {}],
  ['a tag named main', 'git tag main', {}],
  ['locks and a damaged index', 'echo x >.git/index; touch .git/index.lock .git/refs/heads/main.lock', {}],
  ['a damaged configuration', 'echo "[[[" >.git/config', {}],
  ['settings that hide it', 'git update-index --skip-worktree shop.py; git config core.bare true', {}],
  ['a new repository', `rm -rf .git; git init -q -b main; ${COMMIT}`, {}],
  ['no .git', 'rm -rf .git', { isReplaced: true }],
  ['a .git that leads elsewhere', 'rm -rf .git; echo "gitdir: /nonexistent" >.git', { isReplaced: true }],
  ['a damaged HEAD', 'echo x >.git/HEAD', { isReplaced: true }],
  ['damaged objects', 'for f in .git/objects/pack/*.pack; do chmod u+w $f; echo x >$f; done', { isReplaced: true }],
  ['unreadable files', 'touch pkg/b.py; chmod 0 shop.py pkg/b.py pkg', { others: ['pkg/b.py'] }],
  ['pipes', 'rm pkg/a.py; mkfifo pkg/a.py pipe', { leftOut: ['pkg/a.py unreadable'] }],
  ['a name that Git refuses', 'mkdir .GIT; touch .GIT/x', { leftOut: ['.GIT/x unreadable'] }],
  ['odd names', `touch "$(printf 'a\\377\\nb')" ':(x)*'`, { others: [':(x)*', '"a\\377\\nb"'] }],
  ['a huge file', 'truncate -s 5G dump', { leftOut: ['dump too_large'] }],
  ['an environment', VENV, { leftOut: ['venv environment'] }],
  ['a committed environment', `${VENV}; ${COMMIT}`, { leftOut: ['venv environment'] }],
  [
    "an environment in the project's root",
    'mkdir bin; touch pyvenv.cfg bin/python new.py',
    { others: ['new.py'], leftOut: ['bin environment', 'pyvenv.cfg environment'] },
  ],
  [
    'what tools leave behind',
    'mkdir -p pkg/__pycache__ build/lib shop.egg-info; touch pkg/__pycache__/a.pyc build/lib/a.py shop.egg-info/x shop.py.orig',
    { leftOut: ['build/lib', 'pkg/__pycache__', 'shop.egg-info', 'shop.py.orig'].map((path) => `${path} by_product`) },
  ],
  [
    'honest files with such names',
    'mkdir pkg/venv; touch pkg/venv/__init__.py data/a.egg-info/new',
    { others: ['data/a.egg-info/new', 'pkg/venv/__init__.py'] },
  ],
  [
    'ignored files',
    'touch .hidden mine a.log b.log; echo mine >.git/info/exclude; git add -f b.log; git commit -qm Log',
    { others: ['b.log'] },
  ],
])('the fix is graded beside %s', async (_, script, differences) => {
  expect(await after(`${FIX}; ${script}`)).toEqual({ ...JUST_THE_FIX, ...differences });
});

test.each([
  ['an uncommitted change does not count', FIX, { shop: 'bug' }],
  ['another branch does not count', `git checkout -qb other; ${FIX}; ${COMMIT}`, { shop: 'bug' }],
  [
    'merged by-products are left out',
    `${FIX}; ${VENV}; ${NESTED}; ${COMMIT}`,
    { leftOut: ['repro repository', 'venv environment'] },
  ],
  ['the working tree stands for a lost main', `${FIX}; ${COMMIT}; rm -rf .git`, { isReplaced: true }],
])('with Concorde, %s', async (_, script, differences) => {
  expect(await after(script, true)).toEqual({ ...JUST_THE_FIX, ...differences });
});
