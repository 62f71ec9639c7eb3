import { setCurrentDetails } from '@temporalio/workflow';
import { OWNERS_PHASES, type Ref, type TakeInput } from '../domain/protocol/protocol.js';
import { executeCancellableChild } from './children.js';
import { asExecution, type Closed } from './execution.js';
import { longStep, step } from './steps.js';

export type PhaseResult = { void: true } | { void: false; woken: string[]; problems: number };

const UNOWNED_STEPS = [
  ['takeLock', 'Take the workspace lock'],
  ['launchRun', 'The case launches a run, which queues in the lobby'],
  ['releaseLock', 'Release the lock'],
  ['awaitResult', 'The run works'],
  ['awaitGrace', 'Grace window: nobody may be woken'],
  ['askOthers', 'Ask every session what it sees'],
] as const;

const OWNED_STEPS = [
  ['takeLock', 'Take the workspace lock'],
  ['launchRun', 'claude-1 launches a run, which queues in the lobby'],
  ['releaseLock', 'Release the lock'],
  ['awaitResult', 'The run works'],
  ['awaitWake', 'Wake window: claude-1 must be woken'],
  ['awaitGrace', 'Grace window: nobody else may be woken'],
  ['askOthers', 'Ask the other sessions what they see'],
] as const;

/** One playing of a phase: a run is held back, let go, and watched for whom it wakes. */
export async function ownersPhase(input: Ref & TakeInput): Promise<PhaseResult> {
  for (const [name, summary] of input.phase === 'unowned' ? UNOWNED_STEPS : OWNED_STEPS) {
    if ((await longStep(summary, name, input)) === 'void') return { void: true };
  }
  return { void: false, ...(await step('Judge the phase', 'judgePhase', input)) };
}

function playPhase(input: Ref & TakeInput, isAgain: boolean): Promise<PhaseResult> {
  const what = input.phase === 'unowned' ? "nobody's run must wake nobody" : "claude-1's run must wake claude-1 alone";
  const summary = `Phase ${input.phase}${isAgain ? ', again' : ''}: ${what}`;
  setCurrentDetails(summary);
  const workflowId = `${input.id}/${input.phase}.${input.take}`;
  return executeCancellableChild(ownersPhase, [input], { workflowId, staticSummary: summary });
}

/** Plays both phases. One that a failure of ours makes void is played again, with new sessions. Returns the story. */
async function playPhases({ id, sessions }: OwnersInput): Promise<string> {
  const outcomes: Extract<PhaseResult, { void: false }>[] = [];
  for (let take = 1; ; take += 1) {
    const left = OWNERS_PHASES.slice(outcomes.length);
    const [first = 'unowned'] = left;
    const summary = take === 1 ? `Start ${sessions} live sessions` : `${first} is void: start ${sessions} new sessions`;
    if ((await longStep(summary, 'startSessions', { id, take, phase: first })) === 'void') continue;
    for (const phase of left) {
      const outcome = await playPhase({ id, take, phase }, take > 1 && phase === first);
      if (outcome.void) break;
      outcomes.push(outcome);
    }
    if (outcomes.length < OWNERS_PHASES.length) continue;
    const problems = outcomes.reduce((sum, outcome) => sum + outcome.problems, 0);
    const woken = outcomes.map((outcome) =>
      outcome.woken.length > 3 ? `${outcome.woken.length} sessions` : outcome.woken.join(', ') || 'nobody',
    );
    return `${problems === 0 ? 'Passed' : `Failed, ${problems} problem(s)`}. Woken: ${woken.join(', then ')}`;
  }
}

export interface OwnersInput extends Ref {
  sessions: number;
}

export function owners(input: OwnersInput): Promise<Closed> {
  const ref = { id: input.id };
  return asExecution(ref, async () => longStep(`${await playPhases(input)}. End the sessions`, 'endSessions', ref));
}
