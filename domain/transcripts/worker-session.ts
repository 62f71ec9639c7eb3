// A worker's transcript, which is its agent's own session file: pi's or Claude Code's. The lines show which.

import { amountOf, type Spent, sumKnown, type Tokens, totalsOf, UNKNOWN } from '../claude/spending.js';
import { isObject, type JsonObject, textOrNull } from '../common/json.js';
import { isPiLine, piContentsOf, piSpent } from './pi-session.js';
import { type Conversation, type Entry, entriesOf, note, unwrap, word } from './transcript.js';

function added(a: Tokens | null, b: Tokens | null): Tokens | null {
  if (a === null || b === null) return a ?? b;
  const both = (kind: keyof Tokens): number => a[kind] + b[kind];
  return {
    input: both('input'),
    output: both('output'),
    cache_read: both('cache_read'),
    cache_write: both('cache_write'),
  };
}

/** Its messages are those of the stream of events, but written once the model has counted its output. */
function claudeEntriesOf(line: JsonObject, at: number | null): Entry[] {
  if (line.type === 'system' && line.subtype === 'api_error') {
    const { message, status } = isObject(line.error) ? line.error : ({} as JsonObject);
    const text = `A request is tried again after: ${word(message) || word(status) || 'an error'}`;
    return note(text, true).map((content) => ({ ...content, at, parent: null }));
  }
  const usage = isObject(line.message) && line.message.usage;
  const output = (isObject(usage) ? amountOf(usage.output_tokens) : null) ?? undefined;
  const entries = entriesOf(line, at);
  for (const entry of entries)
    if ('modelCall' in entry && entry.modelCall.tokens) entry.modelCall.tokens.output = output;
  return entries;
}

export class WorkerSession {
  #agent: Conversation['agent'] = null;
  #id: string | null = null;
  #version: string | null = null;
  #total: Spent = UNKNOWN;
  /** The total covers every call of the model so far. */
  #isCounted = false;

  add(line: JsonObject): Entry[] {
    const { at } = unwrap(line);
    if (isPiLine(line)) this.#agent ??= 'pi';
    else if (typeof line.sessionId === 'string') this.#agent ??= 'claude-code';
    if (this.#agent !== 'pi') {
      this.#takeClaude(line);
      return claudeEntriesOf(line, at);
    }
    this.#takePi(line);
    return piContentsOf(line).map((content) => ({ ...content, at, parent: null }));
  }

  get conversation(): Conversation {
    const spending = { total: this.#total, complete: this.#isCounted && this.#total.cost_usd !== null };
    return { agent: this.#agent, sessionId: this.#id, version: this.#version, spending };
  }

  /** Each answer has its own usage. */
  #takePi({ type, id, message }: JsonObject): void {
    if (type === 'session') this.#id = textOrNull(id);
    if (!isObject(message)) return;
    const { cost_usd, tokens } = piSpent(message);
    this.#total = { cost_usd: sumKnown([this.#total.cost_usd, cost_usd]), tokens: added(this.#total.tokens, tokens) };
    this.#isCounted = true;
  }

  /** Each process saves the session's running totals as it ends. */
  #takeClaude({ type, sessionId, version, totalCostUSD, modelUsage }: JsonObject): void {
    this.#id = textOrNull(sessionId) ?? this.#id;
    this.#version = textOrNull(version) ?? this.#version;
    if (type === 'assistant') this.#isCounted = false;
    if (type !== 'cost-state') return;
    this.#total = totalsOf({ total_cost_usd: totalCostUSD, modelUsage });
    this.#isCounted = true;
  }
}
