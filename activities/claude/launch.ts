// The settings and variables with which Claude Code is launched, for headless and live sessions alike.
import { dirname, join } from 'node:path';
import type { JobSpec } from '../../domain/job.js';
import type { JsonObject } from '../../domain/json.js';
import { type Environment, WITHHELD } from '../../domain/secrets.js';
import type { Execution } from '../executions/execution.js';
import { primaryRoot } from '../git/primary-root.js';
import { findProgram } from '../processes/programs.js';
import { helpersIn, requireUserSettings, secretsIn, settingsIn, userSettings, variableOf } from './user-config.js';

export interface Launch {
  program: string;
  settingArgs: string[];
  env: JobSpec['env'];
}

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

/** The execution's environment file is the one place for a key: it is private, is redacted, and ends with the work. */
function withhold(execution: Execution, variables: Environment): void {
  const caller = execution.environment();
  const entries = Object.entries(variables).map(([name, value]) => [`${WITHHELD}${name}`, value] as const);
  if (entries.some(([name, value]) => caller[name] !== value))
    execution.refreshEnvironment({ ...caller, ...Object.fromEntries(entries) });
}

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

/** An isolated session has the user's login, provider and default model, and nothing else of theirs. */
export async function prepareLaunch(execution: Execution, cwd: string, isolated = false): Promise<Launch> {
  const caller = execution.environment();
  const user = isolated ? await requireUserSettings(caller) : userSettings(caller);
  const variables = secretsIn(user);
  // A session that inherits reads them itself, and may print them all the same.
  withhold(execution, variables);
  if (!isolated)
    return { program: 'claude', settingArgs: ['--settings', JSON.stringify(OUR_SETTINGS)], env: OUR_VARIABLES };
  return {
    // The user's settings may give another PATH.
    program: findProgram('claude', caller) ?? 'claude',
    settingArgs: ['--settings', JSON.stringify(isolatedSettings(user, cwd)), '--setting-sources', 'project,local'],
    env: {
      ...Object.fromEntries(Object.keys(variables).map((name) => [name, { copyOf: `${WITHHELD}${name}` }])),
      ...OUR_VARIABLES,
    },
  };
}
