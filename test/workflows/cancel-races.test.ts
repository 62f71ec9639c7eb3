import { expect, test } from '@jest/globals';
import {
  cancelAsHostAccepts,
  cancelAsLanesStart,
  cancelAsPartFails,
  cancelDuringTurn,
} from '../support/cancel-races.js';
import { useWorkflows } from '../support/use-workflows.js';

const server = useWorkflows();

test('a cancel ends the children that the server had yet to start', async () => {
  expect(await cancelAsLanesStart(server.address, 'starting', 100)).toBe('CANCELLED');
});

test.each([
  ['the last trial of its history', 25],
  ['the first trial of its next history', 26],
])('a cancel ends a lane during %s', async (_, turn) => {
  expect(await cancelDuringTurn(server.address, `turn-${turn}`, turn)).toEqual({ status: 'CANCELLED', turns: turn });
});

test('a cancel that meets a failing part is still a cancel', async () => {
  expect(await cancelAsPartFails(server.address, 'failing')).toEqual({
    status: 'CANCELLED',
    endings: ['failed', 'cancelled'],
  });
});

test.each([
  ['no deadline', null],
  ['a deadline', Date.now() + 3_600_000],
])('a trial with %s is closed when it is cancelled as its host takes it', async (name, deadline) => {
  expect(await cancelAsHostAccepts(server.address, `host/${name}`, deadline)).toEqual({
    status: 'CANCELLED',
    endings: ['cancelled'],
  });
});
