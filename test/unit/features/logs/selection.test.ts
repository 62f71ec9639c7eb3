import { expect, test } from '@jest/globals';
import { entryFilter, select } from '../../../../features/logs/selection.js';
import { attemptOf, transcriptOf, withWorkers, workerOf } from '../../../support/report-inputs.js';

const period = (step, from, to, more) => ({ step, label: step, from, to, isGood: true, ...more });
const run = (id, ...rest) => ({ ...period(...rest), kind: 'run', id });

const attempt = attemptOf({
  parts: [period('adopt', 0, 100), period('repair', 101, 200)],
  timeline: [run('r-1', 'survey#again', 10, 20), run('r-2', 'scaffold', 30, 40), run('r-3', 'specify', 110, 120)],
  outputs: [
    { name: 'result', file: '', step: 'scaffold' },
    { name: 'driver', file: '', step: 'adopt' },
  ],
  ...withWorkers(
    [workerOf({ transcript: 'a' }), workerOf({ id: 'w-3', run: 'r-3', transcript: 'b' })],
    [transcriptOf('c')],
  ),
});

test.each([
  [undefined, ['session', 'w-1', 'w-3'], ['result', 'driver']],
  ['survey', ['session', 'w-1'], []],
  ['scaffold', ['session'], ['result']],
  ['adopt', ['session', 'w-1'], ['result', 'driver']],
])('the step %s has its own workers and outputs', (key, transcripts, names) => {
  const { sources, outputs } = select(attempt, key);
  expect([sources.map(({ files }) => files.worker ?? 'session'), outputs.map(({ name }) => name)]).toEqual([
    transcripts,
    names,
  ]);
});

test('of a session, a step has the calls that were open during it, each with its output', () => {
  const entries = [
    ['call', 'early', 1],
    ['output', 'early', 2],
    ['call', 'around', 25],
    ['text', 'within', 35],
    ['call', 'from within', 36],
    ['output', 'around', 45],
    ['output', 'from within', 46],
    ['call', 'late', 50],
    ['output', 'late', 51],
  ].map(([kind, id, at]) => ({ kind, id, at }));
  const shown = entries.flatMap(entryFilter(select(attempt, 'scaffold').sources[0]));
  expect(shown.map(({ at }) => at)).toEqual([35, 36, 25, 45, 46]);
});
