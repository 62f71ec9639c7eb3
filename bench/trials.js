// What a campaign adds to short sessions of the real Claude Code, beside two other ways to run them.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { campaignArgs } from '../test/support/campaigns.js';
import { write } from '../test/support/stage.js';
import { baseRow, medians, ratioRow, seconds } from './measure.js';

const [SESSIONS, AT_ONCE, PROMPT] = [32, 8, 'Hello.'];

function underXargs(stage) {
  const args = ['-P', String(AT_ONCE), '-n', '1', 'claude', '--output-format', 'stream-json', '--verbose', '-p'];
  const options = { cwd: stage.repository(), env: stage.env, input: `${PROMPT}\n`.repeat(SESSIONS), stdio: 'pipe' };
  return () => execFileSync('xargs', args, options);
}

/** Claude Code's own runner of test cases, with an empty plugin and a grader that needs no model. */
function asPluginEval(stage) {
  const plugin = stage.fresh('plugin');
  write(join(plugin, '.claude-plugin/plugin.json'), { name: 'empty' });
  write(join(plugin, 'evals/hello/prompt.md'), `---\nmax_turns: 1\n---\n\n${PROMPT}\n`);
  write(join(plugin, 'evals/hello/graders/answers.md'), "---\ntype: regex\npattern: '\\w'\n---\n");
  const counts = ['--runs', String(SESSIONS), '--concurrency', String(AT_ONCE), '--ablation', 'none'];
  const args = ['plugin', 'eval', plugin, '--trust-plugin', '--no-publish', ...counts];
  // It exits 1 unless every run passes.
  return () => execFileSync('claude', args, { cwd: plugin, env: stage.env, stdio: 'pipe' });
}

function asCampaign(stage) {
  const tests = [{ type: 'session', prompt: PROMPT, judge: ['test', '-d', '.git'] }];
  const args = campaignArgs(stage, { tests, repeats: SESSIONS, concurrency: AT_ONCE });
  return async () => {
    const { json, stdout } = await stage.start(args).done;
    if (json.totals?.passed !== SESSIONS) throw new Error(stdout);
  };
}

export async function shortTrials(stage) {
  await stage.ok(['runtime', 'start']);
  const [xargs, pluginEval, campaign] = [underXargs, asPluginEval, asCampaign].map((way) => way(stage));
  const taken = await medians(5, {
    xargs: () => seconds(xargs),
    pluginEval: () => seconds(pluginEval),
    campaign: () => seconds(campaign),
  });
  return [
    baseRow(`${SESSIONS} sessions of one turn under \`xargs -P ${AT_ONCE}\``, taken.xargs),
    ratioRow('the same under `claude plugin eval`', taken.pluginEval, taken.xargs),
    ratioRow('the same as a campaign, with a judge', taken.campaign, taken.xargs, 2),
  ];
}
