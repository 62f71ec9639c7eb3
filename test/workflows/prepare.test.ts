import { expect, test } from '@jest/globals';
import { useWorkflows } from '../support/use-workflows.js';
import { found } from '../support/workflow-bundle.js';

const server = useWorkflows('createProject', 'runPrepareStep', 'describeProject');

const CLONE = ['git-init', 'git-remote', 'fetch', 'checkout'];

test.each([
  ['clone', CLONE],
  ['prepare', [...CLONE, 'install', 'propose', 'apply', 'stage', 'commit', 'task-open']],
])('%s takes its steps in order, and then closes its execution', async (type, steps) => {
  const { handle, calls } = await server.start(type, {}, { runPrepareStep: () => found('done') });
  expect(await handle.result()).toEqual({ outcome: 'completed' });
  expect(calls.map(({ name, step }) => step ?? name)).toEqual([
    'createProject',
    ...steps,
    'describeProject',
    'closeExecution',
  ]);
});

test('a step whose job was lost is taken again as a new attempt, and no other is', async () => {
  const runPrepareStep = ({ step, attempt }) => found(step === 'git-remote' && attempt < 3 ? 'again' : 'done');
  const { status, calls } = await server.start('clone', {}, { runPrepareStep });
  expect(await status()).toBe('COMPLETED');
  expect(calls.filter(({ step }) => step).map(({ step, attempt }) => `${step} ${attempt}`)).toEqual([
    'git-init 1',
    'git-remote 1',
    'git-remote 2',
    'git-remote 3',
    'fetch 1',
    'checkout 1',
  ]);
});
