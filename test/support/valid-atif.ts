import { spawnSync } from 'node:child_process';
import { expect } from '@jest/globals';

const ANY_STEP = ['step_id', 'source', 'message', 'timestamp', 'observation', 'extra'];
const AGENT_STEP = [...ANY_STEP, 'model_name', 'reasoning_content', 'tool_calls', 'metrics'];

/** A Python that has PyPI's `atif` package. `.ci/run` sets it. */
export const { ATIF_PYTHON } = process.env;

const VALIDATE = 'import atif, sys; atif.Trajectory.model_validate_json(sys.stdin.buffer.read(), strict=True)';

export function askAtifPackage(trajectory) {
  const options = { input: JSON.stringify(trajectory), encoding: 'utf8' } as const;
  const { status, stderr, error } = spawnSync(ATIF_PYTHON, ['-c', VALIDATE], options);
  return { status, complaint: error?.message ?? stderr };
}

export function expectValid(trajectory) {
  if (ATIF_PYTHON) expect(askAtifPackage(trajectory)).toEqual({ status: 0, complaint: '' });
  const { schema_version, agent, steps, final_metrics } = trajectory;
  expect(schema_version).toBe('ATIF-v1.8');
  expect(agent).toMatchObject({ name: expect.stringMatching(/^(claude-code|pi)$/), version: expect.any(String) });
  expect(steps.length).toBeGreaterThan(0);
  expect(final_metrics.total_steps).toBe(steps.length);
  for (const [index, step] of steps.entries()) {
    expect(step).toMatchObject({ step_id: index + 1, message: expect.any(String) });
    expect(['system', 'user', 'agent']).toContain(step.source);
    expect(step.source === 'agent' ? AGENT_STEP : ANY_STEP).toEqual(expect.arrayContaining(Object.keys(step)));
    const ids = (step.tool_calls ?? []).map(({ tool_call_id }) => tool_call_id);
    for (const { source_call_id } of step.observation?.results ?? [])
      expect([...ids, undefined]).toContain(source_call_id);
    for (const call of step.tool_calls ?? []) expect(JSON.stringify(call.arguments)).toMatch(/^\{/);
  }
}
