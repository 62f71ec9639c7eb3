import { setCurrentDetails, sleep } from '@temporalio/workflow';
import type { Ref } from '../domain/protocol/protocol.js';
import { afterRound, type SessionEnd, waitForLimit } from '../domain/session/wake-loop.js';
import { executeCancellableChild } from './children.js';
import { asExecution, type Closed } from './execution.js';
import { longStep, step } from './steps.js';

export interface SessionInput extends Ref {
  rounds: number;
}

async function playRounds({ id, rounds }: SessionInput): Promise<SessionEnd> {
  let [losses, pauses] = [0, 0];
  let purpose = 'Claude Code works on the prompt';
  for (let round = 1; ; round += 1) {
    const facts = await longStep(`Round ${round}: ${purpose}`, 'playRound', { id, round });
    if (facts.lost) losses += 1;
    const after = afterRound(facts, losses);
    if (after.next === 'end') return after.end;
    if (after.next === 'continue') {
      purpose = `Claude Code goes on after the lost round ${round}`;
      continue;
    }
    if (after.next === 'pause') {
      pauses += 1;
      const summary = facts.resumesAt
        ? waitForLimit(facts.resumesAt)
        : `Wait ${after.seconds} s for the API to come back`;
      setCurrentDetails(summary);
      await sleep(after.seconds * 1000, { summary });
      purpose = 'Claude Code goes on after the outage';
      continue;
    }
    // Neither a lost round nor an outage is the session's doing, so they use up none of its rounds.
    const wake = round - losses - pauses < rounds;
    await longStep(`Wait for ${facts.unsettledRuns} run(s) left by round ${round}`, 'awaitRuns', { id, round, wake });
    if (!wake) return 'rounds_exhausted';
    purpose = 'Claude Code is woken with the news';
  }
}

/** A headless session: rounds of Claude Code, each woken for the runs that the one before left behind. */
export async function headlessSession(input: SessionInput): Promise<SessionEnd> {
  const end = await playRounds(input);
  await step(`End the session: ${end}`, 'endSession', { id: input.id, end });
  return end;
}

/** A session as one step of a longer command. */
export async function holdSession(summary: string, { id, rounds }: SessionInput): Promise<void> {
  setCurrentDetails(summary);
  await executeCancellableChild(headlessSession, [{ id, rounds }], {
    workflowId: `${id}/session`,
    staticSummary: summary,
  });
}

export function sessionStart(input: SessionInput): Promise<Closed> {
  return asExecution(input, () => headlessSession(input));
}
