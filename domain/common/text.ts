// How messages quote a long list or a long text.

/** The first of a long list, and how many more there are. */
export const firstOf = (items: string[], most = 10): string =>
  `${items.slice(0, most).join(', ')}${items.length > most ? ` and ${items.length - most} more` : ''}`;

/** A text with `omitted` characters missing between its head and its tail. */
export type Clipped = [head: string, omitted: number, tail: string];

/** Keeps the two ends of a long text. What has been clipped can be clipped further. */
export function clip(text: string | Clipped, limit: number): string | Clipped {
  const [head, omitted, tail] = typeof text === 'string' ? [text, 0, ''] : text;
  if (head.length + tail.length <= limit) return text;
  const start = head.slice(0, limit / 2).replace(/[\ud800-\udbff]$/, '');
  const end = (tail || head).slice(-limit / 2).replace(/^[\udc00-\udfff]/, '');
  // A slice keeps the whole of its source in memory; a clone does not.
  return structuredClone([start, head.length + omitted + tail.length - start.length - end.length, end]);
}

export function shorten(text: string, limit: number): string {
  const clipped = clip(text, limit);
  return typeof clipped === 'string' ? clipped : `${clipped[0]} [… ${clipped[1]} characters left out …] ${clipped[2]}`;
}

/** The exception of a Python traceback, which follows its last frame. Null for any other text. */
export function exceptionIn(output: string): string | null {
  const lines = output.trimEnd().split('\n');
  const frame = lines.findLastIndex((line) =>
    /^( +File ".*", line \d|Traceback \(most recent call last\):)/.test(line),
  );
  const start = lines.findIndex((line, index) => index > frame && /^\S/.test(line));
  return frame < 0 || start < 0 ? null : lines.slice(start).join('\n');
}

/** A pattern that matches just this text. */
export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
