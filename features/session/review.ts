import { reachedBudget } from '../../adapters/claude/program.js';
import { MCP_SERVER } from '../../adapters/concorde/briefs.js';
import { OVERFLOW } from '../../domain/claude/failures.js';
import type { JobEnd } from '../../domain/protocol/job.js';
import type { Brief } from '../../domain/session/brief.js';
import { type Conditions, roundOutcome, type Stop } from '../../domain/session/outcome.js';
import { pauseAfter } from '../../domain/session/pauses.js';
import {
  dollarsSpent,
  type Review,
  type Round,
  roundsBefore,
  type Session,
  wasInterrupted,
} from '../../domain/session/session.js';
import type { Execution } from '../../engine/executions/execution.js';
import { modifiedAt, readExcerpt } from '../../system/files/paths.js';
import { frozenMs } from '../../system/processes/freezes.js';
import { finishFollowing } from './follower.js';
import { meterOf } from './meter.js';
import { sessionPlanOf } from './plan.js';
import { roundJob } from './state.js';

const STOPPED_AS = {
  deadline: 'timeout',
  silence: 'idle_timeout',
  lingering: 'lingering',
  credentials: 'credentials',
  mcp_server: 'mcp_server',
  cancel: 'cancel',
} as const;

export const errorLogOf = (round: Round): string => round.log.replace(/\.jsonl$/, '.err');

export const conditionsOf = ({ tools, mcpServers }: Brief): Conditions => ({
  tools,
  servers: { given: Object.keys(mcpServers ?? {}), needed: [MCP_SERVER] },
});

/** What an ended round did, from its log and its exit record. */
export async function reviewRound(execution: Execution, session: Session, round: Round, end: JobEnd): Promise<Review> {
  const job = roundJob(execution, round);
  const { digest, brokenLine } = await finishFollowing(job, round.log, execution.redactor());
  const exit = end.state === 'exited' ? end.exit : null;
  const startedAt = exit?.startedAt ?? modifiedAt(job.file('keeper.json')) ?? session.startedAt;
  const endedAt = exit?.endedAt ?? modifiedAt(round.log) ?? startedAt;
  const meter = meterOf(digest, round.resumes, exit?.status ?? null);
  const stderr = readExcerpt(errorLogOf(round), execution.redactor());
  const { maxCost, retries } = sessionPlanOf(execution).limits;
  // Inside a workflow, Claude Code stops at its cap and still reports success.
  const isSpent = maxCost !== null && (dollarsSpent(session, meter) >= maxCost || reachedBudget(digest, stderr));
  const ours = exit?.stopped ? STOPPED_AS[exit.stopped] : null;
  const stopped: Stop | null = isSpent && (ours === null || ours === 'lingering') ? 'max_cost' : ours;
  // A process that ends very early has saved no conversation, and Claude Code then refuses to resume it.
  const isFirstWork =
    round.resumes && !session.past && roundsBefore(session, round).every(({ review }) => wasInterrupted(review));
  const notFound = isFirstWork && exit?.status === 1 && !digest.opened && stopped === null;
  const ending = { exit: exit?.status ?? null, stopped, stderr };
  const outcome = roundOutcome(
    digest,
    { ...ending, brokenLine },
    conditionsOf(sessionPlanOf(execution).brief('first')),
  );
  const isOver = isSpent || stopped === 'timeout' || stopped === 'cancel' || digest.failure?.word === OVERFLOW;
  const mayGoOn = !isOver && (digest.failure ?? digest.retry ?? digest.agentFailure) !== null;
  const pause = mayGoOn ? pauseAfter(session, outcome, retries, { resetsAt: digest.limitResetsAt, endedAt }) : {};
  // A replayed outage is over at once.
  if (pause.pauseSeconds && execution.confinement) pause.pauseSeconds = 0.001;
  return execution.redact({
    ...ending,
    lost: exit === null ? 'process' : notFound ? 'conversation' : null,
    endedAt,
    seconds: Math.max(0, endedAt - startedAt - frozenMs(job.freezes(), startedAt, endedAt)) / 1000,
    sessionId: digest.sessionId,
    result: digest.result,
    resultIsError: digest.resultIsError,
    actions: digest.actions,
    workflow: digest.workflow,
    outcome,
    meter,
    used: digest.used,
    ...pause,
  });
}
