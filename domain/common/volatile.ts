// The values that differ between any two runs, and so show no difference between them.

const PATTERNS: [pattern: RegExp, mask: string][] = [
  [/[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, '<id>'],
  [/\b[a-z]+-\d{8}[T-]\d{6}[\w-]*|\b(?:toolu|msg|req|wf)_[\w-]+/g, '<id>'],
  [/\btest-\d+[.-]\d+/g, 'test-<trial>'],
  [/\b\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d:?\d\d(?:\.\d+)?Z?/g, '<time>'],
  [/\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b|\b0x[0-9a-f]{6,}/g, '<hash>'],
  // Claude Code's ids of background tasks, and the names of temporary folders.
  [/(task[ _-]?id\W{1,4}|with ID: |\/tasks\/(?=\w+\.output)|\/tmp\/(?:tmp|concorde-))[\w.-]+/gi, '$1<id>'],
  [/\b\d+(?:\.\d+)? ?(?:ms|s|seconds?)\b/g, '<duration>'],
  [/((?:pid|duration|tokens|cost|seconds|elapsed)\w{0,20}\W{1,4})[\d.]+/gi, '$1<number>'],
];

/** The text with its ids, times, hashes and durations masked. */
export const withoutVolatile = (text: string): string =>
  PATTERNS.reduce((rest, [pattern, mask]) => rest.replace(pattern, mask), text);
