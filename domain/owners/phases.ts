// The phases of an owners case as a report draws them, on the clock of its sessions' events.
import type { Mark, Phase } from '../campaign/attempt.js';
import type { WakeSign } from '../claude/live-events.js';
import type { Facts, Play, Take } from './facts.js';
import { type Evidence, judgePlay, type Window, wakeSignsIn, wakesFrom, windowOf } from './judge.js';

const mark = (kind: Mark['kind'], label: string, from: number, to = from, more: Partial<Mark> = {}): Mark => ({
  kind,
  label,
  from: from * 1000,
  to: to * 1000,
  isGood: true,
  ...more,
});

function wakeMarks(session: string, isOwner: boolean, window: Window, evidence: Evidence): Mark[] {
  const signs = wakeSignsIn(window, evidence.eventsOf(session), isOwner);
  const labelOf = ({ kind }: WakeSign): string =>
    `${session} ${kind === 'turn' ? 'begins a turn' : 'is notified'}${isOwner ? ', as the owner' : ' for a run that it does not own'}`;
  const marks = signs.map((sign) => mark('wake', labelOf(sign), sign.at, sign.at, { session, isGood: isOwner }));
  if (!isOwner || wakesFrom(signs, window.runEnded).length > 0) return marks;
  const missing = `${session} is not woken, although its run has ended`;
  return [...marks, mark('wake', missing, window.runEnded, window.until, { session, isGood: false })];
}

function marksOf(facts: Facts, take: Take, play: Play, evidence: Evidence): Mark[] {
  const { phase, owner, lockedAt, launchedAt, releasedAt, result } = play;
  const window = windowOf(facts, take, play, evidence);
  const prompts = take.prompts
    .filter(({ purpose }) => purpose.endsWith(` ${phase}`))
    .map(({ session, purpose, at }) => {
      const label = `${session} is asked ${purpose.startsWith('launch') ? 'to launch' : 'about'} the run`;
      return mark('prompt', label, at, at, { session });
    });
  const marks = [
    lockedAt === undefined ? [] : mark('lock', 'the case holds the workspace lock', lockedAt, releasedAt),
    launchedAt === undefined ? [] : mark('run', `the run that ${owner ?? 'nobody'} owns`, launchedAt, result?.at),
    window ? mark('window', 'the window in which a wake counts', window.from, window.until) : [],
    prompts,
    window ? facts.sessions.flatMap((session) => wakeMarks(session, session === owner, window, evidence)) : [],
  ];
  return marks.flat().sort((a, b) => a.from - b.from);
}

export const phasesOf = (facts: Facts, evidence: Evidence): Phase[] =>
  facts.takes.flatMap((take) =>
    take.plays.flatMap((play) => {
      const marks = marksOf(facts, take, play, evidence);
      if (marks[0] === undefined) return [];
      const judged = judgePlay(facts, take, play, evidence);
      const isGood = judged?.problems.length === 0;
      const status = judged ? (isGood ? 'passed' : 'failed') : take.void ? 'void' : 'not finished';
      const to = Math.max(...marks.map((one) => one.to));
      return { step: play.phase, label: `${play.phase}: ${status}`, from: marks[0].from, to, isGood, marks };
    }),
  );
