// The store has the one commit of each test's project, in a bare repository.
import { isAbsolute } from 'node:path';
import { objectFormatFor } from '../../adapters/git/new-repository.js';
import type { Source } from '../../domain/kinds/fields.js';
import { once, type Run } from './once.js';
import type { Campaign } from './store.js';

interface Origin {
  url: string;
  wanted: string;
}

/** Git fetches by a whole hash, but not by a short one or by HEAD~1. */
const originOf = async ({ repository, rev }: Source, run: Run): Promise<Origin> =>
  isAbsolute(repository)
    ? { url: repository, wanted: await run(repository, 'git', 'rev-parse', '--verify', `${rev}^{commit}`) }
    : { url: `https://github.com/${repository}.git`, wanted: rev };

/** `clone` is a repository that has fetched the commit already, as its `main`. */
export const storeProject = (campaign: Campaign, source: Source, run: Run, clone?: string): Promise<void> =>
  once(campaign.repositoryOf(source), async (draft) => {
    const { url, wanted } = await originOf(clone === undefined ? source : { repository: clone, rev: 'main' }, run);
    await run(draft, 'git', 'init', '-q', '--bare', '-b', 'main', objectFormatFor(wanted));
    await run(draft, 'git', 'fetch', '-q', '--depth', '1', url, wanted);
    await run(draft, 'git', 'update-ref', 'refs/heads/main', 'FETCH_HEAD^{commit}');
    // It is every trial's origin, so no session may push to it.
    await run(draft, 'git', 'config', 'receive.hideRefs', 'refs');
    return draft;
  });
