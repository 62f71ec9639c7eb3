import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { FreezeWatch, setAwakeTimeout } from '../../../system/processes/freezes.js';

const HOUR = 3_600_000;
beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test.each([
  ['a suspend, in which only the time of day goes on', HOUR],
  ['nothing', 0],
])('a limit of a minute is met after a minute of running, through %s', (_, jump) => {
  const [watch, then] = [new FreezeWatch(), jest.fn()];
  setAwakeTimeout(then, 60_000, watch);
  jest.advanceTimersByTime(30_000);
  jest.setSystemTime(Date.now() + jump);
  jest.advanceTimersByTime(29_000);
  expect([then.mock.calls.length, watch.freezes().length]).toEqual([0, jump && 1]);
  jest.advanceTimersByTime(4000);
  expect(then).toHaveBeenCalledTimes(1);
});

test('a clock that is set back puts no limit off', () => {
  const then = jest.fn();
  setAwakeTimeout(then, 60_000, new FreezeWatch());
  jest.setSystemTime(Date.now() - HOUR);
  jest.advanceTimersByTime(61_000);
  expect(then).toHaveBeenCalledTimes(1);
});
