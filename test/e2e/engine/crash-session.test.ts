import { beforeAll, expect } from '@jest/globals';
import { chaosEach, slowTest } from '../../support/chaos.js';
import { Crashing, essence, VICTIMS } from '../../support/crash.js';
import { isRunning, processesOf, until } from '../../support/processes.js';
import { commandPrompt, DETACHED_RUN } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();
let project: string;
let undisturbed: unknown;

/** A session of two rounds of the real Claude Code, held in each round and in the wait between them. */
function twoRounds() {
  const [first, run, second] = ['round-1', 'task-validation', 'round-2'].map((point) => stage.gate(point));
  const claude = stage.countedClaude();
  const prompt = commandPrompt([DETACHED_RUN, first.command], [second.command]);
  return {
    first,
    run,
    second,
    claude,
    session: new Crashing(stage, ['session', 'start', project, '--prompt', prompt], claude.env),
  };
}

async function playThrough(parts) {
  const { first, run, second, claude, session } = twoRounds();
  const id = await session.id;
  const holds = [first.reached, () => stage.untilStep(id, /Wait for/), second.reached];
  for (const [index, gate] of [first, run, second].entries()) {
    await holds[index]();
    await session.crash(parts, () => {
      if (gate !== run) expect(isRunning(claude.starts().at(-1).pid)).toBe(true);
      gate.open();
    });
  }
  const record = await session.result();
  expect(claude.starts()).toEqual([
    { pid: stage.job(id, 'round-1').child, alone: true, flag: '--session-id', session: record.session_id },
    { pid: stage.job(id, 'round-2').child, alone: true, flag: '--resume', session: record.session_id },
  ]);
  expect(processesOf(id)).toEqual([]);
  return essence(record);
}

beforeAll(async () => {
  ({ project } = await stage.prepare());
  undisturbed = await playThrough([]);
  expect(undisturbed).toMatchObject({
    end: 'idle',
    rounds: [{ woke_for: ['<task_validation run>'] }, { woke_for: [] }],
  });
});

chaosEach(Object.entries(VICTIMS))(
  'killing %s in each part of a session changes no result and starts each round once',
  async (_who, parts) => {
    expect(await playThrough(parts)).toEqual(undisturbed);
  },
);

slowTest('a round and then its run that both end while all is down still wake the session', async () => {
  const { first, run, second, session } = twoRounds();
  second.open();
  await first.reached();
  const [id, runner] = [await session.id, await run.reached()];
  await session.crash(VICTIMS['all of them with the supervisor'], async () => {
    first.open();
    await until("the round's end", () => !isRunning(stage.job(id, 'round-1').keeper));
    run.open();
    await until("the run's end", () => !isRunning(runner));
  });
  expect(essence(await session.result())).toEqual(undisturbed);
});
