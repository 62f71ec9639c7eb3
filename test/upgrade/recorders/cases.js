import { execFileSync } from 'node:child_process';
import { campaignArgs, shellClaude, toyDataset } from '../../support/campaigns.js';
import { write } from '../../support/stage.js';

function pythonLink(stage) {
  const python = execFileSync('python3', ['-c', 'import pytest, sys; print(sys.executable)'], { encoding: 'utf8' });
  const link = stage.path('bin/python-with-pytest');
  write(link, `#!/bin/sh\nexec '${python.trim()}' "$@"\n`, 0o755);
  return link;
}

export async function cases({ stage, saveHistory, finish }) {
  const link = pythonLink(stage);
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

/** A campaign of a dataset, with one instance that is valid and one that cannot be fetched. */
export async function dataset({ stage, saveHistory, saveRecords, finish }) {
  const instance = toyDataset(stage, { valid: {}, unfetched: { base_commit: '1'.repeat(40) } });
  const tests = [{ type: 'case', name: 'toys', instance, python: pythonLink(stage) }];
  const args = campaignArgs(stage, { tests, concurrency: 2, retries: 1 });
  const { id, json } = await finish('campaign', stage.start(args, shellClaude(stage).env));
  await saveHistory('campaign-in-flight', id, { keep: 6 });
  await saveHistory('validation', `${id}/validation-2`);
  await saveHistory('validation-in-flight', `${id}/validation-2`, { cut: 6 });
  await saveHistory('validation-tried-again', `${id}/validation-1`);
  const report = ['report', json.directory, '--out', stage.path('scratch/report.html')];
  saveRecords('campaign-folder', [json.directory], { args: report, printed: await stage.ok(report) });
}

/** Its only check fails, so the task for the checks is closed. */
export async function checks({ stage, saveHistory, finish }) {
  const file = write(stage.fresh(), [{ id: 'check.red', module: 'module.pricing', argv: ['false'] }]);
  const gate = stage.gate('task-close');
  const args = ['--instance', stage.path('demo__cart-1.json'), '--python', pythonLink(stage), '--checks', file];
  const cli = stage.start(['case', 'run', ...args, '--name', 'checks', '--via', 'driver']);
  await gate.reached();
  await saveHistory('case-run-checks-in-flight', await cli.id(), { waiting: true });
  gate.open();
  await finish('case-run-checks', cli);
}
