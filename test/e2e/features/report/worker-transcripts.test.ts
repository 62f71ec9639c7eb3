// Session files that the real pi and the real Claude Code wrote, as workers of the stand-in.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { slowTest } from '../../../support/chaos.js';
import { withFaultyApi } from '../../../support/faulty-api.js';
import { readJson } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';
import { expectValid } from '../../../support/valid-atif.js';
import { claudeWorkers, realPi, workersApi } from '../../../support/workers.js';

const stage = useStage();

const BACKENDS = [
  ['pi', () => ({}), 'concorde_result', 'unknown'],
  ['claude-code', () => claudeWorkers(stage), 'StructuredOutput', expect.stringMatching(/^\d+\.\d+\.\d+$/)],
];

/** The workflow stops after its survey, whose one worker is enough. */
async function surveyed(checkout, env) {
  const { project } = await stage.ok(stage.prepareArgs(), checkout);
  const gate = stage.gate('scaffold', 'fail');
  const { stderr } = await stage.cli(['run', project, '--via', 'driver'], { ...checkout, ...env }).finally(gate.open);
  const folder = stage.fresh('atif');
  await stage.ok(['report', project, '--atif', folder, '--out', `${folder}.html`]);
  const [trajectory, ...others] = readdirSync(folder).map((name) => readJson(join(folder, name)));
  expect(others).toEqual([]);
  expectValid(trajectory);
  const [worker] = (await stage.ok(['watch', project])).workers;
  return { trajectory, worker, stderr, steps: (source) => trajectory.steps.filter((step) => step.source === source) };
}

slowTest.each(BACKENDS)('the transcript of a %s worker becomes a trajectory', async (name, checkout, tool, version) => {
  const { trajectory, worker, steps } = await surveyed(checkout(), realPi(stage));
  const answers = steps('agent');
  expect(trajectory).toMatchObject({
    session_id: expect.any(String),
    agent: { name, version, model_name: answers[0].model_name },
    final_metrics: {
      total_prompt_tokens: 1000 * answers.length,
      total_completion_tokens: 100 * answers.length,
      total_cost_usd: worker.cost_usd,
      extra: { is_complete: true },
    },
    extra: { worker: { id: worker.id, operation: 'survey', modules: worker.modules, status: 'ok', rounds: 1 } },
  });
  expect(worker.cost_usd).toBeGreaterThan(0);
  expect(steps('user')[0].message.trim()).toBe(readFileSync(join(worker.folder, 'brief.md'), 'utf8').trim());
  for (const { metrics, timestamp } of answers) {
    expect(metrics).toMatchObject({ prompt_tokens: 1000, completion_tokens: 100 });
    expect(Date.parse(timestamp)).toBeGreaterThanOrEqual(Date.parse(worker.started_at));
  }
  const { tool_calls, observation } = answers.findLast((step) => step.tool_calls);
  expect(tool_calls).toMatchObject([{ function_name: tool, arguments: { status: 'ok' } }]);
  expect(observation.results).toMatchObject([
    { source_call_id: tool_calls[0].tool_call_id, extra: { is_error: false } },
  ]);
});

slowTest.each(BACKENDS)("the transcript of a %s worker tells its provider's refusal", async (_name, checkout) => {
  const { trajectory, steps, stderr } = await withFaultyApi(
    stage,
    () => 401,
    ({ ANTHROPIC_BASE_URL }) => surveyed(checkout(), workersApi(stage, ANTHROPIC_BASE_URL)),
  );
  expect(steps('agent')).toEqual([]);
  expect(steps('system').at(-1).message).toContain('Fault 401');
  expect(trajectory.extra.worker).toMatchObject({
    status: 'failed',
    error: { code: expect.stringMatching(/_failed$/) },
  });
  expect(stderr).toMatch(/survey.*: failed, 1 round.*\n.*Fault 401/);
});

slowTest('a model without a price has tokens and no cost', async () => {
  const { trajectory, steps, stderr } = await surveyed({}, workersApi(stage, undefined, { priced: false }));
  const tokens = 1100 * steps('agent').length;
  expect(trajectory.final_metrics.extra).toEqual({ is_complete: false, unpriced_tokens: tokens });
  expect(JSON.stringify([trajectory.final_metrics, trajectory.steps])).not.toContain('cost_usd');
  expect(stderr).toContain(`Ended: failed · ${tokens.toLocaleString('en')} tokens at $0, of unknown cost`);
});
