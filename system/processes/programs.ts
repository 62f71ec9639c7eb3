// Finds programs on the caller's PATH.
import { accessSync, constants, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Environment } from '../../domain/common/secrets.js';
import { couldNotStart } from './failure.js';

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

export function findProgram(name: string, environment: Environment): string | null {
  const candidates = (environment.PATH ?? '').split(':').map((folder) => resolve(folder, name));
  return candidates.find(isExecutable) ?? null;
}

/** Refuses before any work begins when a program that it needs is not on the caller's PATH. */
export function requireProgram(name: string, cwd: string, environment: Environment): string {
  const program = findProgram(name, environment);
  if (program === null) throw couldNotStart([name], cwd, 'no such program (ENOENT)');
  return program;
}
