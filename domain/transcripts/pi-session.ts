// The lines of pi's session file as a conversation. Any field of any line may be missing or strange.

import { amountOf, type Spent } from '../claude/spending.js';
import { isObject, type JsonObject, textOrNull } from '../common/json.js';
import { blocksIn, type Content, type ModelCall, note, word } from './transcript.js';

export const isPiLine = ({ type }: JsonObject): boolean => type === 'session' || type === 'message';

/** Of one call of the model. A price of $0 is an unknown cost. */
export function piSpent({ usage }: JsonObject): Spent {
  if (!isObject(usage)) return { cost_usd: null, tokens: null };
  const count = (name: string): number => amountOf(usage[name]) ?? 0;
  return {
    cost_usd: (isObject(usage.cost) && amountOf(usage.cost.total)) || null,
    tokens: {
      input: count('input'),
      output: count('output'),
      cache_read: count('cacheRead'),
      cache_write: count('cacheWrite'),
    },
  };
}

const textIn = (message: JsonObject): string =>
  blocksIn(message)
    .map(({ type, text }) => (type === 'text' ? word(text) : `[${word(type)}]`))
    .join('\n');

function modelCallOf(id: unknown, message: JsonObject): ModelCall {
  const { cost_usd, tokens } = piSpent(message);
  return {
    id: textOrNull(id),
    model: textOrNull(message.model),
    tokens: tokens && {
      input: tokens.input,
      output: tokens.output,
      cacheRead: tokens.cache_read,
      cacheWrite: tokens.cache_write,
    },
    costUsd: cost_usd ?? undefined,
  };
}

function endingOf({ stopReason, errorMessage }: JsonObject): Content[] {
  if (stopReason === 'length') return note("The answer was cut off at the model's limit.", true);
  if (stopReason !== 'error' && stopReason !== 'aborted') return [];
  return note(word(errorMessage) || `The request ended as "${stopReason}".`, true);
}

function fromModel(id: unknown, message: JsonObject): Content[] {
  const modelCall = modelCallOf(id, message);
  const blocks = blocksIn(message).flatMap((block): Content[] => {
    if (block.type === 'toolCall') {
      const input = isObject(block.arguments) ? block.arguments : {};
      return [{ kind: 'call', id: word(block.id), tool: word(block.name) || 'unknown', input, modelCall }];
    }
    const kind = block.type === 'thinking' ? 'thinking' : 'text';
    const text = word(block[kind]);
    return text.trim() === '' ? [] : [{ kind, text, modelCall }];
  });
  return [...blocks, ...endingOf(message)];
}

function systemPrompt(message: JsonObject): Content[] {
  const sections = isObject(message.sections) ? Object.values(message.sections).map(word) : [];
  const text = [textIn(message), ...sections].filter(Boolean).join('\n\n');
  return text === '' ? [] : note(text);
}

export function piContentsOf({ type, id, message, summary }: JsonObject): Content[] {
  if (type === 'compaction') return note(`The conversation was compacted.\n${word(summary)}`.trim());
  if (type !== 'message' || !isObject(message)) return [];
  switch (message.role) {
    case 'system':
      return systemPrompt(message);
    case 'user':
      return [{ kind: 'prompt', text: textIn(message) }];
    case 'assistant':
      return fromModel(id, message);
    case 'toolResult':
      return [
        { kind: 'output', id: word(message.toolCallId), text: textIn(message), isError: message.isError === true },
      ];
    default:
      return [];
  }
}
