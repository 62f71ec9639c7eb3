import type { Command } from 'commander';
import { configurationFile } from '../../adapters/claude/trust.js';
import { realPath } from '../../system/files/paths.js';
import { withExample, withFollowOptions } from '../arguments/options.js';
import { replying } from '../context/reply.js';
import { execute } from '../following/execute.js';

export function addTrust(program: Command): void {
  const command = program
    .command('trust')
    .description("mark projects as trusted in Claude Code's configuration, for interactive sessions")
    .argument('<project...>', 'a directory in each repository');
  withExample(withFollowOptions(command), 'trust /tmp/concorde-e2e/test-requests').action(
    replying((context, projects, options) => {
      const config = configurationFile(context.environment);
      return execute(
        context,
        { request: { command: 'trust', config, directories: projects.map(realPath) }, holds: null },
        options,
      );
    }),
  );
}
