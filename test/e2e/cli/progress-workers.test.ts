import { expect } from '@jest/globals';
import { slowTest } from '../../support/chaos.js';
import { until } from '../../support/processes.js';
import { useStage } from '../../support/use-stage.js';
import { fastPi } from '../../support/workers.js';

const stage = useStage();

slowTest('progress and `watch --follow` tell of a worker while it works, and of its cost and its error', async () => {
  const { project } = await stage.prepare();
  const gate = stage.gate('held');
  const fault = { operation: 'code_to_spec', gate: 'held', cost: 0.5, status: 'failed' };
  const run = stage.start(['run', project, '--via', 'driver'], fastPi(stage, fault));
  await gate.reached();
  const watch = stage.start(['watch', project, '--follow']);
  const atWork = /code_to_spec .*module\.\S+: round 1 · \S+$/m;
  await until('the worker to show', () => [run, watch].every(({ output }) => atWork.test(output.stderr))).finally(
    gate.open,
  );
  const [ran, watched] = await Promise.all([run.done, watch.done]);
  const { workers, workers_cost_usd } = watched.json;
  const failed = workers.find(({ status }) => status === 'failed');
  expect(failed).toMatchObject({ operation: 'code_to_spec', rounds: 1, cost_usd: 0.5 });
  for (const { stderr } of [ran, watched]) {
    expect(stderr).toMatch(
      /code_to_spec .*module\.\S+: failed, 1 round · \S+ · 1,100 tokens · \$0\.500\n.* [a-z_]+: \w/,
    );
    expect(stderr.match(/survey.*: ok, 1 round/g)).toHaveLength(1);
  }
  expect(ran.stderr).toMatch(new RegExp(`Ended: \\w+ · \\$${workers_cost_usd.toFixed(3)}\n`));
  expect(ran.stderr).toMatch(/\nRoot cause in describe:module.pricing: cannot_do: The task cannot be done.\n$/);
  expect(watched.stderr).toContain(`${workers.length} workers: $${workers_cost_usd.toFixed(3)}`);
});
