// The command lines that set a project up, as a user types them.

import type { Argv } from '../../domain/protocol/job.js';
import { installerOf } from './checkout.js';
import { launcherOf, ROOT_MODULE } from './project.js';

export const BUILD_COMMAND: Argv = ['python3', 'scripts/concorde.py', 'build'];

export const installCommand = (checkout: string, project: string, develop = false): Argv => [
  'python3',
  installerOf(checkout),
  project,
  ...(develop ? ['--develop'] : []),
  '--without-d2',
];

export const proposeCommand = (project: string, name: string, python: string | null): Argv => [
  launcherOf(project),
  ...['init', '--propose', '--name', name],
  ...(python === null ? [] : ['--python', python]),
];

export const applyCommand = (project: string, proposal: string): Argv => [
  launcherOf(project),
  'init',
  '--apply',
  '--proposal',
  proposal,
];

export const openTaskCommand = (project: string, task: string, goal: string, modules = [ROOT_MODULE]): Argv => [
  launcherOf(project),
  ...['task', 'open', task, '--goal', goal, '--modules', modules.join(',')],
];
