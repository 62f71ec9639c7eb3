// Saves what this build stores, for every later build to open: `node test/upgrade/save.js <name> [<part>…]`, after a build.
// Add a set of the parts concerned whenever a workflow or a record changes. Never change one that is on main.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, Stage } from '../support/stage.js';
import { campaign, cancels, lanes, workers } from './parts/campaign.js';
import { cases } from './parts/cases.js';
import { core } from './parts/core.js';
import { dogfood } from './parts/dogfood.js';
import { outcomes } from './parts/outcomes.js';
import { owners } from './parts/owners.js';
import { saverFor } from './saver.js';

const PARTS = { core, owners, dogfood, cases, outcomes, campaign, lanes, cancels, workers };

const [name = '', ...parts] = process.argv.slice(2);
const target = join(ROOT, 'test/upgrade/saved', name);
if (existsSync(target)) throw new Error(`Name a new set: ${target} exists.`);
if (parts.some((part) => !(part in PARTS))) throw new Error(`The parts are: ${Object.keys(PARTS).join(', ')}.`);

const stage = await new Stage().up({ name: 'stage' });
try {
  for (const part of parts.length > 0 ? parts : Object.keys(PARTS)) await PARTS[part](saverFor(stage, target));
} finally {
  await stage.down();
}
