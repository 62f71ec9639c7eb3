import type { Command } from 'commander';
import { findCheckout } from '../../adapters/concorde/checkout.js';
import { installSkill } from '../../features/skill/install.js';
import { existingProject } from '../../system/files/paths.js';
import { withExample } from '../arguments/options.js';
import { replying, success } from '../context/reply.js';

export function addSkill(program: Command): void {
  const group = withExample(
    program.command('skill').description('teach Claude Code to use this tool'),
    'skill install',
  );
  const command = group
    .command('install')
    .description("put this tool's Claude Code skill into a checkout's .claude/skills")
    .argument('[directory]', 'where you work with Claude Code (default: the checkout)');
  withExample(command, 'skill install', 'skill install ~').action(
    replying(({ checkout, environment }, directory) =>
      success(installSkill(directory === undefined ? findCheckout(checkout, environment) : existingProject(directory))),
    ),
  );
}
