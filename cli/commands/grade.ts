import { availableParallelism } from 'node:os';
import { type Command, Option } from 'commander';
import { GRADE_SECONDS } from '../../domain/session/limits.js';
import { gradingOf, readPatch, requireReference } from '../../features/grade/request.js';
import { predictionsSubmission } from '../../features/predictions/request.js';
import { existingProject } from '../../system/files/paths.js';
import { count, matching, seconds, withExample, withFollowOptions, withGradingOptions } from '../arguments/options.js';
import { replying } from '../context/reply.js';
import { execute } from '../following/execute.js';

const MAX_CONCURRENCY = 500;
const MAX_DEFAULT_CONCURRENCY = 8;

export function addGrade(program: Command): void {
  const command = withGradingOptions(program.command('grade'))
    .description("run a SWE-bench case's own tests on a project, in a throwaway worktree")
    .argument('[project]', "a Git repository that has the case's base commit; --predictions needs none")
    .addOption(
      new Option('--ref <ref>', 'what to grade')
        .argParser(matching(/^[^-]/, 'a branch, a tag or a commit'))
        .default('main'),
    )
    .addOption(new Option('--patch <file>', 'grade this patch on the base commit').conflicts('ref'))
    .addOption(
      new Option(
        '--validate',
        'check that the case is unresolved at its base commit and resolved with its own patch',
      ).conflicts(['ref', 'patch']),
    )
    .addOption(
      new Option(
        '--predictions <file>',
        "grade every patch of this predictions file, each on its instance's base commit",
      ).conflicts(['ref', 'patch', 'validate']),
    )
    .option(
      '--concurrency <n>',
      `how many predictions to grade at a time (default: one a processor, up to ${MAX_DEFAULT_CONCURRENCY})`,
      count(MAX_CONCURRENCY),
    )
    .option('--timeout <seconds>', 'how long the tests, and the set-up, may take', seconds, GRADE_SECONDS)
    .hook('preAction', (self) => {
      const { predictions, concurrency } = self.opts();
      if (predictions !== undefined) return;
      if (self.args.length === 0) self.error("error: missing required argument 'project'");
      if (concurrency !== undefined) self.error("error: option '--concurrency' needs '--predictions'");
    });
  withExample(
    withFollowOptions(command),
    'grade /tmp/concorde-e2e/test-flask --instance flask-4992.json --python ~/envs/flask/bin/python --pythonpath src',
    'grade . --instance verified.parquet --id sympy__sympy-24661 --python ~/envs/sympy/bin/python --validate',
    'grade --instance lite.parquet --predictions predictions.jsonl',
  ).action(
    replying(async (context, path, options) => {
      const { ref, patch, validate, timeout, predictions } = options;
      if (predictions !== undefined) {
        const { concurrency = Math.min(availableParallelism(), MAX_DEFAULT_CONCURRENCY) } = options;
        const project = path === undefined ? null : existingProject(path);
        const work = await predictionsSubmission(
          project,
          { ...options, predictions, concurrency },
          context.environment,
        );
        return execute(context, work, options);
      }
      const grading = await gradingOf(options, timeout, context.environment);
      if (validate) requireReference(grading);
      const subject = validate ? 'validate' : patch === undefined ? { ref } : { patch: readPatch(patch) };
      const request = { command: 'grade', project: existingProject(path as string), grading, subject } as const;
      return execute(context, { request, holds: null }, options);
    }),
  );
}
