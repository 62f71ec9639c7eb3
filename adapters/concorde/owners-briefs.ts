// What the owners case tells its live sessions, and the run that it launches.
import { join } from 'node:path';
import { commandLine } from '../../system/processes/failure.js';
import { LAUNCHER } from './project.js';

export const LIVE_BRIEF = {
  note: 'A test tool types every prompt of this session. Do just what each asks, nothing more, and answer as briefly as it says.',
  tools: ['Bash', 'Read'],
  mcpServers: null,
};

export const READY_PROMPT = 'Answer with the one word READY.';

export const workspaceLockOf = (runStore: string, task: string): string =>
  join(runStore, 'locks/workspaces', `${task}.lock`);

/** The run queues twice as long as the case may hold the lock, so it is never refused on our account. */
export const runWait = (limit: number): number => Math.ceil(2 * limit);

export const validationArgs = (limit: number): string[] => ['task-validation', '--wait', String(runWait(limit))];

export const launchPrompt = (worktree: string, limit: number): string =>
  `Start this command with the Bash tool, with run_in_background set:
${commandLine(['cd', worktree])} && ${commandLine([LAUNCHER, ...validationArgs(limit)])}
Then end your turn at once with the one word STARTED. When you are notified of its end, answer DONE and its status.`;

export const askPrompt = (task: string, run: string): string =>
  `Run this command with the Bash tool, in the foreground:
${commandLine([LAUNCHER, 'task', 'show', task])}
Answer with just the status that it lists for the run ${run}.`;
