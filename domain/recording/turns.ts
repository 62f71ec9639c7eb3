// From the lines of an agent's own session file, Claude Code's or pi's, to its turns.
import { isObject, type JsonObject, parseObject, textOrNull } from '../common/json.js';
import { type Block, callsTool } from '../model/answer.js';
import { isPiLine } from '../transcripts/pi-session.js';
import { type Failure, ofKind, type Told, type Turn } from './conversation.js';
import { blocksOf, callId, toldInMessage, toldInReminder, toldInResult, toldInTools } from './told.js';

/** A process that was lost is replayed as an outage: the session is resumed with the same message after both. */
const LOST: Failure = { status: 500, type: 'api_error', message: 'The recorded session was interrupted here.' };

const STOPS: Record<string, string> = { max_tokens: 'max_tokens', length: 'max_tokens', refusal: 'refusal' };

/** Thinking is left out: it does nothing, and its signature is good only for the account that paid for it. */
const answerIn = (content: unknown): Block[] =>
  blocksOf(content).flatMap((block): Block | [] => {
    const input = block.input ?? block.arguments;
    if (block.type === 'text') return { type: 'text', text: String(block.text) };
    const isCall = block.type === 'tool_use' || block.type === 'toolCall';
    return isCall
      ? { type: 'tool_use', id: callId(block.id), name: String(block.name), input: isObject(input) ? input : {} }
      : [];
  });

/** Claude Code adds it to an error, with the provider's address. */
const API_ADVICE = /\.? This is a server-side issue.*/;

/** As the provider sent it, so far as the agent's message shows that. One that has no status never reached it. */
function failureIn(said: string, status: unknown, otherwise = 500): Failure {
  const { error } = parseObject(/\{.*\}/s.exec(said)?.[0] ?? '') ?? {};
  const { type, message } = isObject(error) ? error : ({} as JsonObject);
  const given = Number(status ?? /^(?:API Error: )?(\d{3})\b/.exec(said)?.[1]);
  return {
    status: given >= 400 && given < 600 ? given : otherwise,
    type: textOrNull(type) ?? 'api_error',
    message: textOrNull(message) ?? said.replace(/^(API Error: )?(\d{3} )?/, '').replace(API_ADVICE, ''),
  };
}

export interface TurnOptions {
  /** A worker's tools are Concorde's choice, and a session's are Claude Code's. */
  withTools: boolean;
  /** Whether a prompt is the one by which we resume a session that was interrupted. */
  isContinuation(prompt: string): boolean;
}

/** It holds one turn at a time, however long the conversation is. */
export class TurnReader {
  #told: Told[] = [];
  #summary: string | undefined;
  /** Claude Code writes an answer block by block, and the first tool's result may come between two of them. */
  #open: { id: unknown; turn: Turn } | null = null;
  #done: Turn[] = [];
  #hasTools = false;
  #wasIdle = false;

  constructor(private readonly options: TurnOptions) {}

  /** The turns that this line has completed. */
  add(line: JsonObject): Turn[] {
    if (isPiLine(line)) this.#addPi(line);
    else this.#addClaude(line);
    return this.#done.splice(0);
  }

  finish(): Turn[] {
    if (this.#open) this.#complete(this.#open.turn);
    return this.#done.splice(0);
  }

  /** Mere words in answer to nothing but Claude Code's own are left out, since a replay is not asked for them. */
  #complete(turn: Turn): void {
    const isIdle = (one: Turn): boolean => !one.failure && !one.stop && !one.summary && !callsTool(one.answer);
    if (turn.told.length > 0 || !this.#wasIdle || !isIdle(turn)) this.#done.push(turn);
    this.#wasIdle = isIdle(turn);
  }

  #addTools(tools: unknown): void {
    if (!this.options.withTools || this.#hasTools || !Array.isArray(tools)) return;
    this.#hasTools = true;
    this.#told.push(...toldInTools(tools));
  }

  #addPi({ type, message }: JsonObject): void {
    if (type !== 'message' || !isObject(message)) return;
    const { role, content, stopReason, errorMessage } = message;
    if (role === 'system') this.#addTools(message.toolsAdded);
    if (role === 'user') this.#told.push(...toldInMessage(message));
    if (role === 'toolResult') this.#told.push(...toldInResult(message.toolCallId, content, message.isError));
    if (role !== 'assistant' || stopReason === 'aborted') return;
    if (stopReason === 'error') this.#begin(null, { answer: [], failure: failureIn(String(errorMessage), null) });
    else this.#begin(null, { answer: answerIn(content), stop: STOPS[String(stopReason)] });
  }

  #addClaude(line: JsonObject): void {
    const { type, message, attachment, shape } = line;
    if (isObject(shape)) this.#addTools(shape.tools);
    if (isObject(attachment)) {
      const texts = [...blocksOf(line.rendered).map(({ content }) => content), !line.rendered && attachment.prompt];
      this.#told.push(...texts.flatMap((text) => (typeof text === 'string' ? toldInReminder(text) : [])));
    }
    if (!isObject(message)) return;
    const said = (): string => String(blocksOf(message.content)[0]?.text ?? '');
    if (line.isCompactSummary) this.#summary = said();
    else if (type === 'user') this.#told.push(...toldInMessage(message));
    if (type !== 'assistant') return;
    if (message.model !== '<synthetic>') this.#addBlocks(message);
    // Claude Code also says in this way that an answer was refused or too long, and that answer is on record itself.
    else if (line.isApiErrorMessage && this.#told.length > 0) {
      const failure = failureIn(said(), line.apiErrorStatus, line.error === 'invalid_request' ? 400 : 500);
      this.#begin(null, { answer: [], failure });
    }
  }

  #addBlocks({ id, content, stop_reason }: JsonObject): void {
    const [answer, stop] = [answerIn(content), STOPS[String(stop_reason)]];
    if (this.#open === null || this.#open.id !== id) this.#begin(id, { answer, stop });
    else this.#open.turn = { ...this.#open.turn, answer: [...this.#open.turn.answer, ...answer], stop };
  }

  #begin(id: unknown, reply: Omit<Turn, 'told'>): void {
    const last = this.#open?.turn;
    let told = this.#told.splice(0);
    const continuation = ofKind(told, 'prompt').findLast(({ text }) => this.options.isContinuation(text));
    // The agent got past that failure by itself.
    if (last?.failure && ofKind(told, 'prompt').length === 0) told = [...last.told, ...told];
    else if (last) this.#complete(last);
    if (continuation && last && !last.failure) this.#done.push({ told: [], answer: [], failure: LOST });
    if (continuation && last) told = [continuation];
    this.#open = { id, turn: { told, summary: this.#summary, ...reply } };
    this.#summary = undefined;
  }
}
