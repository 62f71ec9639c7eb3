// What a headless session is told and granted. The testing conditions are dealt with here, never in what users get.

import { type Run, stoppedWithTurn } from '../../domain/concorde/runs.js';
import type { WorkflowArgs } from '../../domain/concorde/workflow-run.js';
import type { Brief } from '../../domain/session/brief.js';
import { LAUNCHER } from './project.js';

export const MCP_SERVER = 'concorde';

const HEADLESS = 'A test tool runs this session headless, and no one will answer a question.';

const NOTE = [
  HEADLESS,
  'Ending your turn may stop the commands that you left in the background, and you cannot count on a notification from them,',
  'so run Concorde commands in the foreground.',
  'If a run outlasts your turn anyway, the tool waits for it and resumes this session with the news.',
  "A task session's SendMessage would reach nobody, so start no task session.",
].join(' ');

const PROCEDURE = `In this test alone, the concorde skill's rule to delegate every task is lifted. Work each task yourself, in this order:
1. From the primary worktree, run \`concorde task open\`, and write the brief into the task's decision log.
2. Enter the task's worktree with EnterWorktree.
3. Do the work with that worktree's \`concorde\`, in the foreground, and commit each step once it is checked.
4. Run \`concorde task-validation\`, then \`concorde delivery\`.
5. Leave with ExitWorktree, action \`keep\`.
6. From the primary worktree, run \`concorde task merge <task>\`.
Settle every question on your own. Put the reason and the alternatives in the decision log, and repeat them in your answer.`;

const TOOLS = ['Bash', 'Read', 'Write', 'Edit', 'Glob', 'Grep', 'Skill', 'TodoWrite', 'EnterWorktree', 'ExitWorktree'];

export const mainSessionBrief = (prompt: string): Brief => ({
  prompt,
  note: `${NOTE}\n\n${PROCEDURE}`,
  tools: TOOLS,
  mcpServers: null,
});

/** For the control, in a project without Concorde. */
export const plainBrief = (prompt: string): Brief => ({
  prompt,
  note: `${HEADLESS} Settle every question on your own, and leave your change in this working tree.`,
  tools: TOOLS,
  mcpServers: null,
});

export const casePrompt = (statement: string, python: string): string =>
  `Resolve the issue below in this project. The interpreter ${python} has what the project's tests need.

${statement}`;

export function workflowSessionBrief(task: string, workflow: string, args: WorkflowArgs): Brief {
  const prompt = `You are the task session of the open task \`${task}\`, and you are in its worktree (see CLAUDE.md).
Call the Workflow tool with the saved workflow \`concorde-${workflow}\` and these args:
${JSON.stringify(args)}
Stay in this worktree, edit nothing, and wait until the workflow ends. Then run \`${LAUNCHER} workflow report\`.
Tell its status, each problem with its top error, the decisions, the open questions, the review verdict and the proposed checks.
Do not merge the task.`;
  return {
    prompt,
    note: NOTE,
    tools: [
      `Workflow(concorde-${workflow})`,
      'mcp__concorde__workflow_step',
      `Bash(${LAUNCHER} workflow report:*)`,
      'Read',
    ],
    mcpServers: { [MCP_SERVER]: { command: LAUNCHER, args: ['project-mcp'] } },
  };
}

function newsOf(id: string, run: Run | undefined, roundEndedAt: number): string {
  if (!run) return `- Run ${id} has vanished from the run store: its runner left no result.`;
  const place = run.workspace === null ? 'no workspace' : `workspace ${run.workspace}`;
  const summary = (run.summary ?? 'no summary').replace(/\s+/g, ' ');
  const end = run.state === 'finished' ? `ended ${run.status}: ${summary}` : 'ended, and its runner left no result.';
  const cause = stoppedWithTurn(run, roundEndedAt) ? ' Ending your turn stopped it.' : '';
  return `- The ${run.kind} run ${id} (${run.name}, ${place}) ${end} Result: ${run.resultFile}${cause}`;
}

export function wakeMessage(ids: string[], runs: Run[], roundEndedAt: number): string {
  const lines = ids.map((id) =>
    newsOf(
      id,
      runs.find((run) => run.id === id),
      roundEndedAt,
    ),
  );
  return ["This message stands in for Claude Code's notification of the runs that you left behind.", ...lines].join(
    '\n',
  );
}

const INTERRUPTED = 'This session was interrupted by the test tool or by an outage';

export const isContinuation = (prompt: string): boolean => prompt.startsWith(INTERRUPTED);

export const continuationMessage = (interrupted: string): string =>
  `${INTERRUPTED}, not by anything that you did. Its commands and workflows were stopped; Concorde's runs may have gone on. Look at what is done already, repeat none of it, and finish what this message asked:

${interrupted}`;
