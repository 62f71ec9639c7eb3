// Does one chore, as a job: `chore.cjs <home> <execution> <chore>`. It prints the answer, which may be an error.

import { setTimeout as sleep } from 'node:timers/promises';
import { CHORE_WORK } from '../activities/chores.js';
import type { Answer } from '../domain/common/answer.js';
import { isDiskFull, isTransient, toErrorBody } from '../domain/common/errors.js';
import type { Environment } from '../domain/common/secrets.js';
import type { Chore } from '../domain/protocol/protocol.js';
import { Execution } from '../engine/executions/execution.js';
import { packageGone } from '../system/files/package.js';

const RETRY_MS = 1000;

/** A passing fault is no answer. A chore is safe to repeat, and its keeper ends one that takes too long. */
async function main(home: string, id: string, chore: Chore): Promise<Answer> {
  for (; ; await sleep(RETRY_MS)) {
    try {
      // Our own environment is the caller's with the job's marker, by which all that we start is found.
      return await CHORE_WORK[chore](Execution.open(home, id), process.env as Environment);
    } catch (error) {
      // Without an answer the chore counts as lost, and the next installation does it again.
      if (packageGone()) process.exit(1);
      if (!isTransient(error) || isDiskFull(error)) return { error: toErrorBody(error) };
      console.error(error);
    }
  }
}

const [home = '', id = '', chore] = process.argv.slice(2);
void main(home, id, chore as Chore).then((answer) =>
  process.stdout.write(JSON.stringify(answer), () => process.exit(0)),
);
