/** Runs a short change under proper-lockfile's lock, the folder `<path>.lock`, which lies beside a link and not beside its target. */
export async function withLockFolder<T>(path: string, staleMs: number, change: () => T): Promise<T> {
  // Loaded on first use: it patches Node's fs, which the commands that only read have no time for.
  const { lock } = await import('proper-lockfile');
  const retries = { retries: 600, factor: 1.2, minTimeout: 5, maxTimeout: 100, randomize: true };
  const release = await lock(path, { realpath: false, stale: staleMs, retries });
  try {
    return change();
  } finally {
    await release();
  }
}
