import { execFileSync } from 'node:child_process';
import { write } from '../../support/stage.js';

export async function cases({ stage, saveHistory, finish }) {
  const python = execFileSync('python3', ['-c', 'import pytest, sys; print(sys.executable)'], { encoding: 'utf8' });
  const link = stage.path('bin/python-with-pytest');
  write(link, `#!/bin/sh\nexec '${python.trim()}' "$@"\n`, 0o755);
  const gate = stage.gate('task-close');
  const cli = stage.start(['case', 'run', '--instance', stage.path('demo__cart-1.json'), '--python', link]);
  const id = await cli.id();
  await gate.reached();
  await saveHistory('case-run-in-flight', id, { waiting: true });
  await saveHistory('repair-specs-in-flight', `${id}/repair`, { waiting: true });
  gate.open();
  await finish('case-run', cli);
  for (const [name, part] of Object.entries({ clone: 'fetch', grade: 'grade', 'repair-specs': 'repair' }))
    await saveHistory(name, `${id}/${part}`);
  await saveHistory('clone-in-flight', `${id}/fetch`, { cut: 6 });
  await saveHistory('grade-in-flight', `${id}/grade`, { cut: 6 });
  const { project } = await stage.prepare();
  await finish('repair-specs-merged', stage.start(['repair-specs', project]));
}
