import type { Command } from 'commander';
import { redactAll } from '../../domain/common/redaction.js';
import type { ResultOf } from '../../domain/results/index.js';
import { redactorOfHome } from '../../features/evidence/redactor.js';
import { trendNamed } from '../../features/trend/trend.js';
import { trendLines } from '../../report/trend.js';
import { count, MAX_LISTED, withExample } from '../arguments/options.js';
import { replying, success } from '../context/reply.js';

export function addTrend(program: Command): void {
  const command = program
    .command('trend')
    .description("show each test's rate, cost and time over the campaigns of one name, and where a rate dropped")
    .argument('<name>', "the campaigns' name, or the id or directory of one of them")
    .option('--limit <count>', 'only the newest so many campaigns', count(MAX_LISTED));
  withExample(command, 'trend nightly --limit 30').action(
    replying(({ home, environment, screen }, name, { limit }) => {
      const trend = redactAll(trendNamed(home, name, environment, limit), redactorOfHome(home, environment));
      for (const line of trendLines(trend)) screen.say(line);
      return success(trend satisfies ResultOf<'trend'>);
    }),
  );
}
