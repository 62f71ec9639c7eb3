import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { E2eError, transient } from '../../domain/common/errors.js';

function findRoot(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, 'package.json')) && folder !== '/') folder = dirname(folder);
  return folder;
}

const ROOT = findRoot();

/** A file of this package, found alike from the sources and from the build. */
export const packageFile = (...segments: string[]): string => join(ROOT, ...segments);

const NEEDED = [
  process.execPath,
  ...['keeper.cjs', 'chore.cjs', 'build.json'].map((name) => packageFile('dist', name)),
];

/** The error for a process whose package, or whose Node, was moved or removed under it. Null while they are there. */
export function packageGone(): E2eError | null {
  const missing = NEEDED.find((file) => !existsSync(file));
  if (missing === undefined) return null;
  const detail = `${missing} is gone: concorde-e2e or Node was moved or is being installed. Any command of the new installation takes the work over.`;
  return transient(new E2eError('runtime_failed', detail, { missing }));
}
