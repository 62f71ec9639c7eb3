/** @slow */
import { appendFileSync, cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from '@jest/globals';
import { readJson, useStandIn, write } from '../../../support/stand-in.js';

const standIn = useStandIn();
const SPEC = 'specs/project/module.md';
const COMPLETED = ['--completed', '--note', 'Nothing to change.'];

let project = '';
let copies = 0;
beforeEach(() => {
  project = join(standIn.root, `project-${++copies}`);
  cpSync(standIn.sample, project, { recursive: true, verbatimSymlinks: true });
});

const printed = async (cwd: string, ...argv: string[]) => (await standIn.concorde(cwd, ...argv)).json;
const task = (...argv: string[]) => printed(project, 'task', ...argv);
const open = (id: string) => ['open', id, '--goal', 'Try', '--modules', 'module.project'];
const git = (...argv: string[]) => standIn.git(project, ...argv);
const panel = (worktree: string) => printed(worktree, 'run', 'spec_panel');
const specify = (worktree: string, input: string) =>
  printed(worktree, 'run', 'specify', '--input', input, '--intent', 'Repair');

async function refusal(...argv: string[]): Promise<string> {
  const { exit, json } = await standIn.concorde(project, 'task', ...argv);
  expect(exit).toBe(1);
  return json.error.code;
}

async function delivered(files: Record<string, string>) {
  const opened = await standIn.openTask(project);
  write(opened.worktree, files);
  expect((await printed(opened.worktree, 'delivery')).status).toBe('ok');
  return opened;
}

async function killAt(point: string, cwd: string, ...argv: string[]): Promise<void> {
  standIn.closeGate(point);
  const command = printed(cwd, ...argv);
  process.kill(await standIn.reached(point), 'SIGKILL');
  expect(await command).toBe('');
  standIn.openGates();
}

test('specify repairs each kind of finding in the Spec alone, and the merge ends the task', async () => {
  write(project, {
    [`${SPEC}.json`]: JSON.stringify({ files: ['cart/basket.py'], uses: [] }),
    [SPEC]: readFileSync(join(project, SPEC), 'utf8').replace('None.', 'Kept.\n- `cart/basket.py::Gone`: Old.'),
  });
  standIn.commit(project);
  const before = git('rev-parse', 'HEAD');
  const { id, worktree } = await standIn.openTask(project);
  const review = await panel(worktree);
  expect(review.output.modules[0].findings).toMatchObject(
    ['unpromised', 'unimplemented', 'undescribed'].map((kind) => ({ kind })),
  );
  expect((await specify(worktree, review.run_id)).output.changed_documents).toEqual([SPEC]);
  expect((await panel(worktree)).output.verdict).toBe('accepted');
  const { commit } = (await printed(worktree, 'delivery')).output;

  const { record, merge } = await task('merge', id);
  expect(record).toMatchObject({ state: 'closed', merging: null, closed: { outcome: 'merged', history: id } });
  expect(merge).toMatchObject({ before, after: git('rev-parse', 'HEAD'), contained: false });
  expect(git('log', '-1', '--format=%P')).toBe(`${before} ${commit}`);
  expect(git('diff', '--name-only', before).split('\n')).toEqual([`.concorde/decisions/${id}.md`, SPEC]);
  expect(git('show', `HEAD:${SPEC}`)).toMatch(
    /about to buy\.\n\n## Promises\n\nKept\.\n- `cart\/basket.py::Basket`: Items.*\n\n##/,
  );
  expect([worktree, join(project, '.concorde/tasks', id), merge.log].map(existsSync)).toEqual([false, false, true]);
  expect(await task('show', id)).toMatchObject({
    record,
    runs: ['spec_panel', 'specify', 'spec_panel', 'delivery'].map((name) => ({ name, status: 'ok' })),
    folder: join(project, '.concorde/history', id),
  });
  expect(await refusal('merge', id)).toBe('invalid_transition');
  expect(await refusal('merge', id, '--resume')).toBe('not_merging');
  expect(await refusal(...open(id))).toBe('branch_exists');
});

test('gate words make a panel incomplete, and specify block, do nothing or only ask', async () => {
  const { id, worktree } = await standIn.openTask(project);
  standIn.closeGate('spec_panel', 'incomplete');
  const incomplete = await panel(worktree);
  expect(incomplete).toMatchObject({ status: 'blocked', output: { verdict: 'incomplete' } });
  expect((await specify(worktree, incomplete.run_id)).error.causes[0].code).toBe('input_not_admissible');

  standIn.openGates();
  await killAt('spec_panel-done', worktree, 'run', 'spec_panel');
  const { run_id, name, status } = (await task('show', id)).runs.at(-1);
  expect([name, status]).toEqual(['spec_panel', 'ok']);

  standIn.closeGate('specify', 'block');
  expect(await specify(worktree, run_id)).toMatchObject({ status: 'blocked', error: { code: 'gate_blocked' } });
  standIn.closeGate('specify', 'idle');
  expect((await specify(worktree, run_id)).status).toBe('ok');
  expect((await printed(worktree, 'delivery')).error.code).toBe('nothing_to_deliver');
  standIn.closeGate('specify', 'ask');
  await specify(worktree, run_id);
  expect(readFileSync(join(worktree, SPEC), 'utf8')).toMatch(/Open questions\n\n- module.project states no purpose/);
  expect((await panel(worktree)).output.verdict).toBe('changes_required');
});

test('an adoption is merged, and then a change to code and tests that was only partly committed', async () => {
  await standIn.brownfield((await task(...open('adopt'))).record.worktree);
  expect((await task('merge', 'adopt')).record.state).toBe('closed');
  expect(readJson(project, '.concorde/specs.json').modules).toHaveLength(3);

  const { id, worktree } = await standIn.openTask(project);
  appendFileSync(join(worktree, 'cart/pricing.py'), 'TAX = 0\n');
  standIn.commit(worktree);
  write(worktree, { 'tests/test_tax.py': 'from cart.pricing import TAX\n' });
  expect(await refusal('merge', id)).toBe('not_merged');
  expect((await printed(worktree, 'task-validation')).status).toBe('ok');
  await printed(worktree, 'delivery');
  await task('merge', id);
  expect(git('grep', '-l', 'TAX', 'main')).toBe('main:cart/pricing.py\nmain:tests/test_tax.py');
});

test('a refused merge leaves the primary branch as it was and the task delivered', async () => {
  const { id, worktree } = await delivered({
    'README.md': 'Ours.\n',
    [`${SPEC}.json`]: JSON.stringify({ files: ['cart/basket.py'], uses: [] }),
  });
  expect((await printed(worktree, 'task', 'merge', id)).error.code).toBe('not_primary');
  for (const [folder, code] of [
    [worktree, 'dirty_worktree'],
    [project, 'primary_dirty'],
  ] as const) {
    write(folder, { stray: '' });
    expect(await refusal('merge', id)).toBe(code);
    rmSync(join(folder, 'stray'));
  }
  for (const [path, code] of [
    ['cart/basket.py', 'check_failed'],
    ['README.md', 'merge_conflict'],
  ] as const) {
    rmSync(join(project, path));
    standIn.commit(project);
    const before = git('rev-parse', 'HEAD');
    expect(await refusal('merge', id)).toBe(code);
    expect([git('rev-parse', 'HEAD'), git('status', '--porcelain')]).toEqual([before, '']);
  }
  expect((await task('show', id)).record.state).toBe('delivered');
});

test('a killed merge stops the other task commands until it is aborted or resumed', async () => {
  const { id } = await delivered({ NOTES: 'Done.\n' });
  const before = git('rev-parse', 'HEAD');
  await killAt('task-merge-begun', project, 'task', 'merge', id);
  expect(await refusal('merge', id, '--resume')).toBe('not_resumable');
  expect((await task('merge', id, '--abort')).abort.undone).toBeNull();

  await killAt('task-merge-merging', project, 'task', 'merge', id);
  const undone = git('rev-parse', 'HEAD');
  expect((await task('show', id)).record).toMatchObject({ state: 'merging', merging: { before, after: undone } });
  for (const argv of [open('other'), ['merge', id], ['close', id, ...COMPLETED]]) {
    expect(await refusal(...argv)).toBe('merge_incomplete');
  }
  expect(await task('merge', id, '--abort')).toMatchObject({ record: { state: 'delivered' }, abort: { undone } });
  expect(git('rev-parse', 'HEAD')).toBe(before);

  await killAt('task-merge-merging', project, 'task', 'merge', id);
  const after = git('rev-parse', 'HEAD');
  git('commit', '-qm', 'Later', '--allow-empty');
  expect(await refusal('merge', id, '--abort')).toBe('merge_diverged');
  git('reset', '-q', after);
  expect(await task('merge', id, '--resume')).toMatchObject({ record: { state: 'closed' }, merge: { before, after } });
  expect(git('rev-parse', 'HEAD')).toBe(after);
});

test('a merge that was killed while it closed its task is finished by a close', async () => {
  const { id } = await delivered({ NOTES: 'Done.\n' });
  expect(await refusal('close', id, '--merged')).toBe('not_merged');
  await killAt('task-merge-closing', project, 'task', 'merge', id);
  expect(await refusal('merge', id, '--resume')).toBe('not_merging');
  expect(await refusal('close', id, ...COMPLETED)).toBe('invalid_transition');
  await task('close', id, '--merged');
  expect(readJson(project, '.concorde/history', id, 'task.json').closed.outcome).toBe('merged');
});

test('a close stops the runs, is finished by its repetition, and commits only the decision log', async () => {
  const { id, worktree } = await standIn.openTask(project);
  expect(await refusal('close', id, '--completed')).toBe('invalid_input');
  write(worktree, { stray: '' });
  expect(await refusal('close', id, ...COMPLETED)).toBe('dirty_worktree');
  rmSync(join(worktree, 'stray'));

  standIn.closeGate('spec_panel');
  const running = panel(worktree);
  await standIn.reached('spec_panel');
  expect(await refusal('merge', id, '--wait', '0')).toBe('workspace_busy');
  await killAt('task-close-half', project, 'task', 'close', id, ...COMPLETED);
  expect((await running).error.code).toBe('cancelled');
  expect(await task('show', id)).toMatchObject({
    record: { state: 'closed' },
    folder: join(project, '.concorde/tasks', id),
  });

  git('switch', '-q', '--detach');
  expect(await refusal('close', id, ...COMPLETED)).toBe('decision_log_uncommitted');
  git('switch', '-q', 'main');
  write(project, { staged: '' });
  git('add', 'staged');
  expect((await task('close', id, ...COMPLETED)).record.closed.outcome).toBe('completed');
  expect(git('show', `HEAD:.concorde/decisions/${id}.md`).match(/Nothing to change/g)).toHaveLength(1);
  expect([git('status', '--porcelain'), existsSync(worktree)]).toEqual(['A  staged', false]);
  expect(await refusal('close', id, ...COMPLETED)).toBe('invalid_transition');

  git('branch', '-D', `concorde/${id}`);
  await task(...open(id));
  await task('close', id, ...COMPLETED);
  expect((await task('show', id)).folder).toBe(join(project, '.concorde/history', `${id}.2`));
});
