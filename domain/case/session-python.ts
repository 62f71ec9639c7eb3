import type { Grading } from './instance.js';

/** The folder of a project that holds its session's copy of the environment. */
export const SESSION_ENVIRONMENT = '.venv';

/** The interpreter that a case's session, and Concorde's checks, are given. */
export const sessionPython = (project: string, { python }: Grading): string =>
  python ?? `${project}/${SESSION_ENVIRONMENT}/bin/python`;
