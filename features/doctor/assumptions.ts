// Each file and command line of Concorde's that we rely on, tried in a prepared project with commands that call no model.
import { join } from 'node:path';
import { driverOf } from '../../adapters/concorde/checkout.js';
import { FRAMEWORK, parseReceipt, RECEIPT } from '../../adapters/concorde/installation.js';
import { checkArgs } from '../../adapters/concorde/issues.js';
import { validationArgs, workspaceLockOf } from '../../adapters/concorde/owners-briefs.js';
import {
  ADOPTION_TASK,
  isInitialized,
  launcherOf,
  ROOT_MODULE,
  runStoreOf,
  taskWorktree,
  workflowScript,
} from '../../adapters/concorde/project.js';
import { runLockOf, runsOfTask } from '../../adapters/concorde/run-store.js';
import {
  closeCommand,
  hasEnded,
  mergeCommand,
  refusalIn,
  registeredModules,
  showTask,
} from '../../adapters/concorde/tasks.js';
import { taskWorkflowRecord } from '../../adapters/concorde/workflow-record.js';
import { forGit } from '../../adapters/git/git.js';
import { type JsonObject, parseObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { listedStatus } from '../../domain/concorde/task-listing.js';
import { readText } from '../../system/files/json.js';
import { exists, isDirectory } from '../../system/files/paths.js';
import { tryCommand } from '../../system/processes/command.js';
import { commandLine } from '../../system/processes/failure.js';
import { assertThat, type Probe } from './check.js';

const WORKFLOW = 'brownfield';
const task = ADOPTION_TASK;

const MCP_REQUESTS = [
  {
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'doctor', version: '1' } },
  },
  { method: 'notifications/initialized' },
  { id: 2, method: 'tools/list' },
];

export function assumptionsOf(project: string, checkout: string, caller: Environment): Probe[] {
  const worktree = (): string => taskWorktree(project, task);
  const run = async (args: string[], cwd = worktree(), input = ''): Promise<{ stdout: string; said: string }> => {
    const ran = await tryCommand([launcherOf(cwd), ...args], { cwd, env: forGit(caller), input });
    return {
      stdout: ran.stdout,
      said: `\`concorde ${commandLine(args)}\` exited ${ran.status} with: ${(ran.stdout + ran.stderr).trim().slice(0, 500)}`,
    };
  };
  const printing = async (args: string[], fields: string[]): Promise<JsonObject> => {
    const { stdout, said } = await run(args);
    const printed = parseObject(stdout);
    const missing = fields.filter((field) => printed?.[field] === undefined);
    assertThat(printed && missing.length === 0, `There is no ${missing.join(', ')}. ${said}`);
    return printed;
  };
  const refusing = async (args: string[], code?: string): Promise<string> => {
    const { stdout, said } = await run(args, project);
    assertThat(
      code === undefined ? refusalIn(stdout) : refusalIn(stdout) === code,
      `We expect the refusal ${code ?? ''}. ${said}`,
    );
    return `refuses with ${refusalIn(stdout)}`;
  };
  const present = (...files: string[]): string => {
    for (const file of files) assertThat(exists(file), `${file} does not exist.`);
    return `${files.length} in place`;
  };

  const probes: Record<string, Probe[2]> = {
    installed_files() {
      assertThat(parseReceipt(readText(join(project, RECEIPT))), `${RECEIPT} has no list of \`files\`.`);
      assertThat(
        isInitialized(project) && registeredModules(project).includes(ROOT_MODULE),
        `init did not make ${ROOT_MODULE} and its Spec.`,
      );
      return present(launcherOf(project), launcherOf(worktree()), join(project, FRAMEWORK));
    },
    workflow_scripts: () =>
      present(
        driverOf(checkout),
        ...(['claude', 'driver'] as const).map((via) => workflowScript(via, project, worktree(), WORKFLOW)),
      ),
    binding() {
      assertThat(
        runStoreOf(worktree()) === runStoreOf(project),
        `The worktree's binding names ${runStoreOf(worktree())}, not ${runStoreOf(project)}.`,
      );
      return "names the project's run store";
    },
    async run_store() {
      const { run_id: id, status } = await printing(validationArgs(1), ['run_id', 'status', 'summary']);
      const recorded = runsOfTask(project, task).find((one) => one.id === id);
      assertThat(recorded, `The run ${id} has no status.json where we look for runs.`);
      const isAsPrinted = recorded.state === 'finished' && recorded.status === status && !recorded.resultUnreadable;
      assertThat(
        isAsPrinted && recorded.startedMicros !== null && recorded.hostPid !== null,
        `${recorded.progressFile} or its result has changed its fields.`,
      );
      assertThat(
        isDirectory(join(runLockOf(runStoreOf(project), recorded.id), '..')),
        'There is no folder of run locks.',
      );
      present(workspaceLockOf(runStoreOf(project), task));
      assertThat(
        listedStatus((await run(['task', 'show', task], project)).stdout, recorded.id) === status,
        '`task show` does not list the run with its status.',
      );
      return 'a run has its progress file, result and locks, and `task show` lists it';
    },
    async delivery() {
      const { status, error } = await printing(['delivery'], ['status']);
      assertThat(status === 'blocked', `An empty delivery ended ${status}, not blocked: ${JSON.stringify(error)}`);
      return 'an empty one is blocked';
    },
    async workflow_record() {
      const request = { workflow: WORKFLOW, mode: 'no-ask', key: 'validate', argv: ['task-validation'] };
      const { run_id } = await printing(
        ['workflow', 'step', '--json', JSON.stringify(request), '--wait', '60'],
        ['run_id', 'state'],
      );
      await printing(['workflow', 'report'], ['status', 'steps', 'problems']);
      const { steps, reports } = taskWorkflowRecord(project, task);
      assertThat(
        steps.at(-1)?.run === run_id && reports.length > 0,
        'The workflow record does not list the step and the report.',
      );
      return `lists a step and its saved result, ${present(...reports)}`;
    },
    async mcp_server() {
      const { stdout, said } = await run(
        ['project-mcp'],
        worktree(),
        MCP_REQUESTS.map((one) => `${JSON.stringify({ jsonrpc: '2.0', ...one })}\n`).join(''),
      );
      assertThat(stdout.includes('"workflow_step"'), `It lists no tool workflow_step. ${said}`);
      return 'has workflow_step';
    },
    issues: () => refusing(['issues', ...checkArgs(join(project, RECEIPT))]),
    task_merge: () => refusing(mergeCommand(project, task, null, null).slice(1), 'not_merged'),
    async task_close() {
      const { said } = await run(closeCommand(project, task, 'Checked.').slice(1), project);
      const shown = await showTask(project, task, caller);
      assertThat(shown && hasEnded(project, task, shown), `The task has not ended. ${said}`);
      return 'ends the task, which `task show` still finds';
    },
  };
  const remedy =
    'Concorde has drifted from what concorde-e2e assumes. Mend Concorde, or adapters/concorde in concorde-e2e.';
  return Object.entries(probes).map(([name, probe]) => [name, remedy, probe]);
}
