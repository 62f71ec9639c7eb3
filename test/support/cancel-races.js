// Moments at which a cancel is easily lost. The built workflows run on the server at `address`, and scripted activities
// hold them at those moments.
import { Context } from '@temporalio/activity';
import { Client } from '@temporalio/client';
import { ApplicationFailure } from '@temporalio/common';
import { NativeConnection, Worker } from '@temporalio/worker';
import { until } from './processes.js';
import { found, workflowBundle } from './workflow-bundle.js';

/** Cancels a workflow, and waits until the cancel has come down to `reached`. */
async function cancelDownTo(client, id, reached) {
  await client.workflow.getHandle(id).cancel();
  await until(`the cancel at ${reached}`, async () => {
    const { events } = await client.workflow.getHandle(reached).fetchHistory();
    return events.some((event) => event.workflowExecutionCancelRequestedEventAttributes);
  });
}

/** No cancel enters a history during a local step, so each is made to fall back to an ordinary activity. */
const neverLocal = (activities) =>
  Object.fromEntries(
    Object.entries(activities).map(([name, activity]) => [
      name,
      (input) => (Context.current().info.isLocal ? Promise.reject(new Error('Not here.')) : activity(input)),
    ]),
  );

/** The status in which a workflow ends. A campaign's lanes wait for ever, unless `activitiesFor` says otherwise. */
async function endOf(address, type, input, { play = () => {}, activitiesFor = () => ({}) }) {
  const connection = await NativeConnection.connect({ address });
  const taskQueue = input.id;
  const run = async (client) => {
    const activities = {
      runChore: async () => found('done'),
      nextTrial: async () => ({ pending: true }),
      closeExecution: async ({ ending }) => ({ outcome: ending }),
      ...activitiesFor(client),
    };
    const worker = await Worker.create({ connection, taskQueue, workflowBundle, activities: neverLocal(activities) });
    return worker.runUntil(async () => {
      const handle = await client.workflow.start(type, { workflowId: input.id, taskQueue, args: [input] });
      await play(handle);
      return until(`the end of ${input.id}`, async () => {
        const { name } = (await handle.describe()).status;
        return name !== 'RUNNING' && name;
      });
    });
  };
  return run(new Client({ connection })).finally(() => connection.close());
}

/** The server starts children and sends cancels side by side. The more lanes, the surer it is that a cancel wins. */
export function cancelAsLanesStart(address, id, lanes) {
  async function play(handle) {
    await until('the lanes', async () => (await handle.describe()).raw.pendingChildren.length > 0);
    await handle.cancel();
  }
  return endOf(address, 'campaignRun', { id, lanes }, { play });
}

/** Each trial's host is lost, and that of `lastTurn` just after the cancel has reached the lane. */
export async function cancelDuringTurn(address, id, lastTurn) {
  let turns = 0;
  const activitiesFor = (client) => ({
    async nextTrial({ turn }) {
      turns = turn;
      const launch = { type: 'trial', input: { id: `${id}/trial-${turn}` }, summary: 'A trial', queue: 'a lost host' };
      return turn > lastTurn ? { pending: true } : found(launch);
    },
    async watchHost({ turn }) {
      if (turn < lastTurn) return found(null);
      await cancelDownTo(client, id, `${id}/lane-1`);
      return found(null);
    },
  });
  const status = await endOf(address, 'campaignRun', { id, lanes: 1 }, { activitiesFor });
  return { status, turns };
}

/** A trial is cancelled while its part, which has failed, cleans up. Gives the endings that the two are closed with. */
export async function cancelAsPartFails(address, id) {
  const [part, endings] = [`${id}/test`, []];
  const activitiesFor = (client) => ({
    async beginPart(input) {
      if (input.id === part) throw ApplicationFailure.nonRetryable('The part fails.');
      return { type: 'trial', input: { id: part, deadline: null }, summary: 'A part' };
    },
    async closeExecution(input) {
      if (input.id === part) await cancelDownTo(client, id, part);
      endings.push(input.ending);
      return { outcome: input.ending };
    },
  });
  return { status: await endOf(address, 'trial', { id, deadline: null }, { activitiesFor }), endings };
}

/** A trial is cancelled while its host takes it. */
export async function cancelAsHostAccepts(address, id, deadline = null) {
  const endings = [];
  let wasCancelled = false;
  const activitiesFor = (client) => ({
    async acceptTrial() {
      if (wasCancelled) return;
      wasCancelled = true;
      await client.workflow.getHandle(id).cancel();
      await until('the cancel at the activity', async () => {
        const { events } = await client.workflow.getHandle(id).fetchHistory();
        return events.some((event) => event.activityTaskCancelRequestedEventAttributes);
      });
      throw new Error('The first attempt does not get through.');
    },
    async closeExecution({ ending }) {
      endings.push(ending);
      return { outcome: ending };
    },
  });
  return { status: await endOf(address, 'trial', { id, isRemote: true, deadline }, { activitiesFor }), endings };
}
