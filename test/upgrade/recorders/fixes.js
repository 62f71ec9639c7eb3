import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { campaignArgs, shellClaude } from '../../support/campaigns.js';
import { until } from '../../support/processes.js';

export async function fixes({ stage, saveHistory, saveRecords, finish, throughGate }) {
  const { project } = await stage.prepare();
  await throughGate('run-reinstall', 'install', ['run', project, '--via', 'driver', '--reinstall']);

  const claude = shellClaude(stage, '[ $TRIAL = 1 ] && sleep 600');
  const first = stage.start(campaignArgs(stage, { repeats: 2 }), claude.env);
  const id = await first.id();
  await until('the first trial', () => claude.calls().length === 1);
  await stage.ok(['cancel', `${id}/1`]);
  await first.done;
  await saveHistory('trial-cancelled', `${id}/trial-1.1`);
  await saveHistory('lane-of-cancelled-trial', `${id}/lane-1`);
  const { json } = await finish('campaign-extended', stage.start(['resume', id, '--repeats', '3'], claude.env));
  rmSync(join(stage.env.CONCORDE_E2E_ROOT, id), { recursive: true });
  const args = ['why', json.directory];
  saveRecords('campaign-folder', [json.directory], { args, printed: await stage.ok(args) });
}
