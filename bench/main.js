// Prints the table of docs/performance.md. `npm run bench -- <name>…` runs only the named benchmarks.
import { cpus } from 'node:os';
import findTemporal from '../test/support/global-setup.js';
import { Stage } from '../test/support/stage.js';
import * as campaign from './campaign.js';
import * as cases from './cases.js';
import * as core from './core.js';
import * as dogfood from './dogfood.js';
import * as environments from './environments.js';
import * as logs from './logs.js';
import * as night from './night.js';
import * as owners from './owners.js';
import * as replay from './replay.js';
import * as report from './report.js';
import * as trials from './trials.js';

const benchmarks = {
  ...core,
  ...owners,
  ...dogfood,
  ...cases,
  ...environments,
  ...logs,
  ...trials,
  ...campaign,
  ...night,
  ...report,
  ...replay,
};
const names =
  process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks).filter((name) => name !== 'hourLong');
const unknown = names.filter((name) => !(name in benchmarks));
if (unknown.length > 0) throw new Error(`No benchmark ${unknown}. There are: ${Object.keys(benchmarks).join(', ')}.`);

findTemporal();
const stage = await new Stage().up({ name: 'stage' });
try {
  console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}\n`);
  console.log('| What | Median | Target |\n| --- | --- | --- |');
  for (const name of names) console.log((await benchmarks[name](stage)).join('\n'));
} finally {
  await stage.down();
}
