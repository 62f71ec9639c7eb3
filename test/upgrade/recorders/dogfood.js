import { prepareArgs } from '../../support/dogfood.js';

export async function dogfood({ stage, throughGate, saveRecords }) {
  const { directory } = (await throughGate('dogfood-prepare', 'install', prepareArgs('scaffold-crash'))).json;
  await throughGate('dogfood-run', 'survey', ['dogfood', 'run', directory]);
  await throughGate('dogfood-evaluate', 'issues-report', ['dogfood', 'evaluate', directory]);
  saveRecords('dogfood-seal', [`${stage.home}/seals`], {});
}
