// A replay runs recorded commands, and none of them may find its way to the recorded project.
import { readlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { askGit, entriesOf, git } from '../../adapters/git/git.js';
import { LINK_MODE } from '../../adapters/git/listings.js';
import { E2eError } from '../../domain/common/errors.js';
import { redactAll } from '../../domain/common/redaction.js';
import type { Environment } from '../../domain/common/secrets.js';
import { escapeRegExp, shorten } from '../../domain/common/text.js';
import type { Turn } from '../../domain/recording/conversation.js';
import { withPaths } from '../../domain/recording/places.js';
import { exists, isInside, realPath } from '../../system/files/paths.js';
import { sharedPlaces } from '../recording/places.js';

const unsafe = (directory: string, why: string): E2eError =>
  new E2eError(
    'replay_unsafe',
    `The replay could touch the recorded project ${directory}: ${why}. Move or remove that project first.`,
  );

const PATH = /(?<![\w.⟩~/$-])\/[^\s"'`;&|<>(),:=]*/g;
const GLOB = /[*?[{$]/;

/** Whether each part of a shell's pattern fits that of the path, as far as both go. A variable may be anything. */
function fits(pattern: string, path: string): boolean {
  const names = path.split('/');
  return pattern
    .split('/')
    .slice(0, names.length)
    .every((part, index) => {
      const [, start = part, end = ''] = /^([^*?[{$]*)[*?[{$].*?([^*?\]}$\w][^*?\]}$]*)?$/.exec(part) ?? [];
      const name = names[index] ?? '';
      return start === part ? name === part : name.startsWith(start) && name.endsWith(end);
    });
}

/** Through a link, by a command's pattern, or from a folder above it. */
function leadsTo(directory: string, path: string, text: string, isCommand: boolean): boolean {
  const [fixed = ''] = path.split(GLOB);
  if (fixed.length > 1000) return false;
  if (isInside(realPath(fixed), directory)) return true;
  if (fixed !== path) return isCommand && fixed.length > 1 && fits(path, directory);
  const byName = new RegExp(`(?<![\\w.-])${escapeRegExp(basename(directory))}(?![\\w.-])`);
  return path.length > 1 && isInside(directory, realPath(path)) && byName.test(text);
}

function resolves(directory: string, path: string, text: string, isCommand = false): boolean {
  try {
    return leadsTo(directory, path, text, isCommand);
  } catch {
    // Much that looks like a path is none.
    return false;
  }
}

/** Its plain path has a name in the recording, so any way to it that is left is one that we cannot rewrite. */
export function requireSafeTurn(directory: string, { answer }: Turn, caller: Environment): void {
  if (!exists(directory)) return;
  for (const block of answer)
    if (block.type === 'tool_use')
      redactAll(withPaths(block.input, sharedPlaces([caller])), (text) => {
        const way = text.match(PATH)?.find((path) => resolves(directory, path, text, 'command' in block.input));
        if (way)
          throw unsafe(
            directory,
            `a recorded call of ${block.name} reaches it by ${way}, in \`${shorten(text, 300)}\``,
          );
        return text;
      });
}

/** A tracked file or link may name the old place too. */
export async function requireSafeProject(directory: string, project: string, caller: Environment): Promise<void> {
  if (!exists(directory)) return;
  const [naming, index] = await Promise.all([
    askGit(['grep', '-lzIE', '-e', `${escapeRegExp(directory)}([^[:alnum:]_.-]|$)`], project, caller),
    git(['ls-files', '-z', '--stage'], project, caller),
  ]);
  const links = entriesOf(index).flatMap((entry) =>
    entry.startsWith(LINK_MODE) ? entry.replace(/^[^\t]*\t/, '') : [],
  );
  const isOut = (path: string): boolean =>
    resolves(directory, resolve(dirname(join(project, path)), readlinkSync(join(project, path))), '');
  const [way] = [...entriesOf(naming ?? ''), ...links.filter(isOut)];
  if (way) throw unsafe(directory, `its file ${way} names it`);
}
