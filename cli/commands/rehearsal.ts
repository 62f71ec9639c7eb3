import type { Command } from 'commander';
import { rehearsalDown } from '../../rehearsal/down.js';
import { rehearsalUp } from '../../rehearsal/up.js';
import { withExample } from '../arguments/options.js';
import { replying, success } from '../context/reply.js';

export function addRehearsal(program: Command): void {
  const group = program
    .command('rehearsal')
    .description('a stand-in Concorde, a scripted model and a sample project, to try commands for free');
  withExample(group, 'rehearsal up /tmp/rehearsal');

  const up = group
    .command('up')
    .description('build and start a rehearsal, and print the variables that select it')
    .argument('<directory>', 'a new or empty one, or an earlier rehearsal');
  withExample(up, 'rehearsal up /tmp/rehearsal').action(
    replying(async ({ environment, screen }, directory) =>
      success(await rehearsalUp(directory, environment, (line) => screen.say(line))),
    ),
  );

  const down = group
    .command('down')
    .description("end all of a rehearsal's processes, and keep its files")
    .argument('<directory>');
  withExample(down, 'rehearsal down /tmp/rehearsal').action(
    replying(async ({ environment }, directory) => success(await rehearsalDown(directory, environment))),
  );
}
