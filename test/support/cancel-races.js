// Moments at which Temporal itself drops a cancel. The built workflows run on a stage's server, and scripted activities
// hold them at those moments.
import { join } from 'node:path';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { until } from './processes.js';
import { ROOT } from './stage.js';

Runtime.install({ logger: new DefaultLogger('ERROR') });

const found = (value) => ({ pending: false, found: value });

/** The status in which a campaign's workflow ends. Its lanes wait for ever, unless `activitiesFor` says otherwise. */
async function endOfCampaign(stage, input, { play = () => {}, activitiesFor = () => ({}) }) {
  const connection = await NativeConnection.connect({ address: (await stage.runtime()).server.address });
  const taskQueue = input.id;
  const run = async (client) => {
    const activities = {
      runChore: async () => found('done'),
      nextTrial: async () => ({ pending: true }),
      closeExecution: async ({ ending }) => ({ outcome: ending }),
      ...activitiesFor(client),
    };
    const workflowBundle = { codePath: join(ROOT, 'dist/workflows.js') };
    const worker = await Worker.create({ connection, taskQueue, workflowBundle, activities });
    return worker.runUntil(async () => {
      const handle = await client.workflow.start('campaignRun', { workflowId: input.id, taskQueue, args: [input] });
      await play(handle);
      return until('the end of the campaign', async () => {
        const { name } = (await handle.describe()).status;
        return name !== 'RUNNING' && name;
      });
    });
  };
  return stage.temporal(run).finally(() => connection.close());
}

export function cancelAsLanesStart(stage, id, lanes) {
  async function play(handle) {
    await until('the lanes', async () => (await handle.describe()).raw.pendingChildren.length > 0);
    await handle.cancel();
  }
  return endOfCampaign(stage, { id, lanes }, { play });
}

/** Each trial's host is lost, and that of `lastTurn` just after the cancel has reached the lane. */
export async function cancelDuringTurn(stage, id, lastTurn) {
  let turns = 0;
  const activitiesFor = (client) => ({
    async nextTrial({ turn }) {
      turns = turn;
      const launch = { type: 'trial', input: { id: `${id}/trial-${turn}` }, summary: 'A trial', queue: 'a lost host' };
      return turn > lastTurn ? { pending: true } : found(launch);
    },
    async watchHost({ turn }) {
      if (turn < lastTurn) return found(null);
      await client.workflow.getHandle(id).cancel();
      await until('the cancel at the lane', async () => {
        const { events } = await client.workflow.getHandle(`${id}/lane-1`).fetchHistory();
        return events.some((event) => event.workflowExecutionCancelRequestedEventAttributes);
      });
      return found(null);
    },
  });
  const status = await endOfCampaign(stage, { id, lanes: 1 }, { activitiesFor });
  return { status, turns };
}
