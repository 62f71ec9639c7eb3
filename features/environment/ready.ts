// The step that comes before a grade, and before a case's first session.
import type { Answer } from '../../domain/common/answer.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { Execution } from '../../engine/executions/execution.js';
import { environmentOf } from './build.js';
import { equipProject } from './session-copy.js';
import { noteInterpreter } from './users-interpreter.js';

export async function readyEnvironment(execution: Execution, caller: Environment): Promise<Answer> {
  const { command, project, grading } = execution.request('grade', 'case run');
  if (grading.python !== null) await noteInterpreter(execution, grading.python, caller);
  else {
    // A replayed command has neither our cache nor the network, but its replay has.
    const replay = execution.confinement === null ? null : execution.parent;
    const built = await environmentOf(execution, replay?.environment() ?? caller);
    if (command === 'case run') await equipProject(project, built, caller);
  }
  return { value: {}, outcome: 'ready' };
}
