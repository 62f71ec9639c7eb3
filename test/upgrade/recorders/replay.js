import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { campaignArgs } from '../../support/campaigns.js';
import { commandPrompt, write } from '../../support/stage.js';

export async function replay({ stage, saveRecords, saveRecording, throughGate }) {
  const project = stage.repository();
  write(`${project}/note.txt`, 'A note.\n');
  const held = `[ ! -e "$STAND_IN_GATES/held" ] || { ${stage.gate('held').command}; }`;
  stage.gate('held').open();
  await stage.ok(['session', 'start', project, '--prompt', commandPrompt(['cat note.txt', held])]);
  const [file] = (await stage.ok(['replay', 'save', project, stage.fresh('recordings'), '--name', 'session'])).files;
  saveRecording(file);
  await throughGate('replay', 'held', ['replay', file]);

  const tests = [{ type: 'replay', recording: dirname(file) }];
  const { campaign, directory } = await stage.ok(campaignArgs(stage, { tests, arms: [{}] }));
  for (const folder of [join(stage.env.CONCORDE_E2E_ROOT, campaign), join(directory, 'concorde')])
    rmSync(folder, { recursive: true, force: true });
  const args = ['why', `${campaign}/1`];
  saveRecords('campaign-folder', [directory], { args, printed: await stage.ok(args) });
}
