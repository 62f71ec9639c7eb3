/** @slow */
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { chaosEach } from '../../support/chaos.js';
import { Crashing, essence, VICTIMS } from '../../support/crash.js';
import { processesOf } from '../../support/processes.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();
const undisturbed = {};

beforeAll(async () => {
  undisturbed.prepared = await stage.prepare();
  undisturbed.result = await stage.ok(['run', undisturbed.prepared.project, '--via', 'driver']);
});

/** A panel's workers begin in any order. */
function essenceOfRun(result) {
  const { workers, ...rest } = essence(result);
  return { ...rest, workers: workers.map((worker) => JSON.stringify(worker)).sort() };
}

function expectPreparedOnce(prepared, journal) {
  expect(essence(prepared)).toEqual(essence(undisturbed.prepared));
  expect([journal.count('install'), journal.count('init', '--apply'), journal.count('task', 'open')]).toEqual([
    1, 1, 1,
  ]);
  expect(stage.git(prepared.project, 'log', '--format=%s')).toBe('Adopt Concorde\nFirst version');
}

chaosEach(Object.entries(VICTIMS))(
  'killing %s during prepare and a driver run changes no result and repeats no step',
  async (_who, parts) => {
    const journal = stage.journal();
    const gates = [stage.gate('install'), stage.gate('task-open-done')];
    const preparing = new Crashing(stage, stage.prepareArgs(), journal.env);
    for (const gate of gates) {
      await gate.reached();
      await preparing.crash(parts, gate.open);
    }
    const prepared = await preparing.result();
    expectPreparedOnce(prepared, journal);

    const gate = stage.gate('scaffold');
    const running = new Crashing(stage, ['run', prepared.project, '--via', 'driver'], journal.env);
    await gate.reached();
    await running.crash(parts, gate.open);
    expect(essenceOfRun(await running.result())).toEqual(essenceOfRun(undisturbed.result));
    expect([journal.count('run', 'survey'), journal.count('scaffold'), journal.count('workflow', 'report')]).toEqual([
      1, 1, 1,
    ]);
    expect(processesOf(await running.id)).toEqual([]);
  },
);

test('kills at arbitrary moments, also inside activities, change nothing either', async () => {
  const blows = fc.sample(fc.tuple(fc.constantFrom(...Object.values(VICTIMS).slice(1)), fc.nat(300)), {
    seed: 7,
    numRuns: 5,
  });
  const journal = stage.journal();
  const preparing = new Crashing(stage, stage.prepareArgs(), journal.env);
  for (const [parts, delayMs] of blows) {
    await stage.ok(['runtime', 'start']);
    await sleep(delayMs);
    await preparing.crash(parts);
  }
  expectPreparedOnce(await preparing.result(), journal);
});
