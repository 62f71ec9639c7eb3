import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { E2eError } from '../domain/common/errors.js';
import type { ProcessId } from '../domain/protocol/job.js';
import { readRecord, writeRecord } from '../system/files/json.js';
import { packageFile } from '../system/files/package.js';
import { readExcerpt } from '../system/files/paths.js';
import { detach } from '../system/processes/detach.js';
import { identify, isAlive } from '../system/processes/proc.js';
import { stopProcesses } from '../system/processes/stop.js';
import type { Layout } from './layout.js';

const modelProcess = (layout: Layout): ProcessId | null => readRecord(layout.modelProcess);

/** The address of the rehearsal's model, which is started unless it runs. */
export async function startScriptedModel(layout: Layout): Promise<string> {
  if (!isAlive(modelProcess(layout))) {
    rmSync(layout.modelAddress, { force: true });
    const { pid } = detach([process.execPath, packageFile('dist/model.cjs'), layout.modelAddress], {}, layout.modelLog);
    writeRecord(layout.modelProcess, pid === undefined ? null : identify(pid));
  }
  while (isAlive(modelProcess(layout))) {
    const address = readRecord<{ url: string }>(layout.modelAddress);
    if (address) return address.url;
    await sleep(10);
  }
  throw new E2eError('rehearsal_failed', `The scripted model did not start. See ${layout.modelLog}.`, {
    stderr: readExcerpt(layout.modelLog),
  });
}

export const stopScriptedModel = (layout: Layout): Promise<void> =>
  stopProcesses(() => [modelProcess(layout) ?? []].flat());
