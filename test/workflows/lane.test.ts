import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { CompleteAsyncError } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import { Worker } from '@temporalio/worker';
import { slowTest } from '../support/chaos.js';
import { Team } from '../support/team.js';
import { found, workflowBundle } from '../support/workflow-bundle.js';

let service: Awaited<ReturnType<Team['startService']>>;
beforeAll(async () => {
  service = await new Team().startService();
});
afterAll(() => service.teardown());

/** Runs a lane to its end, and gives the length of its first history. */
async function firstHistoryOf(id, activities) {
  const worker = await Worker.create({
    connection: service.nativeConnection,
    taskQueue: id,
    workflowBundle,
    activities,
  });
  return worker.runUntil(async () => {
    const { workflow } = service.client;
    const lane = await workflow.start('campaignLane', {
      workflowId: id,
      taskQueue: id,
      args: [{ id, lane: 1, turn: 1 }],
    });
    await lane.result();
    const { historyLength, status } = await workflow.getHandle(id, lane.firstExecutionRunId).describe();
    return [status.name, historyLength];
  });
}

test('a trial that hosts keep declining adds nothing to its history', async () => {
  const declining = (times) => {
    let left = times;
    return firstHistoryOf(`declined-${times}`, {
      nextTrial: async ({ id, turn }) =>
        found(turn === 1 ? { sharedQueue: id, part: 'c.1.1', summary: 'Trial 1' } : null),
      async takeTrial() {
        if (left-- > 0) throw ApplicationFailure.create({ message: 'No room.', nextRetryDelay: 1 });
        return { host: 'h', name: 'h', queue: `declined-${times}`, leaseSeconds: 30 };
      },
      hold: () => Promise.reject(new CompleteAsyncError()),
      confirmHold: async () => false,
    });
  };
  const [[status, often], [, never]] = [await declining(8), await declining(0)];
  expect([status, Math.abs(often - never) < 8]).toEqual(['COMPLETED', true]);
});

slowTest(
  'a lane that waits long for its turn goes on in a new history',
  async () => {
    const [status, length] = await firstHistoryOf('waiting', {
      nextTrial: async ({ turn }) => (turn > 25 ? found(null) : { pending: true, withinMs: 1 }),
    });
    expect([status, length < 2000]).toEqual(['CONTINUED_AS_NEW', true]);
  },
  300_000,
);
