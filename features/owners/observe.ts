// From the release of the lock to the verdict of a phase.

import { copyFileSync } from 'node:fs';
import { askPrompt, runWait } from '../../adapters/concorde/owners-briefs.js';
import { runStoreOf } from '../../adapters/concorde/project.js';
import { readRun, readRuns, resultOf } from '../../adapters/concorde/run-store.js';
import { cutOutputOf } from '../../domain/claude/live-events.js';
import { E2eError } from '../../domain/common/errors.js';
import { askedTurn, judgePlay, type Window, windowOf } from '../../domain/owners/judge.js';
import type { TakeInput } from '../../domain/protocol/protocol.js';
import type { Execution } from '../../engine/executions/execution.js';
import { exists, modifiedAt } from '../../system/files/paths.js';
import { Case } from './case.js';
import { launcherJob } from './launch.js';
import { Phase, VoidPhase } from './phase.js';
import { asStep, awaitAnswers, type Wait } from './step.js';

export const awaitResult = asStep({
  doing: "Wait for the run's result",
  isDone: ({ play }) => play.result !== undefined,
  advance(phase): Wait | null {
    const { play, name: phaseName } = phase;
    const { worktree, limit, task } = phase.ownersCase.request;
    if (play.releasedAt === undefined) throw new Error('the lock is not released');
    const runStore = runStoreOf(worktree);
    const until = play.releasedAt + runWait(limit);
    const isOverdue = phase.now() >= until;
    const run = readRuns(runStore).runs.find(({ id }) => id === play.run);
    const writtenAt = run?.state === 'finished' && !run.resultUnreadable ? modifiedAt(run.resultFile) : null;
    if (run && writtenAt !== null) {
      const { status, wasBusy } = resultOf(run);
      if (wasBusy) {
        const detail = `The run ${run.id} of the phase ${phaseName} was refused: another run held the lock of ${task} past its wait. Let that run end, and start the case anew.`;
        throw new E2eError('workspace_busy', detail, { result: run.resultFile });
      }
      const at = phase.timeOfFile(writtenAt, play.releasedAt);
      if (at <= until) {
        play.result = { at, status };
        return null;
      }
    }
    if (run?.state === 'lost' && launcherJob(phase).state().state === 'lost')
      throw new VoidPhase("the process of the run's launcher was lost");
    if (isOverdue || run?.state === 'lost') {
      const why =
        run?.state === 'lost'
          ? 'lost its runner and wrote no result'
          : `wrote no result within ${runWait(limit)} seconds of the release`;
      throw new E2eError(
        'live_timeout',
        `The run ${play.run} of the phase ${phaseName} ${why}. See its progress file.`,
        {
          progress: run?.progressFile ?? null,
        },
      );
    }
    return {
      until,
      folders: run ? [run.folder] : [],
      // A run that has left the lobby is followed to its new folder by the next look.
      isOver: () =>
        (run ? [readRun(runStore, run.folder)] : readRuns(runStore).runs.filter(({ id }) => id === play.run)).some(
          (now) => now === 'missing' || (now !== 'broken' && now.state !== run?.state),
        ),
    };
  },
});

function currentWindow({ ownersCase, take, play }: Phase): Window {
  const window = windowOf(ownersCase.facts, take, play, ownersCase.evidence);
  if (window === null) throw new Error('the run has not ended');
  return window;
}

/** The owner's wake is no error to wait for in vain: the verdict tells of it. */
export const awaitWake = asStep({
  doing: "Wait for the owner's wake",
  isDone: ({ play }) => play.observed === true,
  advance(phase) {
    const { graceFrom } = currentWindow(phase);
    return phase.now() >= graceFrom
      ? null
      : { until: graceFrom, isOver: () => currentWindow(phase).graceFrom < graceFrom };
  },
});

export const awaitGrace = asStep({
  doing: 'Watch for late wakes',
  isDone: ({ play }) => play.observed === true,
  advance(phase) {
    const { until } = currentWindow(phase);
    if (phase.now() <= until) return { until, isOver: () => false };
    phase.play.observed = true;
    return null;
  },
});

/** Claude Code keeps a long output in a file of its own, which the record must not depend on. */
function keepCutOutputs(phase: Phase, session: string): string[] {
  const { ownersCase, take, play } = phase;
  const files = askedTurn(take, play, session, ownersCase.evidence.eventsOf(session)).flatMap(
    ({ event }) => cutOutputOf(event) ?? [],
  );
  return files.filter(exists).map((file, index) => {
    const name = `${session}-${play.phase}-output-${index + 1}.txt`;
    copyFileSync(file, ownersCase.file(name));
    return name;
  });
}

export const askOthers = asStep({
  doing: 'Ask the others what they see',
  isDone: ({ play }) => play.asked !== undefined,
  advance(phase) {
    const { play, sessions, name: phaseName, ownersCase } = phase;
    if (!play.observed) throw new Error('the window is still open');
    const others = sessions.filter((session) => session !== play.owner);
    const wait = awaitAnswers(
      phase,
      phase.prompt(others, `ask ${phaseName}`, askPrompt(ownersCase.request.task, play.run ?? '')),
    );
    if (wait) return wait;
    play.asked = Object.fromEntries(others.map((session) => [session, keepCutOutputs(phase, session)]));
    return null;
  },
});

/** Puts the phase on record, and says how it went in the few words that a history may hold. */
export function judgePhase(
  execution: Execution,
  { take, phase: phaseName }: TakeInput,
): { woken: string[]; problems: number } {
  const phase = new Phase(new Case(execution), take, phaseName);
  const { ownersCase } = phase;
  const record = judgePlay(ownersCase.facts, phase.take, phase.play, ownersCase.evidence);
  if (record === null) throw new Error(`the phase ${phaseName} has not ended`);
  ownersCase.publish();
  return {
    woken: record.verdicts.filter(({ woken }) => woken).map(({ session }) => session),
    problems: record.problems.length,
  };
}
