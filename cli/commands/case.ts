import { type Command, Option } from 'commander';
import { requireUserSettings } from '../../adapters/claude/user-config.js';
import { findCheckout } from '../../adapters/concorde/checkout.js';
import { GRADE_SECONDS } from '../../domain/session/limits.js';
import { readChecks } from '../../features/case/checks-file.js';
import { admitCase, caseRequest } from '../../features/case/request.js';
import { gradingOf } from '../../features/grade/request.js';
import { expandHome, realPath } from '../../system/files/paths.js';
import {
  limitsOf,
  recordOption,
  seconds,
  withExample,
  withFollowOptions,
  withGradingOptions,
  withLimitOptions,
  workerModelOption,
} from '../arguments/options.js';
import { replying } from '../context/reply.js';
import { execute } from '../following/execute.js';
import { addCaseList } from './case-list.js';

export function addCase(program: Command): void {
  const example = 'case run --instance flask-4992.json --python ~/envs/flask/bin/python --pythonpath src';
  const group = withExample(program.command('case').description('SWE-bench cases, from start to end'), example);
  addCaseList(group);
  const command = withGradingOptions(group.command('run'))
    .description('validate a case, adopt its project, repair the Specs, have a session work on it, and grade that')
    .option('--name <name>', "the project is test-<name> (default: the instance's id)")
    .addOption(
      new Option('--without-concorde', 'the control: plain Claude Code in a plain clone').conflicts([
        'via',
        'workerModel',
        'checks',
      ]),
    )
    .addOption(new Option('--via <way>', 'how the adoption runs').choices(['claude', 'driver']).default('claude'))
    .addOption(workerModelOption())
    .option('--checks <file>', "the project's checks, as JSON (default: those that the adoption proposes)")
    .addOption(recordOption())
    .option('--user-config', 'let the sessions have your own CLAUDE.md, skills, hooks, plugins and permission mode')
    .option(
      '--predictions <file>',
      "the .jsonl or .json file that gets the change (default: one among the project's logs)",
    )
    .option('--label <name>', "the prediction's model_name_or_path")
    .option('--grade-timeout <seconds>', 'how long one run of the tests may take', seconds, GRADE_SECONDS);
  withExample(withFollowOptions(withLimitOptions(command)), example, `${example} --without-concorde`).action(
    replying(async (context, options) => {
      const { environment } = context;
      const grading = await gradingOf(options, options.gradeTimeout, environment);
      const checkout = options.withoutConcorde ? null : findCheckout(context.checkout, environment);
      const limits = { ...limitsOf(options), ...(!options.userConfig && { isolated: true }) };
      const checks =
        options.checks === undefined ? 'proposed' : await readChecks(realPath(expandHome(options.checks, environment)));
      const request = caseRequest({ grading, limits, checkout, checks }, options, environment);
      const admit = async (): Promise<void> => {
        if (limits.isolated) await requireUserSettings(environment);
        await admitCase(request, environment);
      };
      return execute(context, { request, holds: request.project, admit }, options);
    }),
  );
}
