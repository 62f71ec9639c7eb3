// A campaign between two revisions of the stand-in, of which the later one has a fault.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../adapters/git/git.js';
import type { Summary } from '../domain/campaign/summary.js';
import { E2eError } from '../domain/common/errors.js';
import type { JsonObject } from '../domain/common/json.js';
import type { Environment } from '../domain/common/secrets.js';
import type { DemoOfCampaign } from '../domain/results/rehearsal.js';
import { faultyFiles } from '../features/dogfood/fault.js';
import { loadScenario } from '../features/dogfood/scenarios.js';
import { writeRecord } from '../system/files/json.js';
import { packageFile } from '../system/files/package.js';
import { type Layout, SAMPLE } from './layout.js';

const BRANCH = 'change';

async function commitFault({ checkout }: Layout, env: Environment): Promise<void> {
  const { fault } = await loadScenario(packageFile('scenarios'), 'scaffold-crash');
  await git(['checkout', '-q', '-B', BRANCH, 'main'], checkout, env);
  for (const [path, bytes] of await faultyFiles(fault.edits, 'main', checkout, env))
    writeFileSync(join(checkout, path), bytes);
  await git(['commit', '-qam', 'Simplify the scaffold'], checkout, env);
  await git(['checkout', '-q', 'main'], checkout, env);
}

export async function playCampaign(
  layout: Layout,
  env: Environment,
  play: (args: string[]) => Promise<JsonObject>,
): Promise<DemoOfCampaign> {
  await commitFault(layout, env);
  const file = join(layout.directory, 'campaign.json');
  writeRecord(file, {
    name: 'Does the change break adoption?',
    tests: [{ name: 'adopt the cart', type: 'workflow', ...SAMPLE }],
    arms: [{ concorde: 'main' }, { concorde: BRANCH }],
    // The fewest with which a difference can show.
    repeats: 4,
    concurrency: 2,
    budget: { dollars: 5, seconds: 1800 },
  });
  const { campaign, comparisons } = (await play(['campaign', 'run', file, '--cancel-on-exit'])) as unknown as Summary;
  const [comparison] = comparisons;
  if (comparison?.verdict !== 'worse')
    throw new E2eError('rehearsal_failed', `The rehearsed campaign missed the fault: ${comparison?.detail}`);
  const { html } = await play(['report', campaign, '--out', join(layout.directory, 'report.html')]);
  return { campaign, verdict: comparison.verdict, detail: comparison.detail, report: String(html) };
}
