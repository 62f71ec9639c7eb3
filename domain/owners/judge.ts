// The verdict of the owners case: a pure function of the facts and of the events with their arrival times.

import { toolOutputsOf } from '../claude/events.js';
import { answerTo, firstTurnEnd, type Stamped, type WakeSign, wakeSignsOf } from '../claude/live-events.js';
import { textOrNull } from '../common/json.js';
import { listedStatus } from '../concorde/task-listing.js';
import { type Facts, type Play, promptOf, type Take } from './facts.js';
import { costOfCase, outcomeOfCase } from './outcome.js';
import type { CaseRecord, PhaseRecord, Verdict } from './record-schema.js';

export interface Evidence {
  eventsOf(session: string): Stamped[];
  /** The text of a cut output that was kept. */
  keptOutput(name: string): string;
}

export interface Window {
  from: number;
  runEnded: number;
  /** When the wait for the owner's wake ends, and the grace begins. */
  graceFrom: number;
  until: number;
}

/** A run's end is a file's time, which is coarser than an event's and taken over from another clock. */
const CLOCK_SLACK = 0.005;

export const wakesFrom = (stirs: WakeSign[], runEnded: number): WakeSign[] =>
  stirs.filter(({ at }) => at >= runEnded - CLOCK_SLACK);

/** Since when a wake counts: the launch or, with an owner, the end of its launching turn, once that has come. */
export function watchedSince(take: Take, { owner, phase, launchedAt }: Play, evidence: Evidence): number | undefined {
  if (owner === null) return launchedAt;
  const launch = promptOf(take, owner, `launch ${phase}`);
  return launch && answerTo(evidence.eventsOf(owner), launch)?.at;
}

/**
 * The time over which a phase is judged, once its run has ended. An event that arrives later can only move an end that
 * is later than itself, so a window that has passed stays as it is.
 */
export function windowOf(facts: Facts, take: Take, play: Play, evidence: Evidence): Window | null {
  const { owner, launchedAt, result } = play;
  if (launchedAt === undefined || result === undefined) return null;
  const runEnded = result.at;
  if (owner === null) return { from: launchedAt, runEnded, graceFrom: runEnded, until: runEnded + facts.grace };
  const events = evidence.eventsOf(owner);
  const from = watchedSince(take, play, evidence) ?? launchedAt;
  const wake = wakesFrom(wakeSignsOf(events), runEnded).find(({ at }) => at >= from);
  const settled =
    wake &&
    firstTurnEnd(
      events.filter(({ at }) => at > from),
      wake.at,
    );
  const graceFrom = Math.min(runEnded + facts.wake, settled?.at ?? Number.POSITIVE_INFINITY);
  return { from, runEnded, graceFrom, until: graceFrom + facts.grace };
}

/** What stirred a session in a window. The start of the launching turn may share its time with that turn's end, and is none. */
export function wakeSignsIn(window: Pick<Window, 'from' | 'until'>, events: Stamped[], isOwner: boolean): WakeSign[] {
  const launchEnd = isOwner ? events.findIndex(({ at, event }) => at === window.from && event.type === 'result') : -1;
  const before = wakeSignsOf(events.slice(0, launchEnd + 1)).length;
  return wakeSignsOf(events)
    .slice(before)
    .filter(({ at }) => at >= window.from && at <= window.until);
}

function judgeWake(
  session: string,
  isOwner: boolean,
  stirs: WakeSign[],
  runEnded: number,
): { verdict: Verdict; problem: string | null } {
  const turns = stirs.filter(({ kind }) => kind === 'turn').length;
  const notifications = stirs.filter(({ kind }) => kind === 'notification').map(() => 'task_notification');
  const verdict = { session, owner: isOwner, woken: stirs.length > 0, turns, notifications };
  const counts = `${turns} turn(s), ${notifications.length} notification(s)`;
  if (!isOwner)
    return { verdict, problem: verdict.woken ? `${session} was woken by a run it does not own (${counts})` : null };
  if (wakesFrom(stirs, runEnded).length > 0) return { verdict, problem: null };
  return {
    verdict,
    problem: `the owner ${session} was not woken when its run ended${verdict.woken ? ` (only before: ${counts})` : ''}`,
  };
}

/** The events of the turn in which a session was asked about a phase's run. */
export function askedTurn(take: Take, play: Play, session: string, events: Stamped[]): Stamped[] {
  const prompt = promptOf(take, session, `ask ${play.phase}`);
  const answer = prompt && answerTo(events, prompt);
  return answer ? events.filter(({ at }) => at >= prompt.at && at <= answer.at) : [];
}

function judgeSight(take: Take, play: Play, session: string, how: string, evidence: Evidence): string | null {
  const printed = askedTurn(take, play, session, evidence.eventsOf(session)).flatMap(({ event }) =>
    toolOutputsOf(event),
  );
  const outputs = [...printed, ...(play.asked?.[session] ?? []).map((name) => evidence.keptOutput(name))];
  const status = outputs
    .map((output) => listedStatus(output, play.run ?? ''))
    .findLast((listed) => listed !== undefined);
  if (status === undefined) return `${session} did not find the run ${play.run} with ${how}`;
  return status === play.result?.status
    ? null
    : `${session} saw the run ${play.run} as ${status} with ${how}, but its result is ${play.result?.status}`;
}

/** Null for a play that did not get to its end. */
export function judgePlay(facts: Facts, take: Take, play: Play, evidence: Evidence): PhaseRecord | null {
  const window = play.asked && windowOf(facts, take, play, evidence);
  if (!window) return null;
  const { phase, owner } = play;
  const wakes = facts.sessions.map((session) =>
    judgeWake(
      session,
      session === owner,
      wakeSignsIn(window, evidence.eventsOf(session), session === owner),
      window.runEnded,
    ),
  );
  const how = `concorde task show ${facts.task}`;
  const sights = facts.sessions
    .filter((session) => session !== owner)
    .map((session) => ({ session, problem: judgeSight(take, play, session, how, evidence) }));
  return {
    phase,
    owner,
    run: play.run ?? null,
    status: play.result?.status ?? null,
    verdicts: wakes.map(({ verdict }) => verdict),
    seen: sights.map(({ session, problem }) => ({ session, how, ok: problem === null })),
    problems: [...wakes, ...sights].flatMap(({ problem }) => problem ?? []),
    window: { from: window.from, run_ended: window.runEnded, until: window.until },
  };
}

/** What stirred a session outside every window, and was not the turn of a prompt. It is shown, and counts for nothing. */
function strayWakes(facts: Facts, session: string, evidence: Evidence): CaseRecord['stray_wakes'] {
  const events = evidence.eventsOf(session);
  const windows = facts.takes.flatMap((take) =>
    take.plays.flatMap((play) => windowOf(facts, take, play, evidence) ?? []),
  );
  const stirs = wakeSignsOf(events);
  const prompts = facts.takes.flatMap((take) => take.prompts).filter((prompt) => prompt.session === session);
  const promptedTurns = prompts.map((prompt) => {
    const answeredAt = answerTo(events, prompt)?.at;
    const turns = stirs.filter(({ kind, at }) => kind === 'turn' && at >= prompt.at);
    return answeredAt === undefined ? turns[0] : turns.findLast(({ at }) => at <= answeredAt);
  });
  return stirs
    .filter(
      (stir) =>
        !promptedTurns.includes(stir) && !windows.some(({ from, until }) => stir.at >= from && stir.at <= until),
    )
    .map(({ kind, at }) => ({ session, kind, at }));
}

export const logName = (session: string): string => `${session}.jsonl`;
export const errorLogName = (session: string): string => `${session}.err`;

/** owners.json, for the facts as they stand. */
export function judgeCase(facts: Facts, evidence: Evidence): CaseRecord {
  const { project, task, directory, takes, ended } = facts;
  const phases = takes.flatMap((take) => take.plays.flatMap((play) => judgePlay(facts, take, play, evidence) ?? []));
  const problems = phases.flatMap(({ phase, problems }) => problems.map((problem) => `${phase}: ${problem}`));
  const verdict = problems.length > 0 ? 'failed' : 'passed';
  return {
    project,
    task,
    directory,
    status: ended === null ? 'running' : ended.error ? 'error' : verdict,
    sessions: facts.sessions.map((name) => ({
      name,
      session_id: textOrNull(evidence.eventsOf(name).find(({ event }) => event.session_id)?.event.session_id),
      log: `${directory}/${logName(name)}`,
      stderr: `${directory}/${errorLogName(name)}`,
      exit: ended?.exits[name] ?? null,
    })),
    phases,
    problems,
    void: takes.flatMap((take) => take.void ?? []),
    stray_wakes: facts.sessions.flatMap((session) => strayWakes(facts, session, evidence)),
    ...(ended?.error && { error: ended.error }),
    outcome: outcomeOfCase(facts, evidence),
    cost_usd: costOfCase(facts, evidence),
    execution: facts.execution,
  };
}
