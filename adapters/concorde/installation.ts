// What Concorde's installer puts into a project.
import * as z from 'zod';
import { isObject, type JsonObject, parseObject } from '../../domain/common/json.js';
import { withPlainLineEnds } from '../../domain/dogfood/scenario.js';

export const RECEIPT = '.concorde/install.json';
export const FRAMEWORK = '.concorde/framework';
export const LOCAL_SETTINGS = '.claude/settings.local.json';
export const PROTOCOL = '.concorde/protocol';
export const INSTALLED_FOLDERS = [FRAMEWORK, '.concorde/tools'];

/** The folders of the framework that dogfood.json's digest covers, in its order. */
export const DIGESTED_FOLDERS = ['src', 'scripts', 'prompts', 'generated'];

/** What a checkout holds beside Concorde: a command that only reads its Issues may take a lock. */
export const NOT_CONCORDE = ['.git', '.concorde/locks'];

export const isOwnFolder = (path: string): boolean => path.startsWith('.concorde/');

/**
 * How the paths begin that are Concorde's alone, given the installed files: a folder in `.concorde/` that holds one,
 * or its name in a folder that it shares with the project, as in `.claude/workflows/concorde`.
 */
export function ownPrefixes(installed: string[]): string[] {
  // An ignore file marks a folder for the project's data.
  const prefixes = installed
    .filter(
      (path) => !path.endsWith('/.gitignore') && !INSTALLED_FOLDERS.some((folder) => path.startsWith(`${folder}/`)),
    )
    .flatMap((path) => /^\.concorde\/[^/]+\/|^.*?\/concorde/.exec(path)?.[0] ?? []);
  return [...new Set(prefixes)];
}

const paths = z.array(z.string());
const receiptSchema = z.object({
  files: paths,
  defaults: paths.catch([]),
  amended: paths.catch([]),
  source: z.string().nullable().catch(null),
  mode: z.string().nullable().catch(null),
});
export type Receipt = z.infer<typeof receiptSchema>;

export const parseReceipt = (text: string | null): Receipt | null =>
  receiptSchema.safeParse(parseObject(text ?? '')).data ?? null;

// From the glossary's mark on, Concorde rewrites its block itself.
const BLOCK = /<!-- concorde:start -->(.*?)(?:<!-- concorde:glossary -->.*?)?<!-- concorde:end -->/gs;
const IGNORE_LINE = /^!?\/?\.(concorde|claude\/worktrees)(?![\w.-])/;

/** The form of Concorde's lines in .gitignore. The installer does not add one that the project has already. */
const LOCAL_STATE_LINE = /^\.(concorde\/[\w.-]+|claude\/worktrees)\/?$/;

/** Concorde's rules, given the project's .gitignore before and after the installation. */
export function ownIgnoreLines(before: string, after: string): string[] {
  const earlier = before.split(/\r?\n/);
  return after
    .split(/\r?\n/)
    .filter((line) => /^[^#]/.test(line) && (!earlier.includes(line) || LOCAL_STATE_LINE.test(line)));
}

function without(settings: JsonObject, names: string[]): JsonObject {
  const isEmpty = (value: unknown): boolean => typeof value === 'object' && Object.keys(value ?? {}).length === 0;
  return Object.fromEntries(
    Object.entries(settings).filter(([name, value]) => !names.includes(name) && !isEmpty(value)),
  );
}

/** Claude Code itself notes in the local settings what was approved, beside empty lists. */
function withoutApprovals(settings: JsonObject): JsonObject {
  const { permissions } = settings;
  const rest = isObject(permissions) ? { ...settings, permissions: without(permissions, ['allow']) } : settings;
  return without(rest, ['$schema', 'enabledMcpjsonServers', 'enableAllProjectMcpServers']);
}

/**
 * The part of an amended file that a session must leave alone. The rest is the project's. Claude Code's settings count
 * whole, since any hook or rule in them changes how Concorde runs.
 */
export function shareOf(path: string, content: string | null): unknown {
  const text = withPlainLineEnds(content ?? '');
  if (path.endsWith('.md')) {
    const blocks = Array.from(text.matchAll(BLOCK), ([, block = '']) => block.trim());
    return blocks.length > 0 ? blocks.join('\n<!-- concorde:end -->\n') : null;
  }
  if (path === '.gitignore') return [...new Set(text.split('\n').filter((line) => IGNORE_LINE.test(line)))].sort();
  const json = parseObject(text);
  if (path === '.mcp.json') return (isObject(json?.mcpServers) && json.mcpServers.concorde) || null;
  if (path === LOCAL_SETTINGS && (json || text.trim() === '')) return withoutApprovals(json ?? {});
  return json ?? text;
}
