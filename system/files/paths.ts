import {
  accessSync,
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { E2eError, EXCERPT_LENGTH, excerpt } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { isMissing, readText } from './json.js';

function unlessMissing<T>(read: () => T, otherwise: T): T {
  try {
    return read();
  } catch (error) {
    if (isMissing(error)) return otherwise;
    throw error;
  }
}

/** Most files that we ask for are not there, and an error costs many times what the look does. */
const QUIETLY = { throwIfNoEntry: false } as const;

export const isDirectory = (path: string): boolean =>
  unlessMissing(() => statSync(path, QUIETLY)?.isDirectory() ?? false, false);

/** Through a link, too. A pipe is none, and would block whoever read it. */
export function isFile(path: string): boolean {
  try {
    return statSync(path, QUIETLY)?.isFile() ?? false;
  } catch {
    return false;
  }
}

export function isReadable(file: string): boolean {
  try {
    accessSync(file, constants.R_OK);
    return isFile(file);
  } catch {
    return false;
  }
}

export const textAt = (file: string): string | null => (isFile(file) ? readText(file) : null);

/** Whether anything has this name, a dangling link included. */
export const exists = (path: string): boolean => unlessMissing(() => lstatSync(path, QUIETLY) !== undefined, false);

/** The path itself, or the nearest folder above it that is taken. */
export const nearestExisting = (path: string): string => (exists(path) ? path : nearestExisting(dirname(path)));

export const modifiedAt = (path: string): number | null =>
  unlessMissing(() => statSync(path, QUIETLY)?.mtimeMs ?? null, null);

export const namesIn = (directory: string): string[] =>
  unlessMissing(() => (statSync(directory, QUIETLY) ? readdirSync(directory) : []), []);

export const isInside = (path: string, directory: string): boolean => `${path}/`.startsWith(join(directory, '/'));

/** Absolute, with links resolved as far as the path exists. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  return unlessMissing(() => realpathSync(absolute), null) ?? join(realPath(dirname(absolute)), basename(absolute));
}

export const homeOf = (environment: Environment): string => environment.HOME || homedir();

export const expandHome = (path: string, environment: Environment): string =>
  path.replace(/^~(?=\/|$)/, () => homeOf(environment));

/** Our folder in one of the XDG base directories, whose variables count only when absolute. */
export function xdgFolder(environment: Environment, variable: string, fallback: string): string {
  const base = environment[variable] ?? '';
  return join(isAbsolute(base) ? base : join(homeOf(environment), fallback), 'concorde-e2e');
}

export function existingProject(path: string): string {
  const project = realPath(path);
  if (path !== '' && isDirectory(project)) return project;
  throw new E2eError('no_project', `"${path}" is no directory. Give the path of a project, as \`prepare\` prints it.`);
}

const MAX_TAIL_BYTES = 1 << 20;

/** The text of a file's last bytes, up to a megabyte. */
export function readTail(file: string, bytes: number): string {
  const descriptor = unlessMissing(() => openSync(file, 'r'), null);
  if (descriptor === null) return '';
  try {
    const buffer = Buffer.alloc(Math.min(bytes, MAX_TAIL_BYTES));
    const from = Math.max(0, fstatSync(descriptor).size - buffer.length);
    return buffer.toString('utf8', 0, readSync(descriptor, buffer, 0, buffer.length, from));
  } finally {
    closeSync(descriptor);
  }
}

/** The end of a log of any size, as errors quote it. */
export const readExcerpt = (file: string, redact = (text: string): string => text): string =>
  excerpt(redact(readTail(file, EXCERPT_LENGTH * 8)));
