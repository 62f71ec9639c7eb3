import { join } from 'node:path';
import { git } from '../adapters/git/git.js';
import { E2eError, messageOf } from '../domain/common/errors.js';
import type { Environment } from '../domain/common/secrets.js';
import { INSTALL_SECONDS, installOnce } from '../system/files/cache.js';
import { readText, writeRecord } from '../system/files/json.js';
import { packageFile } from '../system/files/package.js';
import { runCommand, tryCommand } from '../system/processes/command.js';
import { findProgram } from '../system/processes/programs.js';
import { type Layout, SAMPLE } from './layout.js';

export async function writeSampleCase(layout: Layout, env: Environment): Promise<void> {
  const text = (name: string): string | null => readText(packageFile('rehearsal/sample-case', name));
  const pricing = (...names: string[]): string[] => names.map((name) => `tests/test_pricing.py::test_${name}`);
  writeRecord(layout.instance, {
    instance_id: 'demo__cart-1',
    repo: SAMPLE.repository,
    base_commit: await git(['rev-parse', `${SAMPLE.rev}^{commit}`], layout.sample, env),
    problem_statement: text('statement.md'),
    patch: text('fix.patch'),
    test_patch: text('test.patch'),
    FAIL_TO_PASS: pricing('exactly_ten_get_the_discount'),
    PASS_TO_PASS: pricing('a_small_line_has_no_discount', 'a_bulk_line_costs_a_tenth_less', 'cents_are_padded'),
  });
}

const PYTEST = '8.4.2';

async function install(prefix: string, caller: Environment): Promise<void> {
  const options = { cwd: '/', env: caller, timeoutSeconds: INSTALL_SECONDS };
  const micromamba = findProgram('micromamba', caller);
  if (micromamba) {
    await runCommand(
      [micromamba, 'create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', 'python=3.11', `pytest=${PYTEST}`],
      options,
    );
  } else {
    await runCommand(['python3', '-m', 'venv', prefix], options);
    await runCommand([join(prefix, 'bin/python'), '-m', 'pip', 'install', '-q', `pytest==${PYTEST}`], options);
  }
}

/** Installed into our cache, once, so that no plugin of the caller's has a part in it. */
export async function pythonWithPytest(caller: Environment, say: (line: string) => void): Promise<string> {
  try {
    return join(await installOnce(`pytest-${PYTEST}`, caller, say, (prefix) => install(prefix, caller)), 'bin/python');
  } catch (error) {
    const own = await tryCommand(['python3', '-c', 'import pytest, sys; print(sys.executable)'], {
      cwd: '/',
      env: caller,
    });
    if (own.status === 0) return own.stdout;
    throw new E2eError('rehearsal_failed', `python3 has no pytest, and installing one failed: ${messageOf(error)}`);
  }
}
