import { parseObject, textOrNull } from '../common/json.js';

/** The objects of the list that begins at `from`, as far as the text goes. */
function* itemsOf(text: string, from: number): Generator<string> {
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of text.slice(from).matchAll(/"(?:[^"\\\n]|\\.)*"|[[\]{}]/g)) {
    if ((token === '{' || token === '[') && depth++ === 0) start = index;
    if (token !== '}' && token !== ']') continue;
    if (depth === 0) return;
    if (--depth === 0) yield text.slice(from + start, from + index + 1);
  }
}

/**
 * The status that the output of `concorde task show` gives a run; undefined if its `runs` do not list it.
 * The output may have text around it, and may be cut short.
 */
export function listedStatus(output: string, run: string): string | null | undefined {
  for (const { 0: opening, index } of output.matchAll(/"runs"\s*:\s*\[/g)) {
    for (const item of itemsOf(output, index + opening.length)) {
      const listed = parseObject(item);
      if (listed?.run_id === run) return textOrNull(listed.status);
    }
  }
  return undefined;
}
