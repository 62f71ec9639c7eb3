// The deep check that launches a real worker: a survey of the sample, on the scripted model.
import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ADOPTION_TASK, launcherOf, ROOT_MODULE, taskWorktree } from '../../adapters/concorde/project.js';
import { runsOfTask } from '../../adapters/concorde/run-store.js';
import { scriptedConfiguration, scriptedEnvironment } from '../../adapters/concorde/scripted-workers.js';
import { workersOf } from '../../adapters/concorde/worker-records.js';
import { backendsNamed, workersFile } from '../../adapters/concorde/workers.js';
import type { JsonObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { deepestOf } from '../../domain/concorde/error-chain.js';
import { tokenCount } from '../../domain/concorde/workers.js';
import { readRecord, writeRecord } from '../../system/files/json.js';
import { packageFile } from '../../system/files/package.js';
import { tryCommand } from '../../system/processes/command.js';
import { assertThat } from './check.js';

/** The scripted model need not know Concorde's prompts. With these, the worker ran and only its answer was of no use. */
const POOR_ANSWERS = ['worker_blocked', 'worker_failed', 'worker_result_invalid', 'worker_limit_reached'];

async function withScriptedModel<T>(folder: string, use: (url: string) => Promise<T>): Promise<T> {
  const file = join(folder, 'model.json');
  // It also ends by itself when its folder goes.
  const model = spawn(process.execPath, [packageFile('dist/model.cjs'), file], { env: {}, stdio: 'ignore' });
  try {
    for (;;) {
      const address = readRecord<{ url: string }>(file);
      if (address) return await use(address.url);
      assertThat(model.exitCode === null && model.signalCode === null, 'The scripted model did not start.');
      await sleep(20);
    }
  } finally {
    model.kill();
  }
}

export async function tryWorker(
  { project, scratch, workers }: { project: string; scratch: string; workers: JsonObject },
  caller: Environment,
): Promise<string> {
  mkdirSync(scratch, { recursive: true });
  const folder = mkdtempSync(join(scratch, 'worker-'));
  const cwd = taskWorktree(project, ADOPTION_TASK);
  const backend = backendsNamed(workers).includes('pi') ? 'pi' : 'claude';
  const configured = readFileSync(workersFile(cwd));
  writeRecord(workersFile(cwd), scriptedConfiguration(backend));
  const earlier = runsOfTask(project, ADOPTION_TASK).map(({ id }) => id);
  const ran = await withScriptedModel(folder, (url) =>
    tryCommand([launcherOf(cwd), 'run', 'survey', '--modules', ROOT_MODULE], {
      cwd,
      env: scriptedEnvironment(folder, url, caller),
      timeoutSeconds: 300,
    }),
  ).finally(() => writeFileSync(workersFile(cwd), configured));

  const [worker] = runsOfTask(project, ADOPTION_TASK)
    .filter(({ id }) => !earlier.includes(id))
    .flatMap(workersOf);
  const said = (ran.stdout + ran.stderr).trim().slice(0, 1000);
  assertThat(worker, `\`concorde run survey\` recorded no worker, and exited ${ran.status} with: ${said}`);
  const { status, error, tokens, transcript, rounds } = worker;
  assertThat(
    error ? POOR_ANSWERS.includes(error.code) : status === 'ok',
    `The ${backend} worker ended ${status}${error ? ` with ${error.code}: ${deepestOf(error).detail.slice(0, 1000)}` : '.'}`,
  );
  assertThat(tokenCount(tokens) > 0 && transcript, `${worker.folder} lacks the worker's usage or its transcript.`);
  return `${backend} ran ${rounds} round(s) on the scripted model, and its usage and transcript are recorded`;
}
