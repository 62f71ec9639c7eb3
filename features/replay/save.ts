// Writes a recording where it can be committed.
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { forGit } from '../../adapters/git/git.js';
import { E2eError, errnoOf, messageOf } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { RecordedSource } from '../../domain/recording/recording.js';
import type { ResultOf } from '../../domain/results/index.js';
import { sum } from '../../domain/statistics/statistics.js';
import { exists } from '../../system/files/paths.js';
import { withTemporaryFolder } from '../../system/files/temporary-folder.js';
import { commandBytes } from '../../system/processes/command.js';
import { readRecording } from '../recording/file.js';
import { packOf, stageSource } from '../recording/source.js';

export interface SaveOptions {
  name?: string;
  force?: boolean;
}

const packed = (source: RecordedSource, file: string, caller: Environment): Promise<Buffer> =>
  withTemporaryFolder(async (folder) => {
    await stageSource(folder, source, file, caller);
    const env = { ...forGit(caller), GIT_DIR: folder };
    return commandBytes(['git', 'pack-objects', '-q', '--revs', '--stdout'], { cwd: folder, env, input: 'main\n' });
  });

export async function saveRecording(
  file: string,
  directory: string,
  { name, force }: SaveOptions,
  caller: Environment,
): Promise<ResultOf<'replay save'>> {
  if (directory.endsWith('.jsonl'))
    throw new E2eError('invalid_input', `${directory} is to be a folder. Give the file's name with --name.`);
  const { header, conversations, digest } = await readRecording(file);
  const { command, project, outcome } = header;
  const usual = `${basename(project.directory).replace(/^test-/, '')}-${command.name.split(' ')[0]}-${digest.slice(0, 6)}`;
  const target = join(resolve(directory), `${(name ?? usual).replace(/\.jsonl$/, '')}.jsonl`);
  if (exists(target) && !force && (await readRecording(target).catch(() => null))?.digest !== digest)
    throw new E2eError('invalid_input', `${target} exists already. Choose another --name, or replace it with --force.`);
  const { repository, commit } = project.source;
  const pack = repository === null && commit !== null ? packOf(target, commit) : null;
  const bytes = pack !== null && !exists(pack) ? await packed(project.source, file, caller) : null;
  try {
    mkdirSync(directory, { recursive: true });
    if (pack && bytes) writeFileSync(pack, bytes);
    if (target !== file) copyFileSync(file, target);
  } catch (error) {
    if (errnoOf(error) === undefined) throw error;
    throw new E2eError('invalid_input', `The recording cannot be written to ${directory}: ${messageOf(error)}.`);
  }
  const answers = sum(conversations.map(({ turns }) => turns.length));
  return {
    files: [target, ...(pack ? [pack] : [])],
    command: command.name,
    verdict: outcome.verdict.status,
    answers,
    project_files: project.files.map(({ path }) => path),
  };
}
