// Has the SDK download the Temporal CLI: `download.cjs <folder> <version> <seconds of silence to bear>`.
// It is a process of its own, since the SDK's download cannot be stopped and what it starts inherits stdout.
import { existsSync } from 'node:fs';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { Runtime } from '@temporalio/worker';
import { messageOf } from '../domain/common/errors.js';
import { bytesIn, downloadedProgram } from './download.js';

const [folder = '', version = '', stallSeconds = ''] = process.argv.slice(2);

function fail(why: string): never {
  console.error(why);
  process.exit(1);
}

function failWhenStalled(): void {
  let [bytes, quietSeconds] = [0, 0];
  setInterval(() => {
    const now = bytesIn(folder);
    [bytes, quietSeconds] = [now, now === bytes ? quietSeconds + 1 : 0];
    if (quietSeconds >= Number(stallSeconds)) fail(`nothing arrived for ${stallSeconds} seconds`);
  }, 1000);
}

/** The SDK downloads the program only to start it. With `--help` it serves nothing, so that start always fails. */
async function download(): Promise<void> {
  const executable = { type: 'cached-download', downloadDir: folder, version } as const;
  try {
    await TestWorkflowEnvironment.createLocal({ server: { executable, extraArgs: ['--help'], startupTimeout: 1 } });
  } catch (error) {
    if (!existsSync(downloadedProgram(folder, version))) fail(messageOf(error));
  }
  process.exit(0);
}

// By default the SDK takes over SIGINT and SIGTERM, and would go on downloading.
Runtime.install({ shutdownSignals: [] });
failWhenStalled();
void download();
