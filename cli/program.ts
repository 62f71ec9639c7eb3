// Every command and flag.

import { Command, type CommandUnknownOpts } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { withExample } from './arguments/options.js';
import { addBisect } from './commands/bisect.js';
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
import { addLogs } from './commands/logs.js';
import { addOwners } from './commands/owners.js';
import { addPrepare } from './commands/prepare.js';
import { addRehearsal } from './commands/rehearsal.js';
import { addRepairSpecs } from './commands/repair-specs.js';
import { addReplay } from './commands/replay.js';
import { addReport } from './commands/report.js';
import { addRepos } from './commands/repos.js';
import { addResume } from './commands/resume.js';
import { addRun } from './commands/run.js';
import { addRuntime } from './commands/runtime.js';
import { addSession } from './commands/session.js';
import { addSkill } from './commands/skill.js';
import { addStatus } from './commands/status.js';
import { addTrend } from './commands/trend.js';
import { addTrust } from './commands/trust.js';
import { addWatch } from './commands/watch.js';
import { addWhy } from './commands/why.js';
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
withExample(
  program,
  'demo',
  'prepare psf/requests --rev v2.31.0',
  'run /tmp/concorde-e2e/test-requests',
  'why /tmp/concorde-e2e/test-requests',
);
program.addHelpText(
  'after',
  `
Exit status:
  0      there is a result, which may be a failed test
  1      there is an error, printed as {"error": {"code", "detail"}}
  2      the command line is malformed, and nothing was done
  3      there is a result, and one of the --fail flags rejects it
  128+n  the command got signal n; its work goes on, and \`resume\` follows it

Settings:
  CONCORDE_CHECKOUT          the Concorde under test (the checkout around here)
  CONCORDE_E2E_ROOT          where test projects go (<temporary directory>/concorde-e2e)
  CONCORDE_E2E_HOME          our database and logs (~/.local/state/concorde-e2e)
  CONCORDE_E2E_STORE         where campaigns are kept (<home>/store)
  CONCORDE_E2E_TEMPORAL      the temporal program (the PATH, then our cache)
  CONCORDE_E2E_PORT          the port of our Temporal server (a free one)
  CONCORDE_E2E_UI_PORT       the port of its UI (a free one)
  CONCORDE_E2E_IDLE_SECONDS  how long the runtime stays up with nothing to do (1800)
  CONCORDE_E2E_NOTICE        a sentence that every report carries
  TEMPORAL_ADDRESS           an outside Temporal service, in place of ours`,
);

const commandsByTask = {
  'Get started:': [addDemo, addDoctor, addRehearsal, addSkill],
  'Prepare a project:': [addRepos, addPrepare, addTrust, addRepairSpecs],
  'Run one test:': [addRun, addSession, addDogfood, addOwners, addCase, addGrade],
  'Find the cause:': [addWhy, addLogs, addWatch, addReplay, addDiagnose],
  'Measure a change:': [addCampaign, addCompare, addBisect, addTrend, addReport],
  'Follow and stop work:': [addStatus, addResume, addCancel, addClean],
  'Run the runtime and hosts:': [addRuntime, addWorker],
};
program.commandsGroup('Get started:').helpCommand(true);
for (const [task, commands] of Object.entries(commandsByTask)) {
  program.commandsGroup(task);
  for (const add of commands) add(program);
}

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
