import { type Command, Option } from 'commander';
import { GRADE_SECONDS } from '../../domain/session/limits.js';
import { gradingOf, readPatch, requireReference } from '../../features/grade/request.js';
import { existingProject } from '../../system/files/paths.js';
import { matching, seconds, withExample, withFollowOptions, withGradingOptions } from '../arguments/options.js';
import { replying } from '../context/reply.js';
import { execute } from '../following/execute.js';

export function addGrade(program: Command): void {
  const command = withGradingOptions(program.command('grade'))
    .description("run a SWE-bench case's own tests on a project, in a throwaway worktree")
    .argument('<project>', "a Git repository that has the case's base commit")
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
    .option('--timeout <seconds>', 'how long the tests, and the set-up, may take', seconds, GRADE_SECONDS);
  withExample(
    withFollowOptions(command),
    'grade /tmp/concorde-e2e/test-flask --instance flask-4992.json --python ~/envs/flask/bin/python --pythonpath src',
    'grade . --instance verified.parquet --id sympy__sympy-24661 --python ~/envs/sympy/bin/python --validate',
  ).action(
    replying(async (context, path, options) => {
      const { ref, patch, validate, timeout } = options;
      const grading = await gradingOf(options, timeout, context.environment);
      if (validate) requireReference(grading);
      const subject = validate ? 'validate' : patch === undefined ? { ref } : { patch: readPatch(patch) };
      const request = { command: 'grade', project: existingProject(path), grading, subject } as const;
      return execute(context, { request, holds: null }, options);
    }),
  );
}
