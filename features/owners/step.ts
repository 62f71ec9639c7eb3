// What every step of the owners case does around its own work.

import { E2eError } from '../../domain/common/errors.js';
import { found, type Poll, type TakeInput } from '../../domain/protocol/protocol.js';
import type { Execution } from '../../engine/executions/execution.js';
import { hasClosedInbox } from '../../engine/jobs/inbox.js';
import { retryLostJob } from '../../engine/jobs/retry.js';
import type { Watch } from '../../engine/jobs/watcher.js';
import { Case } from './case.js';
import { FROZEN, Phase, VoidPhase } from './phase.js';

/** What a step still waits for. */
export interface Wait {
  /** The time at which the waiting ends by itself. */
  until: number;
  /** Whether it is worth looking again before. */
  isOver(): boolean;
  folders?: string[];
  /** For what no change in those folders announces. */
  probeMs?: number;
}

export interface Step {
  /** What people are told meanwhile. */
  doing: string;
  /** Whether the facts show the step as done, so that a repeated activity changes nothing. */
  isDone(phase: Phase): boolean;
  /** Does what can be done now. Null when the step is done, and then the facts are saved. */
  advance(phase: Phase): Wait | null | Promise<Wait | null>;
}

function declareVoid(phase: Phase, reason: string): void {
  phase.take.void = { phase: phase.name, reason };
  phase.ownersCase.publish();
  retryLostJob(phase.number, () => {
    const detail = `The case became void ${phase.number} times, last because ${reason}. Find what interrupts it, and start it anew.`;
    throw new E2eError('step_lost', detail);
  });
}

export async function takeStep(step: Step, phase: Phase, watch: Watch): Promise<Poll<'done' | 'void'>> {
  const { ownersCase, take, sessions } = phase;
  const { execution } = ownersCase;
  if (step.isDone(phase)) return found('done');
  // The cancellation is on its way to the workflow, and what it has ended already is no finding.
  if (execution.has('cancel')) return { pending: true };
  try {
    if (take.void) throw new VoidPhase(take.void.reason);
    phase.requireSessions();
    execution.report({ step: take.ready ? `${phase.name}: ${step.doing}` : step.doing });
    const wait = await step.advance(phase);
    if (wait === null) {
      ownersCase.save();
      return found('done');
    }
    const jobs = sessions.map((session) => phase.job(session));
    watch({
      name: 'owners',
      folders: [ownersCase.facts.directory, ...jobs.map((job) => job.folder), ...(wait.folders ?? [])],
      probeMs: wait.probeMs,
      isOver: () => wait.isOver() || jobs.some((job) => job.state().state !== 'running' || hasClosedInbox(job)),
    });
    return { pending: true, withinMs: (wait.until - phase.now()) * 1000 };
  } catch (error) {
    const isLate = error instanceof E2eError && error.body.code === 'live_timeout';
    if (error instanceof VoidPhase) declareVoid(phase, error.message);
    else if (isLate && phase.wasFrozen) declareVoid(phase, FROZEN);
    else throw error;
    return found('void');
  }
}

export const asStep =
  (step: Step) =>
  (execution: Execution, { take, phase: phaseName }: TakeInput, watch: Watch): Promise<Poll<'done' | 'void'>> =>
    takeStep(step, new Phase(new Case(execution), take, phaseName), watch);

/** Waits for the turns of some prompts to end. */
export function awaitAnswers(phase: Phase, prompts: Parameters<Phase['answer']>[0][]): Wait | null {
  const due = prompts.filter((prompt) => phase.answer(prompt) === undefined);
  if (due.length === 0) return null;
  const until = Math.min(
    ...due.flatMap((prompt) => [prompt.at + phase.ownersCase.request.limit, phase.stalledAt(prompt)]),
  );
  return { until, isOver: () => due.every((prompt) => phase.answer(prompt) !== undefined) };
}
