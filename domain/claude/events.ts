// What the events of `claude -p --output-format stream-json` say. Any field of any event may be missing or strange.
import { isObject, type JsonObject, textOrNull } from '../common/json.js';
import type { Action } from './action.js';

export function blocksOf(event: JsonObject, role: 'assistant' | 'user', type: string): JsonObject[] {
  const content = event.type === role && isObject(event.message) ? event.message.content : null;
  return Array.isArray(content) ? content.filter(isObject).filter((block) => block.type === type) : [];
}

export function targetOf(input: unknown): string {
  const { command, file_path, path, skill } = isObject(input) ? input : ({} as JsonObject);
  const target = command || file_path || path || skill || '';
  return typeof target === 'string' ? target : JSON.stringify(target);
}

export const actionsOf = (event: JsonObject): Action[] =>
  blocksOf(event, 'assistant', 'tool_use').map((block) => ({
    tool: textOrNull(block.name),
    target: targetOf(block.input),
  }));

const stringsIn = (value: unknown): string[] =>
  typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [String(value)];

/** All that each tool was given, as one text. */
export const toolInputsOf = (event: JsonObject): string[] =>
  blocksOf(event, 'assistant', 'tool_use').map(({ input }) => stringsIn(input).join('\n'));

export const textsOf = (event: JsonObject): string[] =>
  blocksOf(event, 'assistant', 'text')
    .map((block) => textOrNull(block.text) ?? '')
    .filter((text) => text.trim() !== '');

/** What tools answered, whether as a string or as a list of blocks. */
export const toolOutputsOf = (event: JsonObject): string[] =>
  blocksOf(event, 'user', 'tool_result').map(({ content }) =>
    Array.isArray(content)
      ? content.map((part) => (isObject(part) ? (textOrNull(part.text) ?? '') : '')).join('\n')
      : (textOrNull(content) ?? ''),
  );
