import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { Execution } from '../../engine/executions/execution.js';

export interface Interpreter {
  python: string;
  /** Folders of the tree that go on the import path. */
  roots: string[];
  variables: Environment;
}

/** The interpreter for the tests of the tree in a grade's scratch folder. */
export async function interpreterFor(
  execution: Execution,
  _scratch: string,
  _caller: Environment,
): Promise<Interpreter> {
  const { python, pythonpath } = execution.request('grade').grading;
  if (python === null) throw new E2eError('invalid_input', 'Name an interpreter with --python.');
  return { python, roots: pythonpath, variables: {} };
}
