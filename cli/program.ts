// Every command and flag.
import { Command, type CommandUnknownOpts } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { withExample } from './arguments/options.js';
import { addCampaign } from './commands/campaign.js';
import { addCancel } from './commands/cancel.js';
import { addCase } from './commands/case.js';
import { addClean } from './commands/clean.js';
import { addCompare } from './commands/compare.js';
import { addDemo } from './commands/demo.js';
import { addDiagnose } from './commands/diagnose.js';
import { addDoctor } from './commands/doctor.js';
import { addDogfood } from './commands/dogfood.js';
import { addGrade } from './commands/grade.js';
import { addOwners } from './commands/owners.js';
import { addPrepare } from './commands/prepare.js';
import { addRehearsal } from './commands/rehearsal.js';
import { addRepairSpecs } from './commands/repair-specs.js';
import { addReport } from './commands/report.js';
import { addRepos } from './commands/repos.js';
import { addResume } from './commands/resume.js';
import { addRun } from './commands/run.js';
import { addRuntime } from './commands/runtime.js';
import { addSession } from './commands/session.js';
import { addStatus } from './commands/status.js';
import { addTrust } from './commands/trust.js';
import { addWatch } from './commands/watch.js';
import { addWorker } from './commands/worker.js';

const USAGE_ERROR = 2;

export const program = new Command('concorde-e2e')
  .description(
    'Tests Concorde end to end, with real Claude Code sessions on real repositories. Each command prints one JSON object.',
  )
  .version(manifest.version, '--version')
  // Otherwise a prompt that looks like one of the program's own flags would be taken for it.
  .enablePositionalOptions()
  .showHelpAfterError()
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : USAGE_ERROR));
withExample(program, 'demo', 'prepare psf/requests --rev v2.31.0', 'run /tmp/concorde-e2e/test-requests');

const commands = [
  addRepos,
  addPrepare,
  addTrust,
  addRun,
  addWatch,
  addSession,
  addOwners,
  addDogfood,
  addRepairSpecs,
  addGrade,
  addCase,
  addCampaign,
  addCompare,
  addReport,
  addDiagnose,
  addDoctor,
  addStatus,
  addResume,
  addCancel,
  addClean,
  addRuntime,
  addWorker,
  addRehearsal,
  addDemo,
];
for (const add of commands) add(program);

/** These may stand before or after any command's name. */
function addCommonOptions(command: CommandUnknownOpts): void {
  command
    .option(
      '--checkout <directory>',
      'the Concorde under test (default: CONCORDE_CHECKOUT, else the checkout around here)',
    )
    .option('--quiet', 'print no progress on stderr');
  for (const subcommand of command.commands) addCommonOptions(subcommand);
}
addCommonOptions(program);
