import type { Command } from 'commander';
import { groupBy } from '../../domain/common/lists.js';
import type { ResultOf } from '../../domain/results/index.js';
import { readDataset } from '../../features/grade/instances.js';
import { count as counted } from '../../report/shared/words.js';
import { expandHome } from '../../system/files/paths.js';
import { count, MAX_LISTED, matching, withExample } from '../arguments/options.js';
import { replying, success } from '../context/reply.js';

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const seedOf = (value: string): number => Number(matching(/^\d{1,15}$/, 'a whole number of up to 15 digits')(value));

export function addCaseList(group: Command): void {
  const command = group
    .command('list')
    .description("show and filter a file's instances")
    .argument('<file>', 'a JSON object, a JSON list, JSON Lines or Parquet')
    .option('--id <pattern>', "only this id, or those that fit a pattern such as 'django__*' (repeatable)", repeated)
    .option('--repo <owner/name>', 'only this repository, or those that fit a pattern (repeatable)', repeated)
    .option('--sample <count>', 'only so many of them, chosen at random', count(MAX_LISTED))
    .option('--seed <number>', 'which sample (default: 0)', seedOf)
    .hook('preAction', (self) => {
      const { sample, seed } = self.opts();
      if (seed !== undefined && sample === undefined) self.error("error: option '--seed' needs '--sample'");
    });
  withExample(
    command,
    'case list lite.parquet --repo pallets/flask',
    'case list lite.parquet --sample 20 --seed 1',
  ).action(
    replying(async ({ environment, screen }, file, { id: ids, repo: repos, sample, seed }) => {
      const selection = { ids, repos, sample, seed };
      const { total, instances, unusable } = await readDataset(expandHome(file, environment), selection);
      for (const [repository, { length }] of groupBy(instances, (one) => one.repository))
        screen.say(`${String(length).padStart(6)}  ${repository ?? '(no repository)'}`);
      for (const { error } of unusable) screen.say(error.message);
      screen.say(`${instances.length} of ${counted(total, 'instance')}`);
      return success({
        total,
        instances: instances.map((instance) => ({
          id: instance.id,
          repo: instance.repository,
          version: instance.version ?? instance.versionNumber ?? null,
          base_commit: instance.baseCommit,
          created_at: instance.createdAt ?? null,
          title: instance.statement?.trim().split(/\r?\n/, 1)[0] ?? null,
          fail_to_pass: instance.failToPass.length,
          pass_to_pass: instance.passToPass.length,
        })),
        unusable: unusable.map(({ id, error }) => ({ id, cause: error.message })),
      } satisfies ResultOf<'case list'>);
    }),
  );
}
