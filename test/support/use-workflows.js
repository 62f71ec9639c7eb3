import { afterAll, beforeAll } from '@jest/globals';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { Worker } from '@temporalio/worker';
import { workflowBundle } from './workflow-bundle.js';

const taskQueue = 'stubs';

/** A Temporal server for the tests of this file, and a worker that runs the built workflows with stubs of these activities. */
export function useWorkflows(...activities) {
  const executions = new Map();
  const names = [...activities, 'closeExecution'];
  let [service, worker, running] = [];

  const stub =
    (name) =>
    async ({ id, ...input }) => {
      const { stubs, calls } = executions.get(id);
      calls.push({ name, ...input });
      return stubs[name]?.(input);
    };

  beforeAll(async () => {
    const executable = { type: 'existing-path', path: process.env.CONCORDE_E2E_TEMPORAL };
    service = await TestWorkflowEnvironment.createLocal({ server: { executable, ip: '127.0.0.1' } });
    worker = await Worker.create({
      connection: service.nativeConnection,
      taskQueue,
      workflowBundle,
      activities: Object.fromEntries(names.map((name) => [name, stub(name)])),
    });
    running = worker.run();
  });

  afterAll(async () => {
    worker.shutdown();
    await running;
    await service.teardown();
  });

  return {
    get address() {
      return service.address;
    },

    /** Starts a workflow. `calls` lists each activity that it has run. One without a stub answers nothing. */
    async start(type, input, stubs = {}) {
      const id = `${type}-${executions.size}`;
      const calls = [];
      executions.set(id, { calls, stubs: { closeExecution: ({ ending }) => ({ outcome: ending }), ...stubs } });
      const handle = await service.client.workflow.start(type, { workflowId: id, taskQueue, args: [{ id, ...input }] });
      const status = async () => {
        await handle.result().catch(() => {});
        return (await handle.describe()).status.name;
      };
      return { handle, calls, status, child: (name) => service.client.workflow.getHandle(`${id}/${name}`) };
    },
  };
}
