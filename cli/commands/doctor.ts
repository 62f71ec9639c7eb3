import type { Command } from 'commander';
import { findCheckout } from '../../adapters/concorde/checkout.js';
import { workerConfiguration } from '../../adapters/concorde/workers.js';
import type { ResultOf } from '../../domain/results/index.js';
import { checkLines, runProbes } from '../../features/doctor/check.js';
import { machineProbes } from '../../features/doctor/machine.js';
import { withExample, withFollowOptions } from '../arguments/options.js';
import { replying, success } from '../context/reply.js';
import { execute } from '../following/execute.js';

/** The deep checks can do without these. */
const NOT_NEEDED = ['claude', 'claude_login', 'disk', 'root', 'worker_programs'];

export function addDoctor(program: Command): void {
  const command = program
    .command('doctor')
    .description('check, without spending anything, all that a real run needs')
    .option(
      '--deep',
      'also prepare the sample project, try all that we assume of Concorde, and launch a worker for free',
    )
    .option('--worker-model <model>', "check this model (default: the checkout's own configuration)");
  withExample(withFollowOptions(command), 'doctor --deep').action(
    replying(async (context, options) => {
      const { home, environment: env, screen } = context;
      const { workerModel, deep } = options;
      const runtime = (): Promise<string> =>
        context.runtime.start().then(() => `up at ${context.runtime.status().server?.address}`);
      const checks = await runProbes(machineProbes({ home, checkout: context.checkout, workerModel, env, runtime }));
      for (const line of checkLines(checks)) screen.say(line);
      const failures = checks.filter(({ passed }) => !passed).map(({ check }) => check);
      if (deep && failures.every((check) => NOT_NEEDED.includes(check))) {
        const checkout = findCheckout(context.checkout, env);
        const request = {
          command: 'doctor',
          checkout,
          workers: workerConfiguration(checkout, workerModel),
          checks,
        } as const;
        return execute(context, { request, holds: null }, options);
      }
      if (deep) screen.say('The deep checks need those mended first.');
      return success({ passed: failures.length === 0, checks } satisfies ResultOf<'doctor'>);
    }),
  );
}
