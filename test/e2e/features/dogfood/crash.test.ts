import { expect } from '@jest/globals';
import { chaosEach, slowTest } from '../../../support/chaos.js';
import { Crashing, VICTIMS } from '../../../support/crash.js';
import { failedChecks, prepareArgs } from '../../../support/dogfood.js';
import { killNow, processesOf } from '../../../support/processes.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

/** Plays a command, and at each of the stand-in's gates kills the parts, or else the keeper of a job. */
async function through(args, env, blows) {
  const gates = blows.map(([point]) => stage.gate(point));
  const command = new Crashing(stage, args, env);
  for (const [index, [, victim]] of blows.entries()) {
    await gates[index].reached();
    if (typeof victim === 'string') await killNow(stage.job(await command.id, victim).keeper).then(gates[index].open);
    else await command.crash(victim, gates[index].open);
  }
  const result = await command.result();
  expect(processesOf(await command.id)).toEqual([]);
  return result;
}

chaosEach(Object.entries(VICTIMS), { declare: slowTest })(
  'killing %s during prepare, the session and the evaluation injects once, starts one session, and passes',
  async (_who, parts) => {
    const [journal, claude] = [stage.journal(), stage.countedClaude()];
    const { directory, concorde } = await through(prepareArgs('scaffold-crash'), journal.env, [['install', parts]]);
    const { evaluation } = await through(['dogfood', 'run', directory], { ...journal.env, ...claude.env }, [
      ['survey', parts],
      ['issues-report', parts],
    ]);
    expect(failedChecks(evaluation)).toEqual([]);
    expect([stage.git(concorde, 'rev-list', '--count', 'HEAD'), claude.starts().length]).toEqual(['2', 1]);
    expect([journal.count('build'), journal.count('install'), journal.count('run', 'survey')]).toEqual([1, 1, 1]);
  },
);

slowTest(
  'with their keepers killed, the install and the evaluation are repeated, and the session is resumed',
  async () => {
    const claude = stage.countedClaude();
    const { directory } = await through(prepareArgs('scaffold-crash'), {}, [['install', 'install-1']]);
    const { session, evaluation } = await through(['dogfood', 'run', directory], claude.env, [
      ['survey', 'round-1'],
      ['issues-report', 'evaluation-1'],
    ]);
    expect([failedChecks(evaluation), session.rounds[0].lost]).toEqual([[], true]);
    expect(new Set(claude.starts().map((start) => start.session)).size).toBe(1);
  },
);
