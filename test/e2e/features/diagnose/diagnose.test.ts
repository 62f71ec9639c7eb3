/** @slow */
import { expect, test } from '@jest/globals';
import { withFaultyApi } from '../../../support/faulty-api.js';
import { useStage } from '../../../support/use-stage.js';
import { fastPi, fastPiRounds } from '../../../support/workers.js';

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
    root_cause: { step: 'scaffold', worker: null, evidence: [expect.stringMatching(/result\.json$/)] },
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

test.each([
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
    detail: expect.stringContaining('Other steps of the rerun did not end ok: scaffold.'),
    driver: { steps: [{ key: 'survey', status: 'ok' }, {}] },
  });
  gate.open();
});

const REFUSED = { error: { status: 401, message: 'The key has expired' } };

test.each([
  [
    'provider',
    () => fastPi(stage, REFUSED),
    { code: 'pi_error', detail: expect.stringContaining('The key has expired'), worker: expect.stringMatching(/^w-/) },
  ],
  [
    'machine',
    () => fastPi(stage, { crash: 'Error: ENOSPC: no space left on device' }),
    { detail: expect.stringContaining('ENOSPC') },
  ],
])('a chain that points to the %s is not paid for again', async (side, fault, rootCause) => {
  const { project } = await stage.prepare();
  await stage.cli(['run', project], fault());
  const [journal, root_cause] = [stage.journal(), { step: 'survey', ...rootCause }];
  const { json, stderr } = await stage.cli(['diagnose', project], journal.env);
  expect(json).toMatchObject({ step: 'survey', side, root_cause, driver: null });
  expect(stderr).toMatch(/run --retry survey.*\nRoot cause: /);
  expect(await stage.ok(['diagnose', project, '--dry-run'], journal.env)).toMatchObject({ side, paid_again: [] });
  expect(journal.count()).toBe(0);
});

test('a rerun that its provider stops is not held against Concorde, and one that passes keeps the first root cause', async () => {
  const { project } = await stage.prepare();
  await stage.cli(['run', project], fastPi(stage, { status: 'failed' }));
  const refused = fastPi(stage, REFUSED);
  expect(await stage.ok(['diagnose', project], refused)).toMatchObject({
    side: 'provider',
    detail: expect.stringContaining('The rerun was stopped'),
    root_cause: { code: 'pi_error' },
  });
  expect(fastPiRounds(refused)).toHaveLength(1);
  const gate = stage.gate('scaffold', 'fail');
  const { side, root_cause } = await stage.ok(['diagnose', project]).finally(gate.open);
  expect(side).toBe('workflow_runtime');
  expect(root_cause).toMatchObject({ step: 'survey', worker: expect.stringMatching(/^w-/) });
  expect(root_cause.code).not.toBe('pi_error');
});
