// The files in which Claude Code keeps a session's conversations, so that it can resume them.
import { cpSync, readdirSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Environment } from '../../domain/common/secrets.js';
import { exists, isDirectory, isFile, namesIn } from '../../system/files/paths.js';
import { userFolder } from './user-config.js';

/** A session that enters a worktree goes on in another project's folder. */
const placesOf = (sessionId: string, environment: Environment): string[] => {
  const projects = join(userFolder(environment), 'projects');
  return namesIn(projects).map((name) => join(projects, name, sessionId));
};

/** The session's own, which is missing if it saved nothing, and those of its agents, oldest first. */
export function sessionFiles(
  sessionId: string,
  environment: Environment,
): { own: string | undefined; agents: string[] } {
  const places = placesOf(sessionId, environment);
  const agents = places
    .map((place) => join(place, 'subagents'))
    .filter(isDirectory)
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path)))
    .filter((file) => /\/agent-[^/]+\.jsonl$/.test(file));
  const byTime = (files: string[]): string[] =>
    files
      .map((file) => ({ file, at: statSync(file).mtimeMs }))
      .sort((a, b) => a.at - b.at)
      .map(({ file }) => file);
  return { own: byTime(places.map((place) => `${place}.jsonl`).filter(isFile)).at(-1), agents: byTime(agents) };
}

/** Lets Claude Code resume the session with another configuration. */
export function copySession(sessionId: string, from: Environment, to: Environment): void {
  for (const path of placesOf(sessionId, from).flatMap((place) => [place, `${place}.jsonl`]))
    if (exists(path)) cpSync(path, join(userFolder(to), relative(userFolder(from), path)), { recursive: true });
}
