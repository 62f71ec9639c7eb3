// The one place that launches Claude Code: its command line, settings and variables, for headless and live sessions.

import { dirname, join } from 'node:path';
import type { JsonObject } from '../../domain/common/json.js';
import { type Environment, WITHHELD } from '../../domain/common/secrets.js';
import type { Argv, JobSpec } from '../../domain/protocol/job.js';
import type { Brief } from '../../domain/session/brief.js';
import type { SessionSettings } from '../../domain/session/limits.js';
import { findProgram } from '../../system/processes/programs.js';
import { primaryRoot } from '../git/primary-root.js';
import { WAYS_OUT } from './account.js';
import { helpersIn, requireUserSettings, secretsIn, settingsIn, userSettings, variableOf } from './user-config.js';

/** Auto memory would carry one test's notes into the next at the same path. */
const PINNED = { CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1', DISABLE_AUTOUPDATER: '1' };

/** Without the ceiling, print mode stops a background workflow ten minutes after the last turn. */
const OUR_VARIABLES = { ...PINNED, CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS: '0' };

/**
 * In a sandboxed Bash call, a detached run would die with the call, and no runner could be told by its pid.
 * Variables stand here too, since those of any settings file win over a process's own.
 */
const OUR_SETTINGS = { sandbox: { enabled: false }, env: PINNED };

/** What an isolated session keeps of the user's settings. Without the last, it would delete their older transcripts. */
const KEPT = [
  'model',
  'fallbackModel',
  'modelOverrides',
  'availableModels',
  'forceLoginMethod',
  'forceLoginOrgUUID',
  'skipWebFetchPreflight',
  'cleanupPeriodDays',
];

const foldersAbove = (path: string): string[] => (path === '/' ? [] : [dirname(path), ...foldersAbove(dirname(path))]);

/** Claude Code takes those of each folder above a project for the project's own, the home folder's among them. */
function instructionsAbove(root: string): string[] {
  const names = ['CLAUDE.md', 'CLAUDE.local.md', '.claude/CLAUDE.md', '.claude/rules/**'];
  const asPattern = (folder: string): string => folder.replace(/[^\w./ -]/g, '?');
  return foldersAbove(root).flatMap((folder) => names.map((name) => join(asPattern(folder), name)));
}

/** What is given on the command line would win over the project's own settings, so what those set is left to them. */
function isolatedSettings(user: JsonObject, cwd: string): JsonObject {
  const ofProject = ['settings.json', 'settings.local.json'].map((name) => settingsIn(join(cwd, '.claude', name)));
  const kept = [
    ...KEPT.map((name) => [name, user[name]] as const),
    ...helpersIn(user).map((name) => [name, `eval "$${variableOf(name)}"`] as const),
  ].filter(([name]) => ofProject.every((settings) => settings[name] === undefined));
  return { ...Object.fromEntries(kept), claudeMdExcludes: instructionsAbove(primaryRoot(cwd)), ...OUR_SETTINGS };
}

/** The project's own settings could name another. */
const pinnedProvider = (environment: Environment): Environment => ({
  ...Object.fromEntries(WAYS_OUT.map((name) => [name, ''])),
  ...Object.fromEntries(Object.entries(environment).filter(([name]) => /^ANTHROPIC_|_proxy$/i.test(name))),
  ...PINNED,
});

/** What is left of a budget is never rounded to nothing, which Claude Code would refuse. */
const MIN_BUDGET_USD = 0.000001;

export interface Caller {
  environment(): Environment;
  /** Keeps variables where they are private and redacted, for a job that asks for a copy. */
  withhold(variables: Environment): void;
  /** Not null if its sessions may reach only the model that its environment names. */
  confinement: string | null;
}

export interface SessionLaunch {
  cwd: string;
  settings: SessionSettings;
  brief: Omit<Brief, 'prompt'>;
  /** For this one process. */
  budgetUsd: number | null;
  /** A live session stays alive, and takes its prompts as lines. */
  conversation: { sessionId: string; resumes: boolean } | 'live';
}

/**
 * The message goes on stdin: as an argument it could read as a flag, and could not pass 128 KiB.
 * An isolated session has the user's login, provider and default model, and nothing else of theirs.
 */
export async function launchClaude(
  caller: Caller,
  { cwd, settings: { model, isolated }, brief, budgetUsd, conversation }: SessionLaunch,
): Promise<Pick<JobSpec, 'argv' | 'cwd' | 'env'>> {
  const environment = caller.environment();
  const user = isolated ? await requireUserSettings(environment) : userSettings(environment);
  const variables = secretsIn(user);
  // A session that inherits reads them itself, and may print them all the same.
  caller.withhold(variables);
  const settings = isolated ? isolatedSettings(user, cwd) : OUR_SETTINGS;
  const argv: Argv = [
    // The user's settings may give another PATH.
    (isolated && findProgram('claude', environment)) || 'claude',
    '-p',
    ...(conversation === 'live'
      ? ['--input-format', 'stream-json']
      : [conversation.resumes ? '--resume' : '--session-id', conversation.sessionId]),
    ...['--append-system-prompt', brief.note],
    ...['--output-format', 'stream-json', '--verbose'],
    ...[
      '--settings',
      JSON.stringify(caller.confinement ? { ...settings, env: pinnedProvider(environment) } : settings),
    ],
    ...(isolated ? ['--setting-sources', 'project,local'] : []),
    ...(budgetUsd === null ? [] : ['--max-budget-usd', Math.max(budgetUsd, MIN_BUDGET_USD).toFixed(6)]),
    ...(model === null ? [] : ['--model', model]),
    ...(brief.mcpServers ? ['--mcp-config', JSON.stringify({ mcpServers: brief.mcpServers })] : []),
    ...['--allowedTools', ...brief.tools],
  ];
  const copies = Object.keys(isolated ? variables : {}).map((name) => [name, { copyOf: `${WITHHELD}${name}` }]);
  return { argv, cwd, env: { ...Object.fromEntries(copies), ...OUR_VARIABLES } };
}
