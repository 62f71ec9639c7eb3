/** @slow */

import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { registerAttributes } from '../../../worker/namespace.js';
import { connectionSettings } from '../../../worker/service.js';
import { attemptsIn, campaignArgs, shellClaude, toyDataset } from '../../support/campaigns.js';
import { guard } from '../../support/guarded-service.js';
import { python } from '../../support/python.js';
import { readJson } from '../../support/stage.js';
import { Team } from '../../support/team.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();
const team = new Team();
let front: Awaited<ReturnType<typeof guard>>;
beforeAll(async () => {
  await team.up(stage);
  front = await guard(stage, team.service.address, 'Key-of-the-team-1');
});
afterAll(async () => {
  front.close();
  await team.down();
});

test.each([
  ['True', 'true'],
  ['yes', 'true'],
  ['false', 'false'],
  ['', undefined],
])('TEMPORAL_TLS=%s reaches the client as %s', (TEMPORAL_TLS, meant) => {
  expect(connectionSettings({ TEMPORAL_ADDRESS: '127.0.0.1:1', TEMPORAL_TLS }).TEMPORAL_TLS).toBe(meant);
});

test('a TLS switch that says neither yes nor no, and a metrics port that is taken, are named', async () => {
  expect(await stage.error(['worker'], { ...team.env, TEMPORAL_TLS: 'required' })).toMatchObject({
    code: 'invalid_input',
    detail: expect.stringContaining('TEMPORAL_TLS must be true or false'),
  });
  const taken = createServer().listen(0, '127.0.0.1');
  await once(taken, 'listening');
  const error = await stage.error(['worker', '--metrics', String(taken.address().port)], team.env);
  taken.close();
  expect(error).toMatchObject({ code: 'port_in_use', detail: expect.stringContaining('--metrics') });
});

test('a campaign runs through TLS with a client certificate and an API key, and has search attributes without the operator API', async () => {
  await registerAttributes(team.service.connection, 'default');
  // An empty variable, as an unset secret gives in CI, must not turn TLS off.
  await team.host('guarded', [], { ...shellClaude(stage, 'touch solved').env, ...front.env, TEMPORAL_TLS: '' });
  const env = { ...team.env, ...front.env, TEMPORAL_TLS: 'True' };
  const { campaign, totals } = await stage.ok(campaignArgs(stage, {}), env);
  const { searchAttributes } = await team.service.client.workflow.getHandle(campaign).describe();
  expect([totals.passed, searchAttributes.E2eCommand]).toEqual([1, ['campaign run']]);
  expect((await stage.ok(['status'], env)).hosts.map(({ name }) => name)).toEqual(['guarded']);
});

test("a dataset's trial on a host validates its case there, and its patch reaches the predictions", async () => {
  await team.host('grader', [], shellClaude(stage, 'touch solved').env);
  const tests = [{ type: 'case', instance: toyDataset(stage, { a: {}, b: { patch: '' } }), python }];
  const { directory, datasets } = await stage.ok(campaignArgs(stage, { tests }), team.env);
  expect(attemptsIn(directory)).toMatchObject([
    { status: 'failed', parts: expect.arrayContaining([expect.objectContaining({ label: 'validate: valid' })]) },
  ]);
  expect(readJson(datasets[0].rows[0].predictions[0]).model_patch).toContain('b/solved');
});

test.each([
  ['a wrong key', { TEMPORAL_API_KEY: 'Another-key-2' }, /wrong-key/],
  ['a certificate for another name', { TEMPORAL_TLS_SERVER_NAME: 'other.test' }, /altnames/],
])('with %s a worker ends, and says why', async (_, settings, why) => {
  const { code, detail } = await stage.error(['worker'], { ...team.env, ...front.env, ...settings });
  expect([code, detail]).toEqual(['runtime_failed', expect.stringMatching(why)]);
});
