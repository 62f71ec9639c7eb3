// The old paths of a Git patch, which `git apply --numstat` does not list.

const ESCAPES: Record<string, number> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };

/** Undoes Git's quoting of a path: C's escapes, and bytes in octal. */
function unquoted(path: string): string {
  if (!/^".*"$/.test(path)) return path;
  const bytes = Array.from(path.slice(1, -1).matchAll(/\\([0-7]{3})|\\(.)|[^\\]+/g), ([plain, octal, escaped]) => {
    if (octal) return [Number.parseInt(octal, 8)];
    return escaped ? [ESCAPES[escaped] ?? escaped.charCodeAt(0)] : [...new TextEncoder().encode(plain)];
  });
  return new TextDecoder().decode(new Uint8Array(bytes.flat()));
}

/** Only a file's header is read: in a hunk, a removed line that began with `--` looks the same. */
export function oldPathsOf(patch: string): string[] {
  const paths: string[] = [];
  let inHeader = false;
  for (const line of patch.split('\n')) {
    inHeader = line.startsWith('diff --git ') || (inHeader && !line.startsWith('@@'));
    const [, kind, named] = (inHeader && /^(--- |rename from |copy from )([^\t\r]*)/.exec(line)) || [];
    if (!named || named === '/dev/null') continue;
    paths.push(kind === '--- ' ? unquoted(named).replace(/^a\//, '') : unquoted(named));
  }
  return paths;
}
