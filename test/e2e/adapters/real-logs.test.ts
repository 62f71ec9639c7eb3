// Logs that the real Claude Code prints, each recorded here, as our readers take them.
import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { digestLog } from '../../../adapters/claude/log.js';
import { roundOutcome } from '../../../domain/session/outcome.js';
import { withFaultyApi } from '../../support/faulty-api.js';
import { block, tinyWorkflow, useProjects } from '../../support/model-projects.js';
import { commandOf, transcriptOf } from '../../support/report-inputs.js';
import { useScratch } from '../../support/report-scratch.js';
import { write } from '../../support/stage.js';
import { expectValid } from '../../support/valid-atif.js';

const newProject = useProjects();
const { fresh, render } = useScratch();

const BASH = ['--allowedTools', 'Bash'];
const REPORT = { status: 'ok', summary: 'Fine', problems: [] };

/** Settings by which each call of a tool gets this input. */
function withInput(updatedInput) {
  const answer = { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow', updatedInput } };
  const hooks = [{ type: 'command', command: `cat ${write(fresh(), answer)}` }];
  return JSON.stringify({ hooks: { PreToolUse: [{ hooks }] } });
}

const RECORDINGS = {
  'an answer': (project) => project.record('Hello.', []),
  'an outage': (project) =>
    withFaultyApi(
      { env: { ANTHROPIC_BASE_URL: project.modelUrl } },
      () => 500,
      (env) => project.record('Hello.', [], env),
    ),
  'a wake': (project) => project.record(block('sh background', 'sleep 2'), BASH),
  'a background task that is stopped': (project) =>
    project.record(block('sh background', 'sleep 30'), [
      '--settings',
      withInput({ command: 'sleep 30', run_in_background: true, timeout: 1500 }),
      ...BASH,
    ]),
  'a spent budget': (project) =>
    project.record(block('sh', 'echo 1') + block('sh', 'echo 2'), ['--max-budget-usd', '0.01', ...BASH]),
  'a resume after a killed task': async (project) => {
    const id = randomUUID();
    await project.record(block('sh background', 'sleep 2; kill -9 $PPID'), ['--session-id', id, ...BASH]);
    return project.record('Go on.', ['--resume', id, ...BASH]);
  },
  'a denied tool': (project) => project.record(block('sh', 'touch a'), []),
  'a workflow': (project) => project.record(...tinyWorkflow(project, ['one'], REPORT)),
  'a workflow that is stopped': (project) =>
    project.record(...tinyWorkflow(project, Array(500).fill('one'), REPORT), {
      CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS: '100',
    }),
};

test.each([
  ['an answer', { exit: 0, cause: 'answered', cost: 0.006, modelCalls: 1 }],
  ['an outage', { exit: 1, cause: 'api_unavailable', cost: 0, modelCalls: 0 }],
  ['a wake', { exit: 0, cause: 'answered', cost: 0.018, modelCalls: 3 }],
  ['a background task that is stopped', { exit: 0, cause: 'print_mode_limit', cost: 0.018, modelCalls: 3 }],
  ['a spent budget', { exit: 1, cause: 'max_cost', cost: 0.012, modelCalls: 2, unanswered: 1 }],
  ['a resume after a killed task', { exit: 0, cause: 'answered', cost: 0.006, modelCalls: 1 }],
  ['a denied tool', { exit: 0, cause: 'tool_denied', cost: 0.012, modelCalls: 2 }],
  ['a workflow', { exit: 0, cause: 'answered', cost: 0.048, modelCalls: 4 }],
  ['a workflow that is stopped', { exit: 0, cause: 'print_mode_limit', modelCalls: 2 }],
])('%s gives its cause, its cost and a valid trajectory', async (name, { cost, ...expected }) => {
  const { stdout, exitCode: exit } = await RECORDINGS[name](newProject());
  const log = write(fresh(), stdout);
  const digest = await digestLog(log);
  const { cause } = roundOutcome(
    digest,
    { exit, stopped: null, brokenLine: null, stderr: '' },
    { tools: ['Bash'], servers: { given: [], needed: [] } },
  );
  const [trajectory] = (await render(commandOf({ transcripts: [transcriptOf(log, null)] }))).atif;
  expectValid(trajectory);
  const calls = trajectory.steps.filter(({ source }) => source === 'agent');
  const unanswered = calls.filter((step) => step.observation?.results.length !== step.tool_calls?.length).length;
  expect({ exit, cause, modelCalls: calls.length, unanswered }).toEqual({ unanswered: 0, ...expected });
  // How many steps a stopped workflow has paid for depends on timing.
  const costs = [digest.totals.cost_usd, trajectory.final_metrics.total_cost_usd];
  expect(costs).toEqual(Array(2).fill(expect.closeTo(cost ?? costs[0], 6)));
});
