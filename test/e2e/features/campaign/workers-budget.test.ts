/** @slow */
import { expect, test } from '@jest/globals';
import { attemptsIn, campaignArgs } from '../../../support/campaigns.js';
import { ADOPT } from '../../../support/plant.js';
import { isRunning, killNow, processesOf, procFile, until } from '../../../support/processes.js';
import { commandPrompt, readJson, readLines, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';
import { fastPi, fastPiRounds, workersApi } from '../../../support/workers.js';

const stage = useStage();

const adoptions = (fields) => campaignArgs(stage, { tests: [ADOPT], arms: [{}], ...fields });

/** The real pi, whose every round writes down its process. A round has at most 3 answers. */
function countedPi(prices) {
  const env = workersApi(stage, undefined, prices);
  const pids = stage.fresh('pids');
  const wrapper = `#!/bin/sh\n[ "$1" = -p ] && echo $$ >>"$(cat "$0.log")"\nexec "$(cat "$0.real")" "$@"\n`;
  const program = write(stage.fresh('pi'), wrapper, 0o755);
  write(`${program}.log`, pids);
  write(`${program}.real`, env.CONCORDE_PI);
  return { env: { ...env, CONCORDE_PI: program }, pids: () => readLines(pids).map(Number) };
}

test.each([
  ['one at a time', { concurrency: 2 }, 1],
  ['two at once', { concurrency: 2, limits: { max_total_cost: 0.5 } }, 2],
])('a campaign of $1 whose workers overspend, %s, stops within a round of each', async (_, fields, trials) => {
  const pi = countedPi({ dollarsPerAnswer: 0.15 });
  const summary = await stage.ok(adoptions({ ...fields, repeats: 5, budget: { dollars: 1 } }), pi.env);
  expect(summary).toMatchObject({ state: 'stopped', reason: expect.stringContaining('$1 is spent') });
  expect(summary.total_cost_usd).toBeGreaterThanOrEqual(1);
  const attempts = attemptsIn(summary.directory);
  expect(attempts).toHaveLength(trials);
  for (const { workers } of attempts) {
    const costs = workers.flatMap(({ cost_usd }) => cost_usd || []);
    const beforeLast = costs.slice(0, -1).reduce((sum, cost) => sum + cost, 0);
    expect(beforeLast).toBeLessThan(1 / trials);
  }
  expect([processesOf(summary.campaign), pi.pids().filter(isRunning)]).toEqual([[], []]);
});

test('a campaign is charged what its workers spent', async () => {
  const env = fastPi(stage, { cost: 10 });
  const summary = await stage.ok(adoptions({ budget: { dollars: 1000 } }), env);
  const spent = 10 * fastPiRounds(env).length;
  expect(spent).toBeGreaterThanOrEqual(80);
  expect(summary).toMatchObject({ totals: { passed: 1 }, workers_cost_usd: spent, total_cost_usd: spent });
  expect(readJson(`${summary.directory}/ledger.json`).chargedUsd).toBe(spent);
  expect(attemptsIn(summary.directory)[0].setup.versions.pi).toMatch(/^\d/);
});

test('tokens at a price of $0 are said aloud, and bounded by budget.tokens until it is raised', async () => {
  const { env } = countedPi({ priced: false });
  const { json, stderr } = await stage.cli(adoptions({ budget: { dollars: 1, tokens: 3000 } }), env);
  expect(json).toMatchObject({
    state: 'stopped',
    reason: expect.stringContaining('3000 tokens'),
    workers_cost_usd: null,
  });
  expect(json.unpriced_tokens).toBeGreaterThanOrEqual(3000);
  expect(json.reason).toContain('--budget-tokens');
  expect(stderr).toContain('tokens at a price of $0. Their cost is unknown');
  expect((await stage.error(['resume', json.campaign, '--budget-tokens', '3000'])).code).toBe('invalid_input');
  const resumed = await stage.ok(['resume', json.campaign, '--budget-tokens', '1000000'], fastPi(stage));
  expect(resumed).toMatchObject({ state: 'finished', totals: { passed: 1 } });
});

test('--max-total-cost bounds a command with its workers, and --max-cost does not', async () => {
  const { project } = await stage.prepare();
  const { env, pids } = countedPi({ dollarsPerAnswer: 1 });
  const error = await stage.error(['run', project, '--max-total-cost', '1.5'], env);
  expect(error).toMatchObject({ code: 'budget_spent', outcome: { status: 'unjudged', cause: 'budget_spent' } });
  expect(error.workers[0]).toMatchObject({ operation: 'survey', backend: 'pi', rounds: 1 });
  expect(error.workers_cost_usd).toBeLessThan(1.5 + 3);
  expect(pids().filter(isRunning)).toEqual([]);

  const result = await stage.ok(
    ['run', project, '--max-cost', '1', '--restart', 'survey=again'],
    fastPi(stage, { cost: 5 }),
  );
  expect(result).toMatchObject({ status: 'ok', outcome: { status: 'completed' } });
  expect(result.workers_cost_usd).toBe(5 * result.workers.length);
});

const SURVEY = 'cd .claude/worktrees/adopt && .concorde/bin/concorde run survey --detach; sleep 600';

test.each([
  ['a cancel', [], (id) => stage.ok(['cancel', id])],
  ['a timeout', ['--timeout', '20'], () => {}],
])('%s ends a worker whose runner is dead already, and no other', async (_, limits, stop) => {
  const gate = stage.gate('worker');
  const [ours, other] = [fastPi(stage, { gate: 'worker' }), fastPi(stage, { gate: 'worker' })];
  const orphanOf = async (env, args) => {
    const command = stage.start(
      ['session', 'start', (await stage.prepare()).project, '--prompt', commandPrompt([SURVEY]), ...args],
      env,
    );
    const { pid } = await until('the worker', () => fastPiRounds(env)[0]);
    await killNow(Number(/^PPid:\s*(\d+)/m.exec(procFile(pid, 'status'))[1]));
    return { command, pid };
  };
  const bystander = await orphanOf(other, []);
  const { command, pid } = await orphanOf(ours, limits);
  await stop(await command.id());
  const { json } = await command.done;
  expect([isRunning(pid), isRunning(bystander.pid)]).toEqual([false, true]);
  expect((json.error ?? json).workers).toMatchObject([{ status: 'lost', usage_complete: false }]);
  await stage.ok(['cancel', await bystander.command.id()]);
  gate.open();
});
