import { randomUUID } from 'node:crypto';
import { promptLine } from '../../adapters/claude/program.js';
import { answerTo, type Stamped } from '../../domain/claude/live-events.js';
import { E2eError } from '../../domain/common/errors.js';
import { type Play, type Prompt, promptOf, type Take } from '../../domain/owners/facts.js';
import { errorLogName, logName } from '../../domain/owners/judge.js';
import { digestOf } from '../../domain/owners/outcome.js';
import type { OwnersPhase } from '../../domain/protocol/protocol.js';
import { isLockedOut } from '../../domain/session/outcome.js';
import { freezesOf } from '../../engine/executions/freezes.js';
import { hasClosedInbox, isPosted, postMessage } from '../../engine/jobs/inbox.js';
import type { Job } from '../../engine/jobs/job.js';
import { jobOf } from '../../engine/jobs/start.js';
import { modifiedAt, readExcerpt } from '../../system/files/paths.js';
import { monotonicSeconds } from '../../system/processes/clock.js';
import type { Freeze } from '../../system/processes/freezes.js';
import { frozenMs } from '../../system/processes/freezes.js';
import { self } from '../../system/processes/proc.js';
import type { Case } from './case.js';

/** Something of ours failed, so what was being played says nothing of Concorde. */
export class VoidPhase extends Error {}

export const FROZEN = 'the machine stood still';

/** A busy machine may stall for a few seconds, and a phase costs money. */
const isLong = ({ from, to }: Freeze): boolean => to - from >= 10_000;

/** Some file systems keep only whole seconds. */
const FILE_TIME_SLACK = 2;
const SAME_TIME = 0.05;

/** One set of live sessions, for one phase: the jobs, the clock and the prompts. */
export class Phase {
  readonly take: Take;

  constructor(
    readonly ownersCase: Case,
    readonly number: number,
    readonly name: OwnersPhase,
  ) {
    const take = ownersCase.facts.takes[number - 1];
    if (take === undefined) throw new Error(`take ${number} of ${ownersCase.execution.id} is not due`);
    this.take = take;
  }

  get sessions(): string[] {
    return this.ownersCase.facts.sessions;
  }

  /** The playing of the phase, which begins with the first step that asks for it. */
  get play(): Play {
    const { name: phase, take } = this;
    const known = take.plays.find((play) => play.phase === phase);
    const play = known ?? { phase, owner: phase === 'unowned' ? null : (this.sessions[0] as string), otherRuns: [] };
    if (!known) take.plays.push(play);
    return play;
  }

  now(): number {
    return monotonicSeconds(this.take.clockOffsetMs);
  }

  /** A time of day, such as a file's, on this take's clock. */
  fromWallClock(ms: number): number {
    return this.now() - (Date.now() - ms) / 1000;
  }

  /** When, since `after`, a file was written. The time of day may have jumped meanwhile, as after a suspend. */
  timeOfFile(modifiedMs: number, after: number): number {
    const times = [this.fromWallClock(modifiedMs), modifiedMs / 1000];
    const [time, other = time] = times.filter((at) => at >= after - FILE_TIME_SLACK && at <= this.now() + SAME_TIME);
    if (time !== undefined && other !== undefined && Math.abs(time - other) <= SAME_TIME) return time;
    throw new VoidPhase("the clock jumped, so the run's end cannot be dated");
  }

  job(name: string): Job {
    return jobOf(this.ownersCase.execution, `${name}.${this.number}`);
  }

  logOf(session: string): string {
    return this.ownersCase.file(logName(session));
  }

  /** A session that ended is the case's failure. One whose keeper vanished, or that a reboot ended, is ours. */
  requireSessions(): void {
    const states = this.sessions.map((session) => ({
      session,
      job: this.job(session),
      state: this.job(session).state(),
    }));
    for (const { session, job, state } of states) {
      if (state.state === 'unstarted') continue;
      if (job.freezes().some(isLong)) throw new VoidPhase(FROZEN);
      const { timeout } = this.ownersCase.request;
      if (timeout !== undefined && job.stopReason() === 'deadline')
        throw new E2eError('live_timeout', `${session} was stopped at --timeout, after ${timeout} seconds.`, {
          log: this.logOf(session),
        });
      const isOurs =
        state.state === 'lost' ||
        job.keeper()?.boot !== self().boot ||
        (state.state === 'exited' && state.exit.stopped !== null);
      if (isOurs) throw new VoidPhase(`the process of ${session} was lost`);
    }
    for (const { session, job, state } of states) {
      if (state.state !== 'exited' && !hasClosedInbox(job)) continue;
      const { status, refusal } = state.state === 'exited' ? state.exit : { status: undefined, refusal: null };
      if (status === null)
        throw new E2eError(
          'session_failed',
          `${session} could not be started: ${refusal}. Check that claude is installed.`,
        );
      const when = this.take.ready ? `in the phase ${this.name}` : 'before it was ready';
      const extras = { log: this.logOf(session), stderr: readExcerpt(this.ownersCase.file(errorLogName(session))) };
      throw new E2eError(
        'session_failed',
        `${session} ${status === undefined ? 'closed its stdin' : `ended with status ${status}`} ${when}. See its log and stderr.`,
        extras,
      );
    }
  }

  /** By the worker's own record. After a freeze, a limit may seem used up before a keeper has told of that. */
  get wasFrozen(): boolean {
    const beganAt = modifiedAt(this.job(this.sessions[0] ?? '').file('keeper.json')) ?? Date.now();
    return frozenMs(freezesOf(this.ownersCase.execution.home).filter(isLong), beganAt) > 0;
  }

  /** The number that a session's next inbox message gets. */
  nextMessage(session: string): number {
    return this.take.prompts.filter((prompt) => prompt.session === session).length + 1;
  }

  /** Sends each session a prompt, once. Its time is saved before it is sent, and taken anew if we died in between. */
  prompt(sessions: string[], purpose: string, text: string): Prompt[] {
    const prompts = sessions.map((session) => {
      const known = promptOf(this.take, session, purpose);
      const prompt = known ?? { session, purpose, uuid: randomUUID(), at: 0 };
      if (!known) this.take.prompts.push(prompt);
      return { prompt, number: this.take.prompts.filter((other) => other.session === session).indexOf(prompt) + 1 };
    });
    const unsent = prompts.filter(({ prompt, number }) => !isPosted(this.job(prompt.session), number));
    for (const { prompt } of unsent) prompt.at = this.now();
    if (unsent.length > 0) this.ownersCase.save();
    for (const { prompt, number } of unsent)
      postMessage(this.job(prompt.session), number, promptLine(text, prompt.uuid));
    return prompts.map(({ prompt }) => prompt);
  }

  /** When a turn counts as stalled, unless its session says more before. */
  stalledAt({ session, at }: Prompt): number {
    const { idleTimeout = Number.POSITIVE_INFINITY } = this.ownersCase.request;
    const events = this.ownersCase.evidence.eventsOf(session);
    return (digestOf(events).callsTool ? this.now() : Math.max(at, events.at(-1)?.at ?? 0)) + idleTimeout;
  }

  /** The result of a prompt's turn, or undefined while it is due. It goes by the result's own time, however late we look. */
  answer(prompt: Prompt): Stamped | undefined {
    const { limit } = this.ownersCase.request;
    const now = this.now();
    const answer = answerTo(this.ownersCase.evidence.eventsOf(prompt.session), prompt);
    const log = this.logOf(prompt.session);
    if ((answer?.at ?? now) >= prompt.at + limit) {
      const detail = `${prompt.session} did not end its turn (${prompt.purpose}) within ${limit} seconds. See its log; --limit allows longer.`;
      throw new E2eError('live_timeout', detail, { log });
    }
    if (answer === undefined && now >= this.stalledAt(prompt))
      throw new E2eError(
        'live_timeout',
        `${prompt.session} was silent in its turn (${prompt.purpose}) for --idle-timeout.`,
        { log },
      );
    const { retry } = digestOf(this.ownersCase.evidence.eventsOf(prompt.session));
    if (answer === undefined && isLockedOut(retry))
      throw new E2eError('session_failed', `The API refuses the credentials of ${prompt.session}: ${retry?.text}`, {
        log,
        stderr: '',
      });
    // A session that cannot reach its model lives on, and would pass for one that is never woken.
    if (answer?.event.is_error === true) {
      const detail = `The turn of ${prompt.session} (${prompt.purpose}) failed: ${String(answer.event.result ?? answer.event.subtype).slice(0, 300)}`;
      throw new E2eError('session_failed', detail, {
        log,
        stderr: readExcerpt(this.ownersCase.file(errorLogName(prompt.session))),
      });
    }
    return answer;
  }
}
