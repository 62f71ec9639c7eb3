// Saves what this build stores, for every later build to open. After a build:
// `node test/upgrade/save.js <name> [<recorder>…]`
// Add a set from the recorders concerned whenever a workflow or a record changes. Never change one that is on main.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, Stage } from '../support/stage.js';
import { campaign, cancels, hosts, lanes, workers } from './recorders/campaign.js';
import { cases, checks, dataset } from './recorders/cases.js';
import { core } from './recorders/core.js';
import { dogfood } from './recorders/dogfood.js';
import { fixes } from './recorders/fixes.js';
import { outcomes } from './recorders/outcomes.js';
import { owners } from './recorders/owners.js';
import { predictions } from './recorders/predictions.js';
import { replay } from './recorders/replay.js';
import { saverFor } from './saver.js';

const RECORDERS = {
  core,
  owners,
  dogfood,
  cases,
  checks,
  dataset,
  outcomes,
  campaign,
  lanes,
  hosts,
  cancels,
  workers,
  fixes,
  replay,
  predictions,
};

const [name = '', ...recorders] = process.argv.slice(2);
const target = join(ROOT, 'test/upgrade/saved', name);
if (existsSync(target)) throw new Error(`Name a new set: ${target} exists.`);
if (recorders.some((recorder) => !(recorder in RECORDERS)))
  throw new Error(`The recorders are: ${Object.keys(RECORDERS).join(', ')}.`);

const stage = await new Stage().up({ name: 'stage' });
try {
  for (const recorder of recorders.length > 0 ? recorders : Object.keys(RECORDERS))
    await RECORDERS[recorder](saverFor(stage, target));
} finally {
  await stage.down();
}
