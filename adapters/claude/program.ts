// What we know of the `claude` program beside its launch.

import type { RoundDigest } from '../../domain/claude/round-digest.js';
import type { Environment } from '../../domain/common/secrets.js';
import manifest from '../../package.json' with { type: 'json' };
import { findProgram } from '../../system/processes/programs.js';

/** What Claude Code sets for its own children. A session that we start must not take itself for part of that one. */
const ENCLOSING_SESSION = new Set([
  'AI_AGENT',
  'CLAUDECODE',
  'CLAUDE_EFFORT',
  'CLAUDE_PID',
  'CLAUDE_PROJECT_DIR',
  'CLAUDE_CODE_CHILD_NOTES_DIR',
  'CLAUDE_CODE_CHILD_SESSION',
  'CLAUDE_CODE_ENTRYPOINT',
  'CLAUDE_CODE_EXECPATH',
  'CLAUDE_CODE_LAUNCHED_BY_SESSION_IDS',
  'CLAUDE_CODE_MESSAGING_SOCKET',
  'CLAUDE_CODE_MESSAGING_TOKEN',
  'CLAUDE_CODE_PERSONS_COREDUMP_FILTER',
  'CLAUDE_CODE_SESSION_ATTENDED',
  'CLAUDE_CODE_SESSION_ID',
  'CLAUDE_CODE_SSE_PORT',
  'CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS',
]);

export const withoutEnclosingSession = (environment: Environment): Environment =>
  Object.fromEntries(Object.entries(environment).filter(([name]) => !ENCLOSING_SESSION.has(name)));

/** The one that the tests run with. */
export const TESTED_VERSION = manifest.devDependencies['@anthropic-ai/claude-code'];

export const CLAUDE_STATUS = ['claude', 'auth', 'status'] as const;

export const reachedBudget = ({ failure }: RoundDigest, stderr: string): boolean =>
  failure?.word === 'error_max_budget_usd' || stderr.includes('Budget limit reached');

/** Claude Code names the `uuid` in the result of the turn that answers the prompt. */
export const promptLine = (text: string, uuid: string): string =>
  `${JSON.stringify({ type: 'user', message: { role: 'user', content: text }, uuid })}\n`;

export function problemOfClaude(env: Environment): string | null {
  const name = env.CONCORDE_CLAUDE || 'claude';
  if (findProgram(name, env) !== null) return null;
  return `there is no program ${name}; run \`npm install -g @anthropic-ai/claude-code\`, or name it in CONCORDE_CLAUDE`;
}
