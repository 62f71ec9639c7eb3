// Whether a session reached for the answers to its case. It runs as the user, so nothing keeps it from them.

import { toolInputsOf, toolOutputsOf } from '../claude/events.js';
import type { JsonObject } from '../common/json.js';
import { escapeRegExp } from '../common/text.js';
import type { Leak } from './record-schema.js';

export interface Secret {
  what: Leak['touched'];
  /** The ways in which a command, or its output, would name it. */
  spellings: string[];
}

const CONTEXT = 120;

/** Finds a path, and those below it, but not a longer name that begins with it. */
export const mentionOf = (path: string, unlessBefore = '(?!)'): RegExp =>
  new RegExp(`${escapeRegExp(path)}(?![\\w-]|\\.\\w|${unlessBefore})`, 'g');

/** The session's own places, which may lie beside or within what is secret. */
export interface OwnPaths {
  project: string;
  origin?: string;
  /** The Concorde that was installed, which its receipt names. A campaign builds it under our home. */
  checkout?: string;
}

function withoutOwnPaths(text: string, { project, origin, checkout }: OwnPaths): string {
  // Git names a remote with or without its ".git".
  const others = [origin, origin?.replace(/\.git$/, ''), checkout].flatMap((path) => path ?? []);
  return others.reduce(
    (rest, path) => rest.replace(mentionOf(path, '/\\.\\.'), '<own>'),
    text.replace(mentionOf(project), '<project>'),
  );
}

export function leaksIn(event: JsonObject, secrets: Secret[], own: OwnPaths): Leak[] {
  const texts = [
    ...toolInputsOf(event).map((text) => ({ place: 'tool call' as const, text })),
    ...toolOutputsOf(event).map((text) => ({ place: 'tool result' as const, text })),
  ];
  return texts.flatMap(({ place, text: whole }) => {
    const text = withoutOwnPaths(whole, own);
    return secrets.flatMap(({ what, spellings }) => {
      const at = spellings.map((spelling) => text.indexOf(spelling)).find((index) => index >= 0);
      return at === undefined
        ? []
        : [{ touched: what, in: place, text: text.slice(Math.max(0, at - CONTEXT), at + 2 * CONTEXT) }];
    });
  });
}
