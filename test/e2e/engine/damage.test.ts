/** @slow */
// Each file of an open campaign, the runtime and the store is damaged in turn.
import { existsSync, readdirSync, rmSync, statSync, truncateSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from '@jest/globals';
import fc from 'fast-check';
import { campaignArgs, shellClaude } from '../../support/campaigns.js';
import { chaosEach } from '../../support/chaos.js';
import { processesOf, until } from '../../support/processes.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();
const ANSWER_MS = 30_000;

const DAMAGES = {
  emptied: (file) => truncateSync(file, 0),
  truncated: (file) => truncateSync(file, statSync(file).size >> 1),
  removed: (file) => rmSync(file),
};

/** Its first trial has passed, and the session of its second is at work. */
async function heldCampaign() {
  const gate = stage.gate('second');
  const claude = shellClaude(stage, `if [ $TRIAL = 2 ]; then ${gate.command}; fi; touch solved`);
  const { id } = await stage.ok([...campaignArgs(stage, { repeats: 2, concurrency: 1 }), '--detach'], claude.env);
  await gate.reached();
  const waiter = stage.executionFile(id, 'waiters', encodeURIComponent(`${id}/trial-2.1`));
  const round = stage.executionFile(id, 'parts/trial-2.1/parts/test/jobs/round-1');
  const files = [waiter, join(round, 'child.json'), join(round, 'stdout.times')];
  await until('its workflow to wait, and its keeper to write', () => files.every((file) => existsSync(file)));
  return id;
}

/** From the home, with ID for the campaign's id. */
const filesOf = (id) =>
  readdirSync(stage.home, { recursive: true })
    .filter((path) => path.includes(id) || path.startsWith('runtime/'))
    .filter(
      (path) => statSync(join(stage.home, path), { throwIfNoEntry: false })?.isFile() && !/\.(tmp|claim)$/.test(path),
    )
    .map((path) => path.replaceAll(id, 'ID'))
    .sort();

async function answerOf(...args) {
  const command = stage.start(args);
  const guard = setTimeout(() => command.child.kill('SIGKILL'), ANSWER_MS);
  const { json } = await command.done.finally(() => clearTimeout(guard));
  return json ?? { error: { detail: 'no answer' } };
}

/** What went wrong. */
async function play(path, damage) {
  const id = await heldCampaign();
  const file = join(stage.home, path.replaceAll('ID', id));
  await until(path, () => existsSync(file));
  DAMAGES[damage](file);
  const [status, cancel] = [await answerOf('status'), await answerOf('cancel', id)];
  const left = { processes: processesOf(id), environments: readdirSync(join(stage.home, 'open')) };
  const report = await answerOf('report', id, '--out', stage.fresh());
  // Without its outline no campaign can be summed up, and a verdict is lost with its own file.
  const isNamed = basename(file) === 'campaign.json' && report.error?.detail.includes(file);
  const passed = basename(file) === '1.1.json' ? 0 : 1;
  return [
    status.error && `status: ${status.error.detail}`,
    cancel.error && `cancel: ${cancel.error.detail}`,
    left.processes.length + left.environments.length > 0 && `left: ${JSON.stringify(left)}`,
    !isNamed && (report.totals?.passed !== passed || report.totals.failed > 0) && `report: ${JSON.stringify(report)}`,
  ].flatMap((fault) => (fault ? `${path} ${damage}: ${fault}` : []));
}

chaosEach([
  { what: 'every file', count: Number.POSITIVE_INFINITY },
  { what: 'a sample of the files', count: 4 },
])(
  'with $what emptied, truncated or removed, status, cancel and report answer, nothing is left and no verdict changes',
  async ({ count }) => {
    const first = await heldCampaign();
    const files = filesOf(first).filter((path) => path.includes(process.env.DAMAGE ?? ''));
    await stage.ok(['cancel', first]);
    const all = files.flatMap((path) => Object.keys(DAMAGES).map((damage) => [path, damage]));
    const size = Math.min(count, all.length);
    const [cells] = fc.sample(fc.shuffledSubarray(all, { minLength: size, maxLength: size }), { seed: 7, numRuns: 1 });
    const faults = [];
    for (const cell of cells) {
      faults.push(...(await play(...cell).catch((error) => [`${cell.join(' ')}: ${error.message}`])));
      // The next one begins with a sound runtime.
      if (cell[0].startsWith('runtime/')) await stage.ok(['runtime', 'stop']);
    }
    process.stderr.write(`${cells.length} of ${all.length} damages to ${files.length} files\n`);
    expect([files.length > 0, faults]).toEqual([true, []]);
  },
  3_600_000,
);
