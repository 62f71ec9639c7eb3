import { Argument, type Command } from 'commander';
import { playDemo } from '../../rehearsal/demo.js';
import { withExample } from '../arguments/options.js';
import { Interrupt } from '../context/interrupt.js';
import { replying, success } from '../context/reply.js';

export function addDemo(program: Command): void {
  const command = program
    .command('demo')
    .description('play every kind of test once, as a free rehearsal')
    .addArgument(
      new Argument(
        '[what]',
        'campaign: compare two revisions instead, and write the report; replay: record a failure, mend it, and show the fix for $0; bisect: find a bad commit among 16',
      ).choices(['campaign', 'replay', 'bisect']),
    )
    .option('--dir <directory>', 'where the rehearsal goes (default: a new temporary directory)');
  withExample(command, 'demo', 'demo campaign', 'demo replay', 'demo bisect').action(
    replying(async ({ environment, screen }, what, { dir }) => {
      const interrupt = new Interrupt();
      const audience = {
        quiet: screen.quiet,
        say: (line: string) => screen.say(line),
        hasLeft: () => interrupt.status !== null,
      };
      return success(await playDemo(what, dir, environment, audience));
    }),
  );
}
