// An entry of a transcript, in words.
import type { JsonObject } from '../common/json.js';
import type { Entry } from './transcript.js';

/** A tool's input with its main argument first, and strings as they are rather than as JSON. */
function inputText(input: JsonObject): string {
  const main = ['command', 'file_path', 'pattern', 'path', 'skill'].find((name) => typeof input[name] === 'string');
  const others = Object.entries(input)
    .filter(([name]) => name !== main)
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
  return [...(main ? [input[main]] : []), ...others].join('\n');
}

export const textOf = (entry: Entry): string => (entry.kind === 'call' ? inputText(entry.input) : entry.text);

export const isError = (entry: Entry): boolean => 'isError' in entry && entry.isError;

const SPEAKERS = { prompt: 'prompt', text: 'says', thinking: 'thinks', output: 'output', note: 'note', end: 'note' };

/** A tool's name, or a word for the kind of entry. */
export function speakerOf(entry: Entry): string {
  if (entry.kind === 'call') return entry.tool;
  return isError(entry) ? 'error' : SPEAKERS[entry.kind];
}
