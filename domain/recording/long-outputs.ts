// Claude Code shows a model only so many characters of a long output. How far those reach depends on the paths in it.

/** In the middle of an error, or at the end of the preview of an output that was saved to a file. */
const CUT = /.*\n+\.\.\. \[\d+ (?:characters|lines) truncated\] \.\.\.(?:\n+.*|$)|.*\n\.\.\.\n<\/persisted-output>/;

/** Two texts, less the lines that either lacks because it was cut. */
export function shownInBoth(recorded: string, now: string): [string, string] {
  const texts = [recorded, now];
  if (!texts.some((text) => /truncated\] \.\.\.|<\/persisted-output>/.test(text))) return [recorded, now];
  const sides = texts.map((text) => {
    const [head = '', tail = head] = text.split(new RegExp(`^(?:${CUT.source})`, 'm'));
    return { head: head.trimEnd().split('\n'), tail: tail.trimStart().split('\n') };
  });
  const [heads, tails] = (['head', 'tail'] as const).map((end) => Math.min(...sides.map((side) => side[end].length)));
  return sides.map(({ head, tail }) => [...head.slice(0, heads), '…', ...tail.slice(-(tails ?? 1))].join('\n')) as [
    string,
    string,
  ];
}
