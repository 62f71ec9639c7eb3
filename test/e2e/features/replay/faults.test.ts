/** @slow */
// One recording, replayed with one edit of the stand-in at a time.
import { beforeAll, expect } from '@jest/globals';
import { chaosEach } from '../../../support/chaos.js';
import { edited } from '../../../support/plant.js';
import { FAULTS, HARMLESS } from '../../../support/stand-in-edits.js';
import { useStage } from '../../../support/use-stage.js';
import { realPi } from '../../../support/workers.js';

const stage = useStage();
let project: string;

beforeAll(async () => {
  ({ project } = await stage.prepare());
  await stage.ok(['run', project], realPi(stage));
});

async function replayWith([file, from, to]: string[]) {
  const { json } = await stage.cli(['replay', project], { ...realPi(stage), ...edited(stage, file, from, to) });
  expect(json.error).toBeUndefined();
  return json;
}

const SAMPLE = [
  'the installer allows every command',
  'the scaffold drops a Module',
  'a grant lets a worker change the code',
];

async function expectDifferenceAt(step: string, edit: string[]) {
  const { replay, differences, stopped_at } = await replayWith(edit);
  expect(replay).not.toBe('same');
  expect(differences[0] ?? stopped_at).toEqual(expect.objectContaining({ step }));
}

chaosEach(
  FAULTS.filter(({ shownAt }) => !shownAt),
  { sample: FAULTS.filter(({ name }) => SAMPLE.includes(name)) },
)('replay points at $step when $name', ({ edit, step }) => expectDifferenceAt(step, edit));

chaosEach(
  FAULTS.filter(({ shownAt }) => shownAt),
  { sample: [] },
)('replay points at $shownAt, and not at $step, when $name', ({ edit, shownAt }) => expectDifferenceAt(shownAt, edit));

chaosEach(HARMLESS)('a harmless change replays as the same: $name', async ({ edit }) => {
  const { replay, differences, answers } = await replayWith(edit);
  expect({ replay, differences, served: answers.served }).toEqual({
    replay: 'same',
    differences: [],
    served: answers.recorded,
  });
});
