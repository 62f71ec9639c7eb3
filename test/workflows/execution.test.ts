// What every command's workflow does around its steps, shown on `run`.
import { expect, test } from '@jest/globals';
import { ApplicationFailure } from '@temporalio/common';
import { until } from '../support/processes.js';
import { useWorkflows } from '../support/use-workflows.js';
import { found } from '../support/workflow-bundle.js';

const server = useWorkflows('takeBaseline', 'drive', 'playRound', 'collectResult');

const PENDING = { pending: true };
const viaDriver = (drive) => server.start('run', { via: 'driver' }, { drive });
const namesOf = (calls) => calls.map(({ name }) => name);

/** Gives each answer once, and throws those that are errors. */
const inTurn =
  (...answers) =>
  () => {
    const answer = answers.shift();
    if (answer instanceof Error) throw answer;
    return answer;
  };

const untilWaiting = (handle) =>
  until('the timer', async () =>
    (await handle.fetchHistory()).events.some((event) => event.timerStartedEventAttributes),
  );

test('a workflow looks at a job under way again only when it is signalled', async () => {
  const { handle, calls, status } = await viaDriver(inTurn(PENDING, found('done')));
  await untilWaiting(handle);
  expect(namesOf(calls)).toEqual(['takeBaseline', 'drive']);
  await handle.signal('lookAgain');
  expect(await status()).toBe('COMPLETED');
  expect(namesOf(calls)).toEqual(['takeBaseline', 'drive', 'drive', 'collectResult', 'closeExecution']);
});

test('a signal that comes during a look is not lost', async () => {
  const answer = inTurn(PENDING, found('done'));
  const started = viaDriver(async () => {
    await (await started).handle.signal('lookAgain');
    return answer();
  });
  expect(await (await started).status()).toBe('COMPLETED');
});

test('a job that has a limit is looked at again by then, with no signal', async () => {
  const { status } = await viaDriver(inTurn({ ...PENDING, withinMs: 10 }, found('done')));
  expect(await status()).toBe('COMPLETED');
});

test('an activity that breaks is retried as the same attempt, and a lost job as the next', async () => {
  const { calls, status } = await viaDriver(inTurn(new Error('The disk is full.'), found('again'), found('done')));
  expect(await status()).toBe('COMPLETED');
  expect(calls.flatMap(({ attempt }) => attempt ?? [])).toEqual([1, 1, 2]);
});

test('a step that fails for good ends the steps, and the execution is closed with its cause', async () => {
  const { calls, status } = await viaDriver(inTurn(ApplicationFailure.nonRetryable('The driver failed.')));
  expect(await status()).toBe('FAILED');
  expect(calls.slice(1)).toEqual([
    { name: 'drive', attempt: 1 },
    { name: 'closeExecution', ending: 'failed', cause: 'The driver failed.' },
  ]);
});

test.each([
  ['the command is cancelled', ({ handle }) => handle.cancel(), 'cancelled', 'CANCELLED'],
  // Temporal calls a workflow cancelled only if that was asked of it.
  ['its session is cancelled', ({ child }) => child('session').cancel(), 'cancelled', 'FAILED'],
  ['its session is terminated', ({ child }) => child('session').terminate(), 'terminated', 'FAILED'],
])('when %s during a round, no result is taken and the execution is closed', async (_what, stop, ending, status) => {
  const started = await server.start('run', { via: 'claude', rounds: 1 }, { playRound: () => PENDING });
  await until('the round', () => started.calls.length === 2);
  await untilWaiting(started.child('session'));
  await stop(started);
  expect(await started.status()).toBe(status);
  expect(started.calls).toMatchObject([
    { name: 'takeBaseline' },
    { name: 'playRound' },
    { name: 'closeExecution', ending },
  ]);
});
