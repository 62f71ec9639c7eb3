import { prepareForOwners, tinyLive } from '../../support/owners.js';
import { killNow } from '../../support/processes.js';

/** A case whose first take becomes void. */
export async function owners({ stage, saveHistory, saveRecords, finish }) {
  const { project } = await prepareForOwners(stage);
  const playing = stage.start(['owners', project, '--grace', '4'], tinyLive(stage));
  const id = await playing.id();
  await stage.untilStep(id, /owned-by-claude: Watch for late/);
  await saveHistory('owners-in-flight', id, { waiting: true });
  await saveHistory('owners-phase-in-flight', `${id}/owned-by-claude.1`, { waiting: true });
  await killNow(stage.job(id, 'claude-2.1').keeper);
  const { json } = await finish('owners', playing);
  await saveHistory('owners-phase-unowned', `${id}/unowned.1`);
  await saveHistory('owners-phase-void', `${id}/owned-by-claude.1`);
  await saveHistory('owners-phase-owned', `${id}/owned-by-claude.2`);
  saveRecords('owners-folder', [json.directory], { args: ['owners', '--judge', json.directory], printed: json });
}
