// The owners case for people: where it stands, and at the end each phase as a timeline.
import { isInTurn, wakeSignsOf } from '../../domain/claude/live-events.js';
import { clock } from '../../domain/common/time.js';
import type { Facts, Play, Take } from '../../domain/owners/facts.js';
import {
  type Evidence,
  judgePlay,
  type Window,
  wakeSignsIn,
  watchedSince,
  windowOf,
} from '../../domain/owners/judge.js';

function lockState(play: Play): string {
  if (play.releasedAt !== undefined) return 'released';
  return play.lockedAt === undefined ? 'being taken' : 'held by the case';
}

function runState({ run, result, releasedAt, launchedAt }: Play): string {
  if (run === undefined) return launchedAt === undefined ? 'not launched' : 'launched';
  if (result) return `${run} ended ${result.status}`;
  return `${run} ${releasedAt === undefined ? 'waits in the lobby' : 'works'}`;
}

function windowState(window: Window, now: number | null): string {
  if (now === null) return 'open';
  const [name, until] = now < window.graceFrom ? ['for the wake', window.graceFrom] : ['of grace', window.until];
  return `${clock((until - now) * 1000 + 999)} ${name} left`;
}

/** A line per session, then the lock, the run and the window. Without `now` the lines change only when something happens. */
export function standing(facts: Facts, evidence: Evidence, now: number | null): string[] {
  const take = facts.takes.at(-1);
  if (take === undefined) return [];
  const play = take.plays.at(-1);
  const window = play && windowOf(facts, take, play, evidence);
  const from = play && watchedSince(take, play, evidence);
  const until = window?.until ?? Number.POSITIVE_INFINITY;
  const sessions = facts.sessions.map((session): [string, string] => {
    const events = evidence.eventsOf(session);
    const isOwner = session === play?.owner;
    const isWoken = from !== undefined && wakeSignsIn({ from, until }, events, isOwner).length > 0;
    const state = [isWoken && 'woken', isInTurn(events) && 'in a turn'].filter(Boolean).join(', ') || 'idle';
    return [session, `${state}${isOwner ? ' (the owner)' : ''}`];
  });
  const rest: [string, string][] = play
    ? [
        ['lock', lockState(play)],
        ['run', runState(play)],
      ]
    : [];
  if (window && !play.observed) rest.push(['window', windowState(window, now)]);
  return [...sessions, ...rest].map(([name, state]) => `${name.padEnd(9)} ${state}`);
}

const WIDTH = 56;

function timeline(facts: Facts, take: Take, play: Play, evidence: Evidence): string[] {
  const [record, window] = [judgePlay(facts, take, play, evidence), windowOf(facts, take, play, evidence)];
  if (record === null || window === null) return [];
  const { lockedAt: start = 0, launchedAt = 0, releasedAt = 0 } = play;
  const column = (at: number): number =>
    Math.max(0, Math.min(WIDTH - 1, Math.floor(((at - start) / (window.until - start)) * WIDTH)));
  const row = (name: string, note: string, ...spans: [mark: string, from: number, to?: number][]): string => {
    const cells = Array<string>(WIDTH).fill('·');
    for (const [mark, from, to = from] of spans) cells.fill(mark, column(from), column(to) + 1);
    return `  ${name.padEnd(9)} ${cells.join('')} ${note}`.trimEnd();
  };
  const sessions = record.verdicts.map(({ session, owner, woken }) => {
    const events = evidence.eventsOf(session).filter(({ at }) => at >= start && at <= window.until);
    const stirs = wakeSignsOf(events);
    const turns = stirs
      .filter(({ kind }) => kind === 'turn')
      .map(({ at }): [string, number, number] => [
        'T',
        at,
        events.find((later) => later.at >= at && later.event.type === 'result')?.at ?? window.until,
      ]);
    const notifications = stirs
      .filter(({ kind }) => kind === 'notification')
      .map(({ at }): [string, number] => ['!', at]);
    return row(session, `${owner ? 'owner, ' : ''}${woken ? 'woken' : 'not woken'}`, ...turns, ...notifications);
  });
  return [
    `${play.phase}: ${record.problems.length === 0 ? 'passed' : 'FAILED'}, in ${(window.until - start).toFixed(1)} s`,
    row('lock', '', ['=', start, releasedAt]),
    row('run', record.status ?? '', ['-', launchedAt, releasedAt], ['#', releasedAt, window.runEnded]),
    row('window', '', ['~', window.from, window.until]),
    ...sessions,
    ...record.problems.map((problem) => `  ✗ ${problem}`),
  ];
}

export function timelines(facts: Facts, evidence: Evidence): string[] {
  const lines = facts.takes.flatMap((take) => [
    ...take.plays.flatMap((play) => timeline(facts, take, play, evidence)),
    ...(take.void ? [`${take.void.phase}: void, because ${take.void.reason}`] : []),
  ]);
  const isDrawn = facts.takes.some(({ plays }) => plays.some(({ asked }) => asked));
  return isDrawn ? [...lines, '  = held   - queued   # working   ~ judged   T in a turn   ! notified'] : lines;
}
