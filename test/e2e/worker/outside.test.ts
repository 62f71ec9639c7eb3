/** @slow */
import { existsSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { commandPrompt, readLines } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();
let service: TestWorkflowEnvironment;
let env: Record<string, string>;

beforeAll(async () => {
  const executable = { type: 'existing-path', path: process.env.CONCORDE_E2E_TEMPORAL };
  service = await TestWorkflowEnvironment.createLocal({ server: { executable, namespace: 'team' } });
  env = { TEMPORAL_ADDRESS: service.address, TEMPORAL_NAMESPACE: 'team', CONCORDE_E2E_UI: 'http://127.0.0.1:8233/' };
});

afterAll(() => service.teardown());

test('a service that lacks the namespace is an error that names it, and nothing is left running', async () => {
  const error = await stage.error(['runtime', 'start'], { ...env, TEMPORAL_NAMESPACE: 'typo' });
  expect(error).toEqual({ code: 'runtime_failed', detail: expect.stringMatching(/"typo".*unset TEMPORAL_ADDRESS/) });
  expect(await stage.runtime()).toEqual({ server: null, worker: null, supervisor: null });
});

test('only a worker starts, the workflow is on the service, and no other service is taken up meanwhile', async () => {
  const gate = stage.gate('turn');
  const args = [
    'session',
    'start',
    stage.repository(),
    '--prompt',
    commandPrompt(['env | grep -c ^TEMPORAL_ >seen', gate.command]),
    '--detach',
  ];
  const { id, ui } = await stage.ok(args, { ...env, CONCORDE_E2E_TEMPORAL: stage.fresh() });
  expect(ui).toBe(`http://127.0.0.1:8233/namespaces/team/workflows/${id}`);
  expect(await stage.runtime()).toMatchObject({
    server: { pid: null, address: service.address },
    worker: { pid: expect.any(Number) },
  });
  expect(existsSync(`${stage.home}/runtime/state.db`)).toBe(false);
  expect(await stage.error(['resume', id])).toMatchObject({ code: 'runtime_mismatch', id });

  gate.open();
  expect((await stage.ok(['resume', id], env)).end).toBe('idle');
  expect(readLines(`${args[2]}/seen`)).toEqual(['0']);
  expect(await service.client.workflow.getHandle(id).result()).toEqual({ outcome: 'idle' });
  expect((await stage.ok(['runtime', 'start'])).server.pid).toEqual(expect.any(Number));
});
