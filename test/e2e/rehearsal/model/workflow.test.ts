import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { type Round, STEP_GRANTS, tinyWorkflow, useProjects } from '../../../support/model-projects.js';

const newProject = useProjects();

const PROBLEM = { step: 'survey', status: 'failed', error: { code: 'worker_failed', detail: 'it gave up' } };

function runWorkflow(keys: string[], report: object, grants?: string[]): Promise<Round> {
  const project = newProject();
  return project.ask(...tinyWorkflow(project, keys, report, grants));
}

/** What the workflow's script returned. */
function returned({ events }: Round): unknown {
  const end = events.find((event) => event.subtype === 'task_notification');
  return JSON.parse(readFileSync(end?.output_file ?? '', 'utf8')).result;
}

function manySteps(count: number): object[] {
  return Array.from({ length: count }, (_, n) => ({ key: `s${n}`, status: 'blocked', summary: 'x'.repeat(200) }));
}

test('relays each step and the report to the workflow, and tells what the report printed', async () => {
  const report = { status: 'failed', summary: 'One "step" failed', problems: [PROBLEM] };
  const round = await runWorkflow(['survey', 'refused', 'broken'], report);

  expect(returned(round)).toEqual({
    steps: [
      { key: 'survey', state: 'finished', data: { wait: 7 }, error: null },
      { error: { code: 'unbound_worktree' } },
      { error: { code: 'step_failed', detail: 'the step crashed' } },
    ],
    reported: { status: 'failed', summary: 'One "step" failed' },
  });
  expect(round.answers.at(-1)?.split('\n')).toEqual([
    'The workflow concorde-tiny ended: completed.',
    'The report command exited 1.',
    'Status: failed',
    'Summary: One "step" failed',
    'Problems:',
    '- survey (failed): worker_failed: it gave up',
  ]);
});

test('reads a long report from the file in which Claude Code kept it', async () => {
  const round = await runWorkflow([], { steps: manySteps(150), status: 'ok', summary: 'Long', problems: [PROBLEM] });

  expect(returned(round)).toEqual({ steps: [], reported: { status: 'ok', summary: 'Long' } });
  expect(round.answers.at(-1)).toContain('- survey (failed): worker_failed: it gave up');
});

test('tells the status of a failed report that Claude Code cut, and not that of a step', async () => {
  const round = await runWorkflow([], { steps: manySteps(60), status: 'failed', summary: 'Cut', problems: [] });

  expect(returned(round)).toEqual({ steps: [], reported: { status: 'failed', summary: 'Cut' } });
  expect(round.answers.at(-1)).toContain('Problems: not known');
});

test('says that the workflow was denied, and still runs the report command', async () => {
  const { answers } = await runWorkflow([], { error: { code: 'no_workflow', detail: 'none ran' } }, STEP_GRANTS);

  expect(answers).toHaveLength(1);
  expect(answers[0]).toMatch(/^The Workflow call for concorde-tiny was refused/);
  expect(answers[0]).toContain('The command gave no report: no_workflow: none ran');
});
