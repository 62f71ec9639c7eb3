import { beforeAll, expect, test } from '@jest/globals';
import { cancelAsLanesStart, cancelDuringTurn } from '../support/cancel-races.js';
import { useStage } from '../support/use-stage.js';

const stage = useStage();
beforeAll(() => stage.ok(['runtime', 'start']));

test('a cancel ends the children that the server had yet to start', async () => {
  expect(await cancelAsLanesStart(stage, 'starting', 100)).toBe('CANCELLED');
});

test.each([
  ['the last trial of its history', 25],
  ['the first trial of its next history', 26],
])('a cancel ends a lane during %s', async (_, turn) => {
  expect(await cancelDuringTurn(stage, `turn-${turn}`, turn)).toEqual({ status: 'CANCELLED', turns: turn });
});
