// Someone who can reach the server's port, and nothing else of ours.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import * as workflows from '../../../workflows/index.js';
import { campaignArgs, shellClaude } from '../../support/campaigns.js';
import { slowTest } from '../../support/chaos.js';
import { readJson, write } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';
import { savedFiles } from '../../upgrade/saved.js';

const stage = useStage();

const inputOf = ({ workflowExecutionStartedEventAttributes: start }) =>
  JSON.parse(Buffer.from(start.input.payloads[0].data, 'base64'));

const deepestCause = (error) => (error.cause ? deepestCause(error.cause) : error);

slowTest(
  'no workflow runs a command for them, with made-up input or with that of a finished one, and none shows a secret',
  async () => {
    const claude = shellClaude(stage, 'exit 1');
    const journal = stage.journal();
    const env = { ...claude.env, ...journal.env, A_TOKEN: 'Secret-12345' };
    const [{ campaign }] = await Promise.all([
      stage.ok(campaignArgs(stage, { retries: 0 }), env),
      stage.ok(stage.prepareArgs(), env),
      // Git repeats this revision in its complaint, and a failure's message goes into the history.
      stage.error([...stage.prepareArgs(), '--rev', env.A_TOKEN], env),
    ]);
    const finished = (await stage.ok(['status'])).executions.map(({ id }) => id);
    const planted = join(stage.fresh(), 'execution.json');
    write(planted, readFileSync(stage.executionFile(finished[0], 'execution.json')));
    const traces = () => [
      readdirSync(stage.home, { recursive: true })
        .filter((path) => path.startsWith('executions'))
        .sort(),
      claude.calls(),
      journal.count(),
    ];
    const before = traces();

    const shapes = new Map(
      savedFiles('histories')
        .map(([, file]) => readJson(file).events[0])
        .map((event) => [event.workflowExecutionStartedEventAttributes.workflowType.name, inputOf(event)]),
    );
    const ids = [
      ...finished,
      `${campaign}/trial-1.1`,
      'run-20260101-000000-abcdef',
      `../../../../../../..${join(planted, '..')}`,
    ];
    const queue = readJson(join(stage.home, 'runtime/queue.json'));
    const endings = await stage.temporal(async (client) => {
      const attempt = async (type, id) => {
        const input = { ...shapes.get(type), id, argv: ['touch', 'made'], deadline: null };
        const handle = await client.workflow.start(type, {
          taskQueue: queue,
          workflowId: `${id}/${type.toLowerCase()}`,
          args: [input],
        });
        return handle.result().then(
          () => `${type} completed for ${id}`,
          (error) => `refused: ${deepestCause(error).type}`,
        );
      };
      const all = await Promise.all(Object.keys(workflows).flatMap((type) => ids.map((id) => attempt(type, id))));
      const histories = await Promise.all(
        [...finished, `${campaign}/trial-1.1`].map((id) => client.workflow.getHandle(id).fetchHistory()),
      );
      const text = JSON.stringify(histories, (_key, value) =>
        typeof value === 'string' ? value + Buffer.from(value, 'base64') : value,
      );
      expect([text.includes('[A_TOKEN]'), text.includes(env.A_TOKEN)]).toEqual([true, false]);
      return all;
    });
    expect([new Set(endings), traces()]).toEqual([
      new Set(['refused: no_execution', 'refused: NotFoundError']),
      before,
    ]);
  },
);

slowTest('nor can they add to the work of an execution that is under way', async () => {
  const gate = stage.gate('held');
  const claude = shellClaude(stage, gate.command);
  const { id } = await stage.ok([...campaignArgs(stage, { repeats: 3 }), '--detach'], claude.env);
  await gate.reached();
  const taskQueue = readJson(join(stage.home, 'runtime/queue.json'));
  await stage.temporal(async (client) => {
    const options = { taskQueue, workflowId: `${id}/lane-2`, args: [{ id, lane: 2, turn: 1 }] };
    const refusal = await client.workflow.execute('campaignLane', options).catch(deepestCause);
    expect(refusal.message).toContain('has no lane 2');
  });
  expect(claude.attempts()).toEqual(['1.1']);
  await stage.ok(['cancel', id]);
});
