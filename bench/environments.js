// What a session's copy of an environment costs.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { packagedCase } from '../test/support/environments.js';
import { baseRow, limitRow, median, ratioRow } from './measure.js';

/** A file with several names counts once. */
const megabytes = (folders) =>
  Number(/(\d+)\ttotal/.exec(execFileSync('du', ['-sck', ...folders], { encoding: 'utf8' }))[1]) / 1024;

export async function environmentCopies(stage) {
  // With NumPy, SciPy, pandas and Matplotlib, it is among the largest.
  const toy = packagedCase(stage, { repo: 'mwaskom/seaborn', version: '0.12' });
  const [copies, times] = [[], []];
  for (let trial = 0; trial < 10; trial += 1) {
    const { project, execution } = await stage.ok(
      toy.caseArgs('Look.', `copy-${trial}`, '--without-concorde'),
      toy.env,
    );
    const at = (name) => statSync(stage.executionFile(execution, `jobs/environment-1/${name}`)).mtimeMs;
    times.push((at('exit.json') - at('job.json')) / 1000);
    copies.push(join(project, '.venv'));
  }
  const one = megabytes(copies.slice(0, 1));
  return [
    limitRow("a session's copy of seaborn's environment, once that is built", median(times), 3),
    baseRow('the same for the first session', times[0]),
    baseRow('the disk that one copy takes', one, 'MB'),
    ratioRow('ten copies', megabytes(copies), one, 2, 'MB'),
  ];
}
