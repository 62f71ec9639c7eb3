import { copyFileSync, cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { scenariosOf } from '../adapters/concorde/checkout.js';
import { commitAll, git } from '../adapters/git/git.js';
import { E2eError, messageOf } from '../domain/common/errors.js';
import type { Environment } from '../domain/common/secrets.js';
import type { ResultOf } from '../domain/results/index.js';
import { readRecord, writeRecord } from '../system/files/json.js';
import { packageFile } from '../system/files/package.js';
import { exists, isDirectory, namesIn } from '../system/files/paths.js';
import { runCommand } from '../system/processes/command.js';
import { rehearsalEnvironment } from './environment.js';
import { type Layout, layoutOf, SAMPLE } from './layout.js';
import { ownPi } from './pi.js';
import { linkPrograms } from './programs.js';
import { writeSampleCase } from './sample-case.js';
import { startScriptedModel } from './scripted-model.js';
import { connectWorkers, useClaudeBackend } from './workers.js';

function copyTemplate(template: string, target: string): void {
  rmSync(target, { recursive: true, force: true });
  cpSync(packageFile('rehearsal', template), target, {
    recursive: true,
    filter: (path) => basename(path) !== '__pycache__',
  });
  if (template === 'concorde') cpSync(packageFile('scenarios'), scenariosOf(target), { recursive: true });
  // npm leaves .gitignore files out of a package, so the templates have them without the dot.
  for (const path of readdirSync(target, { recursive: true, encoding: 'utf8' })) {
    if (basename(path) === 'gitignore') renameSync(join(target, path), join(target, dirname(path), '.gitignore'));
  }
}

async function build(layout: Layout, hasPi: boolean, env: Environment): Promise<void> {
  mkdirSync(layout.claudeConfig, { recursive: true });
  copyFileSync(packageFile('rehearsal/concorde/models.example.json'), layout.modelMap);
  const settings = {
    'user.name': 'Rehearsal',
    'user.email': 'rehearsal@example.invalid',
    [`url.${layout.sample}.insteadOf`]: `https://github.com/${SAMPLE.repository}.git`,
  };
  for (const setting of Object.entries(settings))
    await git(['config', '--file', layout.gitConfig, ...setting], layout.directory, env);
  copyTemplate('concorde', layout.checkout);
  copyTemplate('sample', layout.sample);
  if (!hasPi) useClaudeBackend(layout.checkout);
  await Promise.all([commitAll(layout.checkout, env), commitAll(layout.sample, env)]);
  await git(['tag', SAMPLE.rev], layout.sample, env);
  await runCommand(['python3', 'scripts/concorde.py', 'build'], { cwd: layout.checkout, env });
}

/** Builds a rehearsal and starts its model. Of an earlier one it keeps all files, and only starts the model again. */
export async function rehearsalUp(
  directory: string,
  caller: Environment,
  say: (line: string) => void,
): Promise<ResultOf<'rehearsal up'>> {
  const layout = layoutOf(directory);
  const isFree = !exists(layout.directory) || (isDirectory(layout.directory) && namesIn(layout.directory).length === 0);
  if (!isFree && !existsSync(layout.record)) {
    throw new E2eError('invalid_input', `${layout.directory} holds something else. Give a new or empty directory.`);
  }
  if (layout.directory.includes(':')) {
    throw new E2eError(
      'invalid_input',
      `${layout.directory} holds a colon, so it cannot go on the PATH. Give another directory.`,
    );
  }
  mkdirSync(layout.directory, { recursive: true });
  if (isFree) writeRecord(layout.record, { version: 1, built: false });
  await linkPrograms(layout.bin, caller, say);
  const isBuilt = readRecord<{ built: boolean }>(layout.record)?.built;
  const pi = await ownPi(caller, say).catch((error: unknown) => {
    const consequence = isBuilt ? 'Only workers on the `claude` backend will run' : 'Workers will run on Claude Code';
    say(`${consequence}, since pi cannot be had: ${messageOf(error)}`);
    return null;
  });
  if (!isBuilt) {
    await build(layout, pi !== null, { ...caller, ...rehearsalEnvironment(layout, '', caller) });
    writeRecord(layout.record, { version: 1, built: true });
  }
  const modelUrl = await startScriptedModel(layout);
  connectWorkers(layout, pi, modelUrl);
  const env = rehearsalEnvironment(layout, modelUrl, caller);
  if (!existsSync(layout.instance)) await writeSampleCase(layout, { ...caller, ...env });
  return { env, ...SAMPLE, instance: layout.instance };
}
