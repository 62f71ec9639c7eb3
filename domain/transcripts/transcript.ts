// A conversation that a person can read, and Claude Code's events as one. Nothing is cut here, so it can be redacted whole.
import { blocksOf, toolOutputsOf } from '../claude/events.js';
import { amountOf, type Spending } from '../claude/spending.js';
import { isObject, type JsonObject, textOrNull } from '../common/json.js';

/** One call of the model. Its blocks arrive as separate events with the same id. */
export interface ModelCall {
  id: string | null;
  model: string | null;
  /** In a stream of events, its output is not counted yet when the blocks are printed. */
  tokens: { input: number; cacheRead: number; cacheWrite: number; output?: number } | null;
  costUsd?: number;
}

export type Content =
  | { kind: 'prompt'; text: string }
  | { kind: 'text' | 'thinking'; text: string; modelCall: ModelCall }
  | { kind: 'call'; id: string; tool: string; input: JsonObject; modelCall: ModelCall }
  | { kind: 'output'; id: string; text: string; isError: boolean }
  | { kind: 'note' | 'end'; text: string; isError: boolean };

export type Entry = Content & {
  /** Milliseconds since the epoch. */
  at: number | null;
  /** For a subagent's entry, the id of the call that started that agent. */
  parent: string | null;
};

/** What is known of a conversation once all of it has been read. */
export interface Conversation {
  /** Null if the logs do not show it. */
  agent: 'claude-code' | 'pi' | null;
  sessionId: string | null;
  version: string | null;
  spending: Pick<Spending, 'total' | 'complete'>;
}

export const promptEntry = (text: string): Entry => ({ kind: 'prompt', text, at: null, parent: null });

export const problemEntry = (text: string): Entry => ({ kind: 'note', text, isError: true, at: null, parent: null });

const LAST_INSTANT = Date.UTC(9999, 0);

/** The event of a log's line, with its time. A live session's lines wrap theirs as `{"at", "event"}`. */
export function unwrap(line: JsonObject): { event: JsonObject; at: number | null } {
  const [event, stamp] = isObject(line.event) && line.type === undefined ? [line.event, line.at] : [line, null];
  const at = typeof stamp === 'number' ? stamp * 1000 : Date.parse(word(event.timestamp ?? event.written_at));
  return { event, at: at >= 0 && at < LAST_INSTANT ? Math.round(at) : null };
}

export const entriesOf = (event: JsonObject, at: number | null): Entry[] =>
  contentsOf(event).map((content) => ({ ...content, at, parent: textOrNull(event.parent_tool_use_id) }));

export const word = (value: unknown): string => (typeof value === 'number' ? String(value) : (textOrNull(value) ?? ''));

export const note = (text: string, isError = false): Content[] => [{ kind: 'note', text, isError }];

function contentsOf(event: JsonObject): Content[] {
  if (event.type === 'assistant' && isObject(event.message)) return fromModel(event.message);
  if (event.type === 'user' && isObject(event.message)) return toModel(event, event.message);
  if (event.type === 'system') return fromSystem(event);
  return event.type === 'result' ? [endOfTurn(event)] : [];
}

export function blocksIn({ content }: JsonObject): JsonObject[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return Array.isArray(content) ? content.filter(isObject) : [];
}

function modelCallOf({ id, model, usage }: JsonObject): ModelCall {
  const { input_tokens, cache_read_input_tokens, cache_creation_input_tokens } = isObject(usage)
    ? usage
    : ({} as JsonObject);
  const input = amountOf(input_tokens);
  const [cacheRead, cacheWrite] = [amountOf(cache_read_input_tokens) ?? 0, amountOf(cache_creation_input_tokens) ?? 0];
  return {
    id: textOrNull(id),
    model: textOrNull(model),
    tokens: input === null ? null : { input, cacheRead, cacheWrite },
  };
}

function fromModel(message: JsonObject): Content[] {
  const modelCall = modelCallOf(message);
  return blocksIn(message).flatMap(({ type, id, name, input, text, thinking }): Content[] => {
    if (type === 'tool_use') {
      const given = isObject(input) ? input : input === undefined ? {} : { input };
      return [{ kind: 'call', id: word(id), tool: word(name) || 'unknown', input: given, modelCall }];
    }
    const said = word(type === 'thinking' ? thinking : text);
    if (said.trim() === '') return [];
    // Claude Code words an API failure as an answer of this model.
    if (modelCall.model === '<synthetic>') return note(said, true);
    return [{ kind: type === 'thinking' ? 'thinking' : 'text', text: said, modelCall }];
  });
}

function toModel(event: JsonObject, message: JsonObject): Content[] {
  const outputs = toolOutputsOf(event);
  const answers = blocksOf(event, 'user', 'tool_result').map(
    ({ tool_use_id, is_error }, index): Content => ({
      kind: 'output',
      id: word(tool_use_id),
      text: outputs[index] ?? '',
      isError: is_error === true,
    }),
  );
  const texts = blocksIn(message).filter(({ type }) => type === 'text');
  return [...answers, ...texts.map(({ text }): Content => ({ kind: 'prompt', text: word(text) }))];
}

function fromSystem(event: JsonObject): Content[] {
  switch (event.subtype) {
    case 'init':
      return note(`A turn begins${word(event.model) && `, with ${word(event.model)}`}.`);
    case 'task_started':
      return event.is_backgrounded === false ? [] : note(`In the background: ${word(event.description)}`);
    case 'task_notification':
      return note(`Task ${word(event.status) || 'ended'}: ${word(event.summary)}`, event.status !== 'completed');
    case 'permission_denied':
      return note(`Permission denied for ${word(event.tool_name)}: ${word(event.message)}`, true);
    case 'api_retry':
      return note(`A request is tried again after: ${word(event.error)} ${word(event.error_status)}`.trim(), true);
    case 'model_fallback':
      return note('Claude Code fell back to another model.', true);
    case 'compact_boundary':
      return note('The conversation was compacted.');
    default:
      return [];
  }
}

function endOfTurn({ subtype, is_error, result, errors, terminal_reason }: JsonObject): Content {
  if (is_error !== true && !word(subtype).startsWith('error'))
    return { kind: 'end', text: 'The turn ends.', isError: false };
  const said = word(result) || (Array.isArray(errors) ? errors.map(word).join('\n') : '');
  const text = `The turn fails (${word(terminal_reason) || word(subtype) || 'no reason given'}). ${said}`;
  return { kind: 'end', text: text.trim(), isError: true };
}
