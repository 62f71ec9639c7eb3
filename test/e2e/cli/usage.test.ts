import { existsSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { write } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();

test.each(
  [
    [],
    ['nonsense'],
    ['repos', 'extra'],
    ['prepare', 'demo/cart'],
    ['prepare', 'demo/cart', '--rev', '--upload-pack=touch'],
    ['prepare', 'demo/cart', '--rev', 'main:other'],
    ['prepare', 'demo/cart', '--rev', ''],
    ['prepare', 'demo/cart', '--rev', 'v1.0.0', '--detach', '--cancel-on-exit'],
    ['trust'],
    ['run'],
    ['run', '.', '--via', 'pigeon'],
    ['run', '.', '--mode', 'ask'],
    ['run', '.', '--restart', 'scaffold'],
    ['run', '.', '--restart', 'scaffold='],
    ['run', '.', '--restart', '=two'],
    ['run', '.', '--restart', 'scaffold=Two Words'],
    ['run', '.', '--retry', 'Not a key'],
    ['run', '.', '--workflow', '../other'],
    ['run', '.', '--module', 'a b'],
    ['worker', '--metrics', '99999'],
    ['worker', '--metrics', '1.2.3:80'],
    ['worker', '--lease', '0.1'],
    ['watch'],
    ['watch', '.', '--folow'],
    ['session'],
    ['session', 'start', '.'],
    ['session', 'start', '.', '--prompt', 'a', '--prompt-file', 'b'],
    ['session', 'start', '.', '--prompt', 'a', '--rounds', '0'],
    ['session', 'start', '.', '--prompt', 'a', '--rounds', '1.5'],
    ['session', 'start', '.', '--prompt', 'a', '--timeout', '10m'],
    ['session', 'start', '.', '--prompt', 'a', '--max-cost', '-1'],
    ['session', 'show'],
    ['owners'],
    ['owners', '.', '--judge', '.'],
    ['owners', '--judge', '.', '--wake', '1'],
    ['owners', '.', '--claude', 'two'],
    ['owners', '.', '--grace', '-1'],
    ['owners', '.', '--limit', '0'],
    ['dogfood'],
    ['dogfood', 'prepare'],
    ['dogfood', 'run', '.', '--rounds', '0'],
    ['dogfood', 'evaluate', '.', '--rounds', '2'],
    ['repair-specs'],
    ['grade', '.', '--python', 'p'],
    ['grade', '.', '--instance', 'i', '--python', 'p', '--ref', '--force'],
    ['grade', '.', '--instance', 'i', '--python', 'p', '--validate', '--patch', 'f'],
    ['case', 'run', '--python', 'p'],
    ['cancel'],
    ['runtime', 'restart'],
    ['rehearsal', 'up'],
  ].map((args) => [args.join(' '), args]),
)('"%s" exits 2 with its usage and does nothing', async (_line, args) => {
  const { status, stdout, stderr } = await stage.cli(args);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toContain('Usage: concorde-e2e');
  expect([stage.home, stage.env.CONCORDE_E2E_ROOT].filter(existsSync)).toEqual([]);
});

test('the help of every command has an example of that command', async () => {
  const pending = [[]];
  for (const path of pending) {
    const { status, stdout } = await stage.cli([...path, '--help']);
    expect(status).toBe(0);
    expect(stdout).toContain(`Example:\n  ${['concorde-e2e', ...path].join(' ')}`);
    const listed = stdout
      .slice(stdout.indexOf('Options:'), stdout.indexOf('Example:'))
      .matchAll(/^ {2}([a-z][a-z-]+)/gm);
    for (const [, name] of listed) if (name !== 'help') pending.push([...path, name]);
  }
  expect(pending.length).toBeGreaterThan(19);
});

test('repos lists the names sorted, from a checkout that is named or that holds the working directory', async () => {
  const { repositories } = await stage.ok(['repos']);
  expect(repositories).toEqual(expect.arrayContaining(['psf/requests', 'pallets/flask']));
  expect(repositories).toEqual([...new Set(repositories)].sort());
  const unset = { CONCORDE_CHECKOUT: undefined };
  expect(await stage.ok(['repos'], unset, { cwd: stage.path('concorde/src') })).toEqual({ repositories });
  expect(await stage.ok(['--checkout', stage.path('concorde'), 'repos'], unset)).toEqual({ repositories });
});

test('without a checkout the error says how to name one', async () => {
  for (const named of [undefined, stage.dir]) {
    const error = await stage.error(['repos'], { CONCORDE_CHECKOUT: named });
    expect(error).toEqual({ code: 'no_checkout', detail: expect.stringContaining('--checkout') });
  }
});

test('a repository list that is missing, or names nothing, is refused', async () => {
  const checkout = stage.fresh();
  write(`${checkout}/concorde.json`, { name: 'concorde' });
  write(`${checkout}/scripts/install-concorde.py`, '');
  const refusal = { code: 'swe_bench_missing', detail: expect.stringContaining('init-references.py') };
  expect(await stage.error(['repos', '--checkout', checkout])).toEqual(refusal);
  write(`${checkout}/references/swe-bench/swebench/harness/log_parsers/python.py`, 'MAP = {}\n');
  expect(await stage.error(['repos', '--checkout', checkout])).toEqual(refusal);
});
