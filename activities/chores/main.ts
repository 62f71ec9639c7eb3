// Does one chore, as a job: `chore.cjs <home> <execution> <chore>`. It prints the answer, which may be an error.
import { toErrorBody } from '../../domain/errors.js';
import type { Answer } from '../../domain/execution.js';
import type { Chore } from '../../domain/protocol.js';
import type { Environment } from '../../domain/secrets.js';
import { buildForTrial } from '../campaign/builds.js';
import { stockCampaign } from '../campaign/stock.js';
import { recordCase } from '../case/record.js';
import { checkAssumptions } from '../doctor/deep.js';
import { takeBaselines } from '../evaluation/baselines.js';
import { evaluate } from '../evaluation/evaluate.js';
import { Execution } from '../executions/execution.js';
import { grade } from '../grade/grade.js';

/** Each is safe to repeat. */
const WORK: Record<Chore, (execution: Execution, caller: Environment) => Promise<Answer>> = {
  baselines: takeBaselines,
  evaluation: evaluate,
  grade,
  stock: stockCampaign,
  build: buildForTrial,
  // Their statistics take a while to load.
  summary: async (execution) => (await import('../campaign/summary.js')).sumUp(execution),
  rejudge: async (...args) => (await import('../campaign/rejudge.js')).rejudge(...args),
  assumptions: checkAssumptions,
  'case-record': recordCase,
};

async function main(home: string, id: string, chore: Chore): Promise<Answer> {
  try {
    // Our own environment is the caller's with the job's marker, by which all that we start is found.
    return await WORK[chore](Execution.open(home, id), process.env as Environment);
  } catch (error) {
    return { error: toErrorBody(error) };
  }
}

const [home = '', id = '', chore] = process.argv.slice(2);
void main(home, id, chore as Chore).then((answer) =>
  process.stdout.write(JSON.stringify(answer), () => process.exit(0)),
);
