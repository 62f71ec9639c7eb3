// Which of two builds is the newer. A runtime is replaced only by a newer one, as an older cannot replay its histories.
import { readRecord } from '../system/files/json.js';
import { packageFile, packageGone } from '../system/files/package.js';

/** dist/build.json. */
export interface Build {
  /** A hash of the whole build. */
  id: string;
  /** All that the first builds compare. It is the highest there is, so that none of them takes over. */
  at: number;
  /** Those builds have none. `committedAt` is null for one made from a plain copy of the files. */
  rank?: { version: string; committedAt: number | null; builtAt: number };
}

export function thisBuild(): Build {
  const build = readRecord<Build>(packageFile('dist/build.json'));
  if (build === null) throw packageGone();
  return build;
}

/** By version, then by the time of the commit, and for one commit with different edits by the time of the build. */
export function isNewer({ rank: one }: Build, { rank: other }: Build): boolean {
  if (one === undefined || other === undefined) return one !== undefined;
  const byVersion = one.version.localeCompare(other.version, 'en', { numeric: true });
  const byCommit = one.committedAt && other.committedAt && one.committedAt - other.committedAt;
  return (byVersion || byCommit || one.builtAt - other.builtAt) > 0;
}
