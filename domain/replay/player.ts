// Gives the recorded answers. A conversation is found by its role, and an answer by its place in it.
import { redactAll } from '../common/redaction.js';
import { shorten } from '../common/text.js';
import { type Block, callsTool } from '../model/answer.js';
import { type Conversation, type Failure, ofKind, SUBAGENT, type Told, type Turn } from '../recording/conversation.js';
import { isStillRunning, progressOf, type Relay, relayed, relayFor, withOwnCall } from '../recording/relay.js';
import { Pairs } from '../recording/values.js';
import type { Asked } from './request.js';
import { type Difference, MAX_DIFF_LENGTH, type Place } from './result.js';
import { closest, type Mismatch, mismatchesIn } from './told-differences.js';

export interface Conversations {
  all: (Conversation & { turns: number })[];
  turn(conversation: number, index: number): Turn;
}

export interface Listener {
  /** So many of a recorded conversation's turns are played now. */
  played(conversation: number, turns: number): void;
  /** The rest of a step agent's turns are not, since they would pass on what is no longer so. */
  replaced(conversation: number): void;
  differs(difference: Difference): void;
  stopped(place: Place, why: 'incomplete' | 'changed'): void;
}

/** Null once the replay has stopped: then no request gets an answer. */
export type Reply = { answer: Block[]; stop?: string } | { failure: Failure } | null;

interface State {
  conversation: Conversation;
  /** Among the recorded ones. */
  index: number | undefined;
  relay: Relay | null;
  next: number;
  /** The number of its turns whose request has been compared. */
  compared: number;
  /** The notices that it has had, by their calls. */
  heard: Map<string | undefined, string>;
  isCompacting: boolean;
  last?: { request: string; reply: Reply };
}

const say = (text: string): Reply => ({ answer: [{ type: 'text', text }] });

/** Claude Code compacts a conversation that its provider finds too long. */
const TOO_LONG: Reply = { failure: { status: 400, type: 'invalid_request_error', message: 'prompt is too long' } };

const isNews = (told: Told[]): boolean => told.every(({ kind }) => kind === 'notice' || kind === 'context');

export class Player {
  readonly #states = new Map<string, State>();
  readonly #taken = new Set<number>();
  readonly #pairs = new Pairs();
  #hasStopped = false;
  #calls = 0;

  constructor(
    private readonly recorded: Conversations,
    private readonly listener: Listener,
    /** Real models take over where it stops, so it gives no answer to anything that the recorded model was not told. */
    private readonly isStrict: boolean,
  ) {}

  /** `key` is the same for all requests of one conversation. */
  play(key: string, conversation: Conversation, asked: Asked): Reply {
    if (this.#hasStopped) return null;
    const state = this.#states.get(key) ?? this.#begin(conversation, asked);
    this.#states.set(key, state);
    const request = JSON.stringify([asked.answers, asked.told]);
    if (state.last?.request !== request) {
      for (const { id, text } of ofKind(asked.told, 'notice')) state.heard.set(id, text);
      state.last = {
        request,
        reply: state.relay ? this.#relay(state, state.relay, asked) : this.#answer(state, asked),
      };
    }
    return state.last.reply;
  }

  /** For a conversation that is being compacted. */
  summary(key: string): Reply {
    const state = this.#states.get(key);
    const recorded = state && this.#turn(state, state.next)?.summary;
    if (state) state.isCompacting = true;
    return say(
      `<summary>\n${this.#pairs.renew(recorded ?? 'The earlier turns were replayed from a recording.')}\n</summary>`,
    );
  }

  #begin(given: Conversation, asked: Asked): State {
    const relay = given === SUBAGENT ? relayFor(asked.prompt()) : null;
    const conversation = relay?.conversation ?? given;
    const free = this.recorded.all.flatMap(({ role }, index) =>
      role === conversation.role && !this.#taken.has(index) ? index : [],
    );
    const index = closest(free, (one) => this.recorded.turn(one, 0).told, asked.told);
    if (index !== undefined) this.#taken.add(index);
    return { conversation, index, relay, next: 0, compared: 0, heard: new Map(), isCompacting: false };
  }

  #turn({ index }: State, at: number): Turn | null {
    return index !== undefined && at >= 0 && at < (this.recorded.all[index]?.turns ?? 0)
      ? this.recorded.turn(index, at)
      : null;
  }

  #placeOf({ conversation: { step, role }, next }: State): Place {
    return { step, conversation: role, turn: next + 1 };
  }

  #stop(state: State, why: 'incomplete' | 'changed'): null {
    this.#hasStopped = true;
    this.listener.stopped(this.#placeOf(state), why);
    return null;
  }

  /** Says whether there were any. */
  #report(state: State, mismatches: Mismatch[]): boolean {
    for (const { what, diff } of mismatches)
      this.listener.differs({ ...this.#placeOf(state), kind: 'told', what, diff: shorten(diff, MAX_DIFF_LENGTH) });
    return mismatches.length > 0;
  }

  /** Says whether anything differs. Only the first request of a turn holds what the model is told for it. */
  #compare(state: State, recorded: Told[], { told }: Asked): boolean {
    if (state.compared > state.next) return false;
    state.compared = state.next + 1;
    return this.#report(state, mismatchesIn(this.#pairs, recorded, told, this.#turn(state, state.next - 1)));
  }

  #compareNotices(state: State, { told }: Turn): boolean {
    const diffs = ofKind(told, 'notice').flatMap(
      ({ id, text }) => this.#pairs.compare(text, state.heard.get(id) ?? '') ?? [],
    );
    return this.#report(
      state,
      diffs.map((diff) => ({ what: "a background task's end differs", diff })),
    );
  }

  #serve(state: State, { answer, stop, failure }: Turn): Reply {
    state.next += 1;
    state.isCompacting = false;
    this.listener.played(state.index as number, state.next);
    if (failure) return { failure };
    const renewed = answer.map((block) =>
      block.type === 'text'
        ? { ...block, text: this.#pairs.renew(block.text) }
        : { ...block, input: redactAll(block.input, (text) => this.#pairs.renew(text)) },
    );
    return { answer: renewed.length > 0 ? renewed : [{ type: 'text', text: '(no words)' }], stop };
  }

  /** A background task ends at another point of a replay than it did, so each turn waits for just the notices that it had. */
  #answer(state: State, asked: Asked): Reply {
    const turn = this.#turn(state, state.next);
    const isWake = isNews(asked.told) && !state.isCompacting && asked.answers > 0;
    if (isWake && state.compared <= state.next && !(turn && isNews(turn.told))) return say('Noted.');
    if (turn === null) return this.#afterEnd(state, asked);
    // Nothing is known of what an interrupted session was told last.
    const isKnown = turn.told.length > 0 || !turn.failure;
    if (isKnown && !state.isCompacting && this.#compare(state, turn.told, asked) && this.isStrict)
      return this.#stop(state, 'changed');
    const hasHeard = ({ told }: Turn): boolean => ofKind(told, 'notice').every(({ id }) => state.heard.has(id));
    const isResumed = ofKind(asked.told, 'prompt').length > 0;
    if (!hasHeard(turn) && state.conversation.agent === 'session' && !isResumed)
      return say('Waiting for a background task.');
    if (hasHeard(turn) && this.#compareNotices(state, turn) && this.isStrict) return this.#stop(state, 'changed');
    if (turn.summary !== undefined && !state.isCompacting) return TOO_LONG;
    if (turn.failure && this.isStrict && this.#turn(state, state.next + 1) === null)
      return this.#stop(state, 'incomplete');
    const reply = this.#serve(state, turn);
    const following = turn.failure || callsTool(turn.answer) ? null : this.#turn(state, state.next);
    if (!following || following.told.length === 0 || !isNews(following.told) || !hasHeard(following)) return reply;
    state.compared = state.next + 1;
    return this.#answer(state, asked);
  }

  #afterEnd(state: State, asked: Asked): Reply {
    const last = this.#turn(state, state.next - 1);
    // The provider failed to the end, however often it is asked now.
    if (last?.failure) return { failure: last.failure };
    if (last && !callsTool(last.answer)) this.#compare(state, [], asked);
    else if (last) this.#report(state, mismatchesIn(this.#pairs, [], ofKind(asked.told, 'prompt'), last));
    return this.#stop(state, 'incomplete');
  }

  /** A recorded relay is given only for the very result that it passed on, so it hides nothing. */
  #relay(state: State, relay: Relay, asked: Asked): Reply {
    const { index } = state;
    const turn = this.#turn(state, state.next);
    if (index !== undefined && isStillRunning(asked.told)) {
      this.#taken.delete(index);
      this.listener.played(index, 0);
    } else if (index !== undefined && turn) {
      if (!this.#compare(state, turn.told, asked))
        return this.#serve(state, { ...turn, answer: withOwnCall(relay, turn.answer) });
      this.listener.replaced(index);
    }
    state.index = undefined;
    this.#calls += 1;
    return { answer: relayed(relay, ...progressOf(relay, asked.calls()), `toolu_relay_${this.#calls}`) };
  }
}
