/** @slow */
// The stand-in's workers on the real pi and the real Claude Code.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { withFaultyApi } from '../../../support/faulty-api.js';
import { codes, deepest, openTask } from '../../../support/stand-in-workers.js';
import { useStage } from '../../../support/use-stage.js';
import { claudeWorkers, realPi, workersApi } from '../../../support/workers.js';

const stage = useStage();
const projects: Record<string, string> = {};
beforeAll(async () => {
  projects.pi = (await stage.prepare()).project;
  projects.claude = (await stage.ok(stage.prepareArgs(), claudeWorkers(stage))).project;
});

describe.each([
  ['pi', 'pi_error', 'pi_limit_reached'],
  ['claude', 'claude_success', 'claude_error_max_budget_usd'],
])('on %s', (backend, errorCode, limitCode) => {
  const open = (configuration = {}) => openTask(stage, projects[backend], configuration);
  const describeWith = (task, fault) =>
    withFaultyApi(stage, fault, ({ ANTHROPIC_BASE_URL }) =>
      task.run('code_to_spec', workersApi(stage, ANTHROPIC_BASE_URL)),
    );
  const chain = [`${backend}_failed`, `${backend}_failed`, errorCode];

  test("a worker writes the Spec with the agent's own tools", async () => {
    const task = await open();
    const { status, error, output, workers } = await task.run('code_to_spec', realPi(stage));
    expect([status, error]).toEqual(['ok', null]);
    expect(readFileSync(join(task.worktree, output.documents[0]), 'utf8')).toContain('It holds 0 Python file(s)');
    const [{ trace, rounds, transcript }] = workers;
    expect(trace.metadata.backend).toBe(backend);
    const audit = { verdict: 'clean', changed: output.documents };
    expect(rounds).toMatchObject([{ usage: { tokens_in: 3000, tokens_out: 300 }, content: { data: { audit } } }]);
    expect(rounds[0].usage.cost_usd).toBeGreaterThan(0);
    expect(transcript.filter(({ message }) => message?.role === 'assistant')).toHaveLength(3);
  });

  test('one session goes on through a retry and a repair', async () => {
    const withoutWrites = (body: string) => body.replace('\\"write\\": {', '\\"write\\": {}, \\"skipped\\": {');
    const { status, workers } = await describeWith(await open(), (number, _, body) =>
      number === 1 ? 529 : body.includes('Repair this') ? undefined : withoutWrites(body),
    );
    const rounds = workers[0].rounds.map(({ content }) => content.data);
    expect([status, ...rounds.map(({ prompt }) => prompt)]).toEqual(['ok', 'initial', 'retry', 'repair']);
    expect(rounds[0].transient).toMatchObject({ retried: true, error: expect.stringContaining('529') });
    expect(new Set(rounds.map(({ session }) => session)).size).toBe(1);
    expect(workers[0].rounds.map(({ usage }) => usage.tokens_in)).toEqual([0, 1000, 3000]);
    const [, retry, repair] = workers[0].rounds.map(({ usage }) => usage.cost_usd);
    // A resumed Claude Code reports the cost of its whole session, and Concorde records that as the round's.
    expect(repair).toBeCloseTo((backend === 'claude' ? 4 : 3) * retry, 5);
  });

  test('a refused key is not retried', async () => {
    const { error, workers } = await describeWith(await open(), () => 401);
    expect([codes(error), error.causes[0].unhandled.reason]).toEqual([chain, 'environment']);
    expect(deepest(error).detail).toContain('401');
    expect(workers[0].rounds).toMatchObject([{ outcome: 'process_failed', content: { data: { transient: null } } }]);
  });

  test('a rate limit is retried as often as the limits allow', async () => {
    const { error, workers } = await describeWith(await open({ limits: { retries: 1 } }), () => 429);
    expect([codes(error), error.causes[0].unhandled.reason]).toEqual([chain, 'exhausted']);
    expect(deepest(error).detail).toContain('429');
    expect(workers[0].rounds.map(({ content }) => content.data.transient.retried)).toEqual([true, false]);
  });

  test('a round stops at its budget', async () => {
    const task = await open({ limits: { max_budget_usd: 0.01 } });
    const { error } = await task.run('code_to_spec', workersApi(stage, undefined, { dollarsPerAnswer: 0.02 }));
    expect(codes(error)).toEqual(['worker_limit_reached', 'worker_limit_reached', limitCode]);
  });

  test("a brief that the model does not know is blocked at once, within the Operation's schema", async () => {
    const { status, error, workers } = await describeWith(await open(), (_, __, body) =>
      body.replace('json draft', 'json'),
    );
    expect([status, codes(error)]).toEqual(['blocked', ['worker_blocked', 'worker_blocked', 'unknown_task']]);
    expect(workers[0].rounds).toMatchObject([{ usage: { tokens_in: 1000 } }]);
  });
});

test('pi reports the tokens of a model without prices at $0', async () => {
  const task = await openTask(stage, projects.pi);
  const { workers } = await task.run('survey', workersApi(stage, undefined, { priced: false }));
  expect(workers[0].rounds).toMatchObject([{ status: 'ok', usage: { tokens_in: 2000, cost_usd: 0 } }]);
});
