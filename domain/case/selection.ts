// Which instances of a dataset are meant.
import { escapeRegExp, firstOf } from '../common/text.js';

/** An instance must fit both `ids` and `repos`. The sample is drawn from those that do. */
export interface Selection {
  /** Ids or patterns, in which `*` is any text and `?` any one character. */
  ids?: string[];
  /** As owner/name, or patterns. */
  repos?: string[];
  sample?: number;
  seed?: number;
}

export interface Candidate {
  id: string;
  repository: string;
}

export const isPattern = (text: string): boolean => /[*?]/.test(text);

function matcher(pattern: string): (text: string) => boolean {
  if (!isPattern(pattern)) return (text) => text === pattern;
  const source = pattern.replace(/\*+|./gs, (part) =>
    part[0] === '*' ? '.*' : part === '?' ? '.' : escapeRegExp(part),
  );
  const expression = new RegExp(`^${source}$`, 's');
  return (text) => expression.test(text);
}

/** A pattern that fits nothing is a slip, which would shrink the set unseen. */
function fitting(values: string[], patterns: string[] | undefined, what: string): Set<string> {
  const known = [...new Set(values)];
  if (patterns === undefined) return new Set(known);
  const found = patterns.map((pattern) => known.filter(matcher(pattern)));
  const missing = patterns.filter((_, index) => found[index]?.length === 0);
  if (missing.length === 0) return new Set(found.flat());
  const quoted = (texts: string[]): string[] => texts.map((text) => JSON.stringify(text));
  throw new Error(`it has no ${what} ${firstOf(quoted(missing))}, only ${firstOf(quoted(known), 5)}`);
}

/**
 * The chosen ids, sorted. A sample is the ids with the lowest hashes, so it does not depend on their order, and a larger
 * one with the same seed contains a smaller.
 */
export function selectIds(candidates: Candidate[], selection: Selection, hash: (text: string) => string): string[] {
  const { sample, seed = 0 } = selection;
  const ids = fitting(
    candidates.map(({ id }) => id),
    selection.ids,
    'instance',
  );
  const repos = fitting(
    candidates.map(({ repository }) => repository),
    selection.repos,
    'repository',
  );
  const pool = new Set(candidates.flatMap(({ id, repository }) => (ids.has(id) && repos.has(repository) ? [id] : [])));
  if (pool.size === 0) throw new Error('none of its instances fits both the ids and the repositories');
  if (sample === undefined) return [...pool].sort();
  if (sample > pool.size) throw new Error(`a sample of ${sample} is more than the ${pool.size} to choose from`);
  return [...pool]
    .map((id) => ({ id, rank: hash(`${seed}:${id}`) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .slice(0, sample)
    .map(({ id }) => id)
    .sort();
}
