import { expect, test } from '@jest/globals';
import { useWorkflows } from '../support/use-workflows.js';
import { found } from '../support/workflow-bundle.js';

const server = useWorkflows('playRound', 'awaitRuns', 'endSession');

const ANSWERS = { lost: false, exitedCleanly: true, hasSession: true, answered: true, unsettledRuns: 0 };
const LEAVES_A_RUN = { ...ANSWERS, unsettledRuns: 1 };
const CRASHES = { ...LEAVES_A_RUN, exitedCleanly: false };
const LOST = { ...CRASHES, lost: true };
const OUTAGE = { ...CRASHES, pauseSeconds: 0.01 };

const WORDS = {
  playRound: ({ round }) => `round ${round}`,
  awaitRuns: ({ wake }) => (wake ? 'wake' : 'wait'),
  endSession: ({ end }) => end,
  closeExecution: ({ ending }) => ending,
};

test.each([
  ['that leaves no run ends at once', [ANSWERS], 'round 1, idle'],
  ['is woken for the run that it left', [LEAVES_A_RUN, ANSWERS], 'round 1, wake, round 2, idle'],
  ['is not woken after its last round', [LEAVES_A_RUN, LEAVES_A_RUN], 'round 1, wake, round 2, wait, rounds_exhausted'],
  ['that crashed is not woken', [CRASHES], 'round 1, exited'],
  ['that never began says so', [{ ...ANSWERS, hasSession: false }], 'round 1, no_session'],
  [
    'uses up none of its rounds on a lost job or an outage',
    [LOST, OUTAGE, LEAVES_A_RUN, ANSWERS],
    'round 1, round 2, round 3, wake, round 4, idle',
  ],
  [
    'is given up at its fourth lost job',
    [LOST, LOST, LOST, LOST, ANSWERS],
    'round 1, round 2, round 3, round 4, exited',
  ],
])('a session of two rounds %s', async (_what, rounds, story) => {
  const stubs = { playRound: ({ round }) => found(rounds[round - 1]), awaitRuns: () => found(null) };
  const { handle, calls } = await server.start('sessionStart', { rounds: 2 }, stubs);
  await handle.result();
  expect(calls.map((call) => WORDS[call.name](call)).join(', ')).toBe(`${story}, completed`);
});
