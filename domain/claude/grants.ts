// Whether a tool call lies within what `--allowedTools` granted.

import { isObject, textOrNull } from '../common/json.js';
import { targetOf } from './events.js';

/** What a grant is matched against: a command, a file, or the name of a saved workflow. */
export function subjectOf(tool: unknown, input: unknown): string {
  if (tool !== 'Workflow' || !isObject(input)) return targetOf(input);
  return input.script || input.scriptPath ? '' : (textOrNull(input.name) ?? '');
}

/** Escapes, quotes without expansions, and redirections that open no file. */
const INERT = /\\.|'[^']*'|"(?:\\.|[^"\\$`])*"|\d?>&\d|\d?> *\/dev\/null/gs;
const SEPARATOR = /[;|&\n]+/;
const EXPANSION_OR_REDIRECTION = /[<>$`()]/;

function isWithin(command: string, patterns: string[]): boolean {
  const matches = (part: string, pattern: string): boolean =>
    pattern.endsWith(':*') ? `${part} `.startsWith(`${pattern.slice(0, -2)} `) : part === pattern;
  return command
    .replace(INERT, '_')
    .trim()
    .split(SEPARATOR)
    .every((part) => !EXPANSION_OR_REDIRECTION.test(part) && patterns.some((one) => matches(part.trim(), one)));
}

/** A compound command is granted only if each of its parts is. The subject is null where it is unknown. */
export function isGranted(tool: string, subject: string | null, grants: string[]): boolean {
  if (grants.includes(tool)) return true;
  const patterns = grants.flatMap((grant) => (grant.startsWith(`${tool}(`) ? grant.slice(tool.length + 1, -1) : []));
  return subject !== null && (tool === 'Bash' ? isWithin(subject, patterns) : patterns.includes(subject));
}
