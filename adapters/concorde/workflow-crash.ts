import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { exceptionIn } from '../../domain/common/text.js';
import { tryCommand } from '../../system/processes/command.js';
import { launcherOf } from './project.js';

/** The traceback of `concorde workflow`, if that cannot even load its code. Asking for its help takes no step. */
export async function workflowCrash(worktree: string, env: Environment): Promise<string | null> {
  try {
    const { stderr } = await tryCommand([launcherOf(worktree), 'workflow', '--help'], { cwd: worktree, env });
    return exceptionIn(stderr) === null ? null : stderr;
  } catch (error) {
    if (error instanceof E2eError) return null;
    throw error;
  }
}
