import { rmSync } from 'node:fs';
import { campaignArgs, shellClaude } from '../../support/campaigns.js';
import {
  cancelAsHostAccepts,
  cancelAsLanesStart,
  cancelAsPartFails,
  cancelDuringTurn,
} from '../../support/cancel-races.js';
import { write } from '../../support/stage.js';
import { Team } from '../../support/team.js';
import { fastPi } from '../../support/workers.js';

export async function campaign({ stage, saveHistory, saveRecords, finish }) {
  const gate = stage.gate('held');
  const claude = shellClaude(stage, `${gate.command}; [ $TRIAL = 2 ] || touch solved`);
  const running = stage.start(campaignArgs(stage, { repeats: 2, budget: { dollars: 5, seconds: 600 } }), claude.env);
  const id = await running.id();
  await gate.reached();
  const histories = { 'campaign-lane': `${id}/lane-1`, trial: `${id}/trial-1.1` };
  for (const [name, workflow] of Object.entries({ ...histories, campaign: id }))
    await saveHistory(`${name}-in-flight`, workflow, { waiting: true });
  gate.open();
  const { json } = await finish('campaign', running);
  for (const [name, workflow] of Object.entries(histories)) await saveHistory(name, workflow);
  const args = ['report', json.directory, '--out', stage.path('scratch/report.html')];
  saveRecords('campaign-folder', [json.directory], { args, printed: await stage.ok(args) });
  const { id: rejudging } = await finish('campaign-rejudge', stage.start(['campaign', 'rejudge', id]));
  await saveHistory('campaign-rejudge-in-flight', rejudging, { cut: 6 });
}

/** A campaign that stops early, whose last lane waits for those before it, and a bisection. */
export async function lanes({ stage, saveHistory, saveRecords, finish }) {
  const arms = ['strong', 'weak'].map((model) => ({ name: model, concorde: false, model }));
  const { env } = shellClaude(stage, 'sleep 2; case "$*" in *strong*) touch solved ;; esac');
  const args = campaignArgs(stage, { arms, repeats: 30, concurrency: 11, stop_early: true });
  const running = stage.start(args, env);
  const [id, { json }] = [await running.id(), await running.done];
  await saveHistory('eleven-lanes', id);
  await saveHistory('later-lane', `${id}/lane-11`);
  const compare = ['compare', json.directory];
  saveRecords('stopped-early-folder', [json.directory], { args: compare, printed: await stage.ok(compare) });

  const checkout = stage.env.CONCORDE_CHECKOUT;
  write(`${checkout}/src/concorde/harmful.py`, '');
  const judge = ['test', '!', '-e', '.concorde/framework/src/concorde/harmful.py'];
  const tests = [{ type: 'session', prompt: 'Hello.', repository: 'demo/cart', rev: 'v1.0.0', judge }];
  const search = ['bisect', campaignArgs(stage, { tests, arms: [{}] })[2], '--good', 'HEAD', '--bad', 'working-tree'];
  const { json: found } = await finish('bisect', stage.start(search, shellClaude(stage).env));
  rmSync(`${checkout}/src/concorde/harmful.py`);
  const trials = ['campaign', 'trials', found.directory];
  saveRecords('bisection-folder', [found.directory], { args: trials, printed: await stage.ok(trials) });
}

/** Cancels at the moments that have a `patched()` branch. */
export async function cancels({ stage, saveHistory }) {
  const { address } = (await stage.ok(['runtime', 'start'])).server;
  await cancelAsLanesStart(address, 'starting', 15);
  await saveHistory('as-lanes-start', 'starting');
  await cancelDuringTurn(address, 'last-turn', 25);
  await saveHistory('before-a-new-history', 'last-turn/lane-1');
  await cancelAsPartFails(address, 'failing');
  await saveHistory('as-a-part-fails', 'failing');
  await cancelAsHostAccepts(address, 'host/trial');
  await saveHistory('as-a-host-accepts', 'host/trial');
}

/** A trial with workers: a scenario that is evaluated at its limit. */
export async function workers({ stage, saveHistory, saveRecords, finish }) {
  const tests = [{ type: 'dogfood', scenario: 'scaffold-crash' }];
  const file = { tests, arms: [{}], limits: { max_total_cost: 1 }, budget: { dollars: 100, tokens: 1e6 } };
  const { id, json } = await finish('campaign', stage.start(campaignArgs(stage, file), fastPi(stage, { cost: 5 })));
  await saveHistory('evaluated-trial', `${id}/trial-1.1`);
  await saveHistory('evaluated-trial-in-flight', `${id}/trial-1.1`, { cut: 20 });
  const args = ['report', json.directory, '--out', stage.path('scratch/report.html')];
  saveRecords('campaign-folder', [json.directory], { args, printed: await stage.ok(args) });
}

/** A lane whose trial waits for a host and then runs on one, and that host. */
export async function hosts({ stage, saveHistory }) {
  const [team, gate] = [await new Team().up(stage), stage.gate('on-host')];
  const { client } = team.service;
  const running = stage.start(campaignArgs(stage, { budget: { seconds: 600 } }), team.env);
  const id = await running.id();
  await stage.untilStep(id, /waiting for a host/);
  const host = await team.host('host', [], shellClaude(stage, `${gate.command}; touch solved`).env);
  await gate.reached();
  const [{ id: lease }] = (await stage.ok(['status'], team.env)).hosts;
  await saveHistory('lane-on-a-host-in-flight', `${id}/lane-1`, { client, waiting: true });
  gate.open();
  await running.done;
  host.child.kill('SIGTERM');
  await host.done;
  for (const [name, workflow, keep] of [
    ['lane-on-a-host', `${id}/lane-1`],
    ['lane-that-waits-in-flight', `${id}/lane-1`, 11],
    ['trial-on-a-host', `${lease}/${id}.1.1`],
    ['host', lease],
    ['host-in-flight', lease, 5],
  ])
    await saveHistory(name, workflow, { client, keep });
  await stage.ok(['runtime', 'stop']);
  await team.down();
}
