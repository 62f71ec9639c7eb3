import type { Command } from 'commander';
import { redactorOfHome } from '../../features/evidence/redactor.js';
import { why } from '../../features/why/why.js';
import { TARGET, withExample } from '../arguments/options.js';
import { replying, success } from '../context/reply.js';
import { whyLines } from '../views/why.js';

export function addWhy(program: Command): void {
  const command = program
    .command('why')
    .description('give the verdict, its root cause, the evidence, and the commands to go on with')
    .argument('<target>', TARGET);
  withExample(command, 'why /tmp/concorde-e2e/test-requests', 'why campaign-20261008-060000-0a1b2c/7').action(
    replying((context, name) => {
      const result = why(context, name, redactorOfHome(context.home, context.environment));
      for (const line of whyLines(result)) context.screen.say(line);
      return success(result);
    }),
  );
}
