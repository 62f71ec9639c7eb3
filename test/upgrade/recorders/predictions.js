import { execFileSync } from 'node:child_process';
import { readJson, write } from '../../support/stage.js';

export async function predictions({ stage, saveHistory, finish }) {
  const instance = stage.path('demo__cart-1.json');
  const { instance_id, patch } = readJson(instance);
  const patches = { mending: patch, garbled: 'No patch.', idle: '' };
  const file = write(
    stage.path('predictions.json'),
    Object.entries(patches).map(([model_name_or_path, model_patch]) => ({
      instance_id,
      model_name_or_path,
      model_patch,
    })),
  );
  const python = execFileSync('python3', ['-c', 'import pytest, sys; print(sys.executable)'], { encoding: 'utf8' });
  const link = write(stage.path('bin/python-with-pytest'), `#!/bin/sh\nexec '${python.trim()}' "$@"\n`, 0o755);
  const gate = stage.gate('set-up');
  const setup = write(stage.path('bin/set-up'), `#!/bin/sh\n${gate.command}\n`, 0o755);
  const cli = stage.start(['grade', '--instance', instance, '--predictions', file, '--python', link, '--setup', setup]);
  const id = await cli.id();
  await gate.reached();
  await saveHistory('grade-prediction-in-flight', `${id}/prediction-1`, { waiting: true });
  gate.open();
  await finish('grade-predictions', cli);
  await saveHistory('grade-predictions-in-flight', id, { keep: 10 });
  await saveHistory('grade-prediction', `${id}/prediction-1`);
}
