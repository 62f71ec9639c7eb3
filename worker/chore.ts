// Does one chore, as a job: `chore.cjs <home> <execution> <chore>`. It prints the answer, which may be an error.
import { CHORE_WORK } from '../activities/chores.js';
import type { Answer } from '../domain/common/answer.js';
import { toErrorBody } from '../domain/common/errors.js';
import type { Environment } from '../domain/common/secrets.js';
import type { Chore } from '../domain/protocol/protocol.js';
import { Execution } from '../engine/executions/execution.js';

async function main(home: string, id: string, chore: Chore): Promise<Answer> {
  try {
    // Our own environment is the caller's with the job's marker, by which all that we start is found.
    return await CHORE_WORK[chore](Execution.open(home, id), process.env as Environment);
  } catch (error) {
    return { error: toErrorBody(error) };
  }
}

const [home = '', id = '', chore] = process.argv.slice(2);
void main(home, id, chore as Chore).then((answer) =>
  process.stdout.write(JSON.stringify(answer), () => process.exit(0)),
);
