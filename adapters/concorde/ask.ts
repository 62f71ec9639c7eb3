// Questions for Concorde's own code, for which it has no command. Each is a Python file in this folder.
import { join } from 'node:path';
import type * as z from 'zod';
import { parseObject } from '../../domain/common/json.js';
import type { Environment } from '../../domain/common/secrets.js';
import { packageFile } from '../../system/files/package.js';
import { tryCommand } from '../../system/processes/command.js';
import { isExecutable } from '../../system/processes/programs.js';
import { warn } from '../../system/warnings.js';

/** A checkout, a commit's files, or the framework that is installed in a project. */
export interface Concorde {
  root: string;
  /** As a sentence names it, if not by its root. */
  name?: string;
}

export interface Question<Answer> {
  script: string;
  /** Ends the sentence "It could not be asked …". */
  about: string;
  answer: z.ZodType<Answer>;
}

/** An installed framework has a Python of its own. */
function pythonOf(root: string): string[] {
  const own = join(root, 'python/bin/python');
  return isExecutable(own) ? [own, '-I'] : ['python3'];
}

/** Null, with a warning, for a Concorde that is too old, too new or too broken to answer. */
export async function ask<Answer>(
  { root, name = root }: Concorde,
  { script, about, answer }: Question<Answer>,
  input: unknown,
  env: Environment,
): Promise<Answer | null> {
  const [python = '', ...options] = pythonOf(root);
  const ran = await tryCommand([python, ...options, '-B', packageFile('adapters/concorde', script), root], {
    cwd: root,
    env,
    input: JSON.stringify(input),
  });
  const printed = answer.safeParse(parseObject(ran.stdout.split('\n').at(-1) ?? ''));
  if (ran.status === 0 && printed.success) return printed.data;
  const why = ran.stderr.trim().split('\n').at(-1)?.replaceAll(`${root}/`, '').slice(0, 300);
  warn(`${name} could not be asked ${about}, so that is unchecked (${why || `exit status ${ran.status}`}).`);
  return null;
}
