import { expect, test } from '@jest/globals';
import { slowTest } from '../support/chaos.js';
import { withFaultyApi } from '../support/faulty-api.js';
import { useStage } from '../support/use-stage.js';

const stage = useStage();

test("a fault in a step of Concorde's points to Concorde, and a dry run pays for nothing", async () => {
  const { project } = await stage.prepare();
  expect((await stage.error(['diagnose', project])).code).toBe('no_session');
  const gate = stage.gate('scaffold', 'fail');
  expect(await stage.ok(['run', project, '--restart', 'scaffold=first'])).toMatchObject({
    status: 'failed',
    outcome: { status: 'completed' },
  });
  const journal = stage.journal();
  expect(await stage.ok(['diagnose', project, '--dry-run'], journal.env)).toMatchObject({
    step: 'scaffold',
    paid_again: ['scaffold#first'],
  });
  expect(await stage.ok(['diagnose', project], journal.env)).toMatchObject({
    step: 'scaffold',
    side: 'concorde',
    caveat: expect.stringContaining('not proof'),
  });
  expect([journal.count('run', 'survey'), journal.count('scaffold')]).toEqual([0, 1]);
  stage.gate('scaffold');
  expect(await stage.error(['diagnose', project, '--timeout', '0.3'])).toMatchObject({
    code: 'run_failed',
    stopped: 'timeout',
  });
  gate.open();
});

slowTest.each([
  [
    'a step agent that does not call its tool',
    (body) => body.replaceAll('\\"request\\"', '\\"other\\"'),
    'completed',
    'workflow_runtime',
  ],
  ['a refusal that only the step agents meet', () => 401, 'unjudged', 'testing_conditions'],
])('%s points away from Concorde', async (_what, fault, status, side) => {
  const { project } = await stage.prepare();
  const atSurvey = (_number, ofAgent, body) => (ofAgent && body.includes('survey') ? fault(body) : undefined);
  const { json } = await withFaultyApi(stage, atSurvey, (api) => stage.cli(['run', project], api));
  expect((json.outcome ?? json.error.outcome).status).toBe(status);
  const gate = stage.gate('scaffold', 'fail');
  expect(await stage.ok(['diagnose', project])).toMatchObject({
    side,
    driver: { steps: [{ key: 'survey', status: 'ok' }, {}] },
  });
  gate.open();
});
