import type { Argv } from '../../domain/job.js';
import type { Brief } from '../../domain/request.js';
import type { RoundDigest } from '../../domain/round-digest.js';
import type { Environment } from '../../domain/secrets.js';
import manifest from '../../package.json' with { type: 'json' };
import type { Launch } from './launch.js';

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

export const STREAM_OUTPUT = ['--output-format', 'stream-json', '--verbose'];

export interface Choices {
  model: string | null;
  budgetUsd: number | null;
}

/** What is left of a budget is never rounded to nothing, which Claude Code would refuse. */
const SMALLEST_BUDGET_USD = 0.000001;

export const choiceArgs = ({ model, budgetUsd }: Choices): string[] => [
  ...(budgetUsd === null ? [] : ['--max-budget-usd', Math.max(budgetUsd, SMALLEST_BUDGET_USD).toFixed(6)]),
  ...(model === null ? [] : ['--model', model]),
];

export const reachedBudget = ({ failure }: RoundDigest, stderr: string): boolean =>
  failure?.word === 'error_max_budget_usd' || stderr.includes('Budget limit reached');

export interface RoundOptions extends Choices {
  sessionId: string;
  resumes: boolean;
}

/** The message goes on stdin: as an argument it could read as a flag, and could not pass 128 KiB. */
export function roundCommand(launch: Launch, brief: Brief, { sessionId, resumes, ...choices }: RoundOptions): Argv {
  return [
    launch.program,
    '-p',
    ...[resumes ? '--resume' : '--session-id', sessionId],
    ...['--append-system-prompt', brief.note],
    ...STREAM_OUTPUT,
    ...launch.settingArgs,
    ...choiceArgs(choices),
    ...(brief.mcpServers ? ['--mcp-config', JSON.stringify({ mcpServers: brief.mcpServers })] : []),
    ...['--allowedTools', ...brief.tools],
  ];
}
