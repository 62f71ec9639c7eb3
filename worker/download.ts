// The SDK's download of the Temporal CLI, with limits and progress.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { excerpt } from '../domain/common/errors.js';
import type { Environment } from '../domain/common/secrets.js';
import { INSTALL_SECONDS } from '../system/files/cache.js';
import { packageFile } from '../system/files/package.js';
import { namesIn } from '../system/files/paths.js';
import { tryCommand } from '../system/processes/command.js';

export interface DownloadTimes {
  timeoutSeconds?: number;
  /** How long nothing may arrive. */
  stallSeconds?: number;
  progressSeconds?: number;
}

/** The SDK unpacks into another file as the archive arrives, and gives it this name when it is whole. */
export const downloadedProgram = (folder: string, version: string): string => join(folder, `temporal-${version}`);

export const bytesIn = (folder: string): number =>
  namesIn(folder).reduce((sum, name) => sum + (statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0), 0);

/** Downloads the program into an empty folder, and returns its path. */
export async function downloadTemporal(
  folder: string,
  version: string,
  env: Environment,
  say: (line: string) => void,
  { timeoutSeconds = INSTALL_SECONDS, stallSeconds = 120, progressSeconds = 5 }: DownloadTimes = {},
): Promise<string> {
  const progress = setInterval(
    () => say(`Downloading the Temporal CLI: ${(bytesIn(folder) / 1e6).toFixed(1)} MB unpacked`),
    progressSeconds * 1000,
  );
  try {
    const argv = [process.execPath, packageFile('dist/download.cjs'), folder, version, String(stallSeconds)] as const;
    const { status, stderr, stoppedAfterSeconds } = await tryCommand(argv, { cwd: folder, env, timeoutSeconds });
    if (status === 0) return downloadedProgram(folder, version);
    if (stoppedAfterSeconds) throw new Error(`the download was not done after ${stoppedAfterSeconds} seconds`);
    throw new Error(`the download failed: ${excerpt(stderr.trim()) || `exit status ${status}`}`);
  } finally {
    clearInterval(progress);
  }
}
