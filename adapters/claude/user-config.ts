// The user's own Claude Code configuration.
import { join, resolve } from 'node:path';
import type { Inherited } from '../../domain/claude/user-config.js';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import { isObject, type JsonObject, parseObject, textOrNull } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { isMissing } from '../../system/files/json.js';
import { homeOf, isDirectory, isFile, isReadable, namesIn, textAt } from '../../system/files/paths.js';
import { parseUserJson, readUserText } from '../../system/files/user-files.js';
import { configurationFile } from './trust.js';

const MAX_SETTINGS_MB = 8;

export const userFolder = (caller: Environment): string =>
  resolve(caller.CLAUDE_CONFIG_DIR || join(homeOf(caller), '.claude'));

const settingsFile = (caller: Environment): string => join(userFolder(caller), 'settings.json');

const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** As Claude Code takes it in print mode, where a broken file counts as none. */
export const settingsIn = (file: string): JsonObject => (isReadable(file) && parseObject(textAt(file) ?? '')) || {};

export const userSettings = (caller: Environment): JsonObject => settingsIn(settingsFile(caller));

/** An isolated session gets its provider from here, so a broken file must not pass for an empty one. */
export async function requireUserSettings(caller: Environment): Promise<JsonObject> {
  const file = settingsFile(caller);
  try {
    const settings = await parseUserJson(readUserText(file, MAX_SETTINGS_MB).trimEnd() || '{}');
    if (!isObject(settings)) throw new Error('it is no JSON object');
    if (!isObject(settings.env ?? {})) throw new Error('its `env` is no object');
    return settings;
  } catch (error) {
    if (isMissing(error)) return {};
    // What a parser says after the place quotes the file, which may hold a key.
    const why = messageOf(error).replace(/^(it is not JSON[^:]*):.*/s, '$1');
    const detail = `${file} cannot be read: ${why}. Sessions take their login, provider and model from it. Mend it, then try again.`;
    throw new E2eError('config_unreadable', detail, { file });
  }
}

export const variablesIn = ({ env }: JsonObject): Environment =>
  Object.fromEntries(
    Object.entries(objectOf(env)).flatMap(([name, value]) =>
      typeof value === 'object' ? [] : [[name, String(value)]],
    ),
  );

/** The user's shell commands that give credentials. They may hold a key, so each travels in a variable. */
const HELPERS = ['apiKeyHelper', 'awsAuthRefresh', 'awsCredentialExport', 'gcpAuthRefresh', 'proxyAuthHelper'];

export const variableOf = (helper: string): string => `CONCORDE_E2E_${helper}_SECRET`;

export const helpersIn = (settings: JsonObject): string[] =>
  HELPERS.filter((name) => typeof settings[name] === 'string');

/** All of some settings that may hold a key, as variables. */
export const secretsIn = (settings: JsonObject): Environment => ({
  ...variablesIn(settings),
  ...Object.fromEntries(helpersIn(settings).map((name) => [variableOf(name), String(settings[name])])),
});

/** The variables that a session passes on to Concorde. */
export const sessionVariables = (caller: Environment): Environment => ({
  ...caller,
  ...variablesIn(userSettings(caller)),
});

export function inheritedFrom(caller: Environment): Inherited {
  const [folder, settings] = [userFolder(caller), userSettings(caller)];
  const listed = (name: string): string[] =>
    isDirectory(join(folder, name)) ? namesIn(join(folder, name)).filter((entry) => !entry.startsWith('.')) : [];
  const keysOf = (value: unknown): string[] => Object.keys(objectOf(value));
  const plugins = objectOf(settings.enabledPlugins);
  return {
    instructions: [
      ...(isFile(join(folder, 'CLAUDE.md')) ? ['CLAUDE.md'] : []),
      ...listed('rules').map((name) => `rules/${name}`),
    ],
    skills: listed('skills'),
    agents: listed('agents'),
    commands: listed('commands'),
    hooks: keysOf(settings.hooks),
    plugins: keysOf(plugins).filter((name) => plugins[name]),
    mcp_servers: keysOf(settingsIn(configurationFile(caller)).mcpServers),
    permission_mode: textOrNull(objectOf(settings.permissions).defaultMode),
    settings: keysOf(settings),
    env: keysOf(settings.env),
  };
}
