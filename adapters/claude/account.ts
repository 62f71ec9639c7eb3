// What tells who uses Claude Code, and by which ways it reaches a model.
import { join } from 'node:path';
import { isObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { configurationFile } from './trust.js';
import { settingsIn, userFolder, variablesIn } from './user-config.js';

/** Each could send Claude Code to a real model. */
export const WAYS_OUT = [
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_CUSTOM_HEADERS',
  'CLAUDE_CODE_OAUTH_TOKEN',
  'CLAUDE_CODE_USE_BEDROCK',
  'CLAUDE_CODE_USE_FOUNDRY',
  'CLAUDE_CODE_USE_VERTEX',
];

/** No flag or variable wins over this file. */
export const MANAGED_SETTINGS = '/etc/claude-code/managed-settings.json';

/** The variables by which an administrator has chosen the provider. */
export const managedWaysOut = (): string[] =>
  Object.keys(variablesIn(settingsIn(MANAGED_SETTINGS))).filter((name) =>
    /^ANTHROPIC_.*_URL$|^CLAUDE_CODE_USE_/.test(name),
  );

/** The ids and tokens of the login. */
export function accountValues(caller: Environment): unknown[] {
  const { userID, primaryApiKey, oauthAccount } = settingsIn(configurationFile(caller));
  const { accountUuid, organizationUuid, emailAddress } = isObject(oauthAccount) ? oauthAccount : ({} as Environment);
  const { claudeAiOauth: login } = settingsIn(join(userFolder(caller), '.credentials.json'));
  const { accessToken, refreshToken } = isObject(login) ? login : ({} as Environment);
  return [userID, primaryApiKey, accountUuid, organizationUuid, emailAddress, accessToken, refreshToken];
}
