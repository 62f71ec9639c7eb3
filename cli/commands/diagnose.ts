import type { Command } from 'commander';
import { findCheckout } from '../../adapters/concorde/checkout.js';
import { ADOPTION_TASK } from '../../adapters/concorde/project.js';
import { primaryRoot } from '../../adapters/git/primary-root.js';
import { redactJson } from '../../domain/common/secrets.js';
import { diagnosisLines, diagnosisOfChain } from '../../domain/diagnosis/diagnosis.js';
import type { ResultOf } from '../../domain/results/index.js';
import { DEFAULT_LIMITS, totalLimitsSchema } from '../../domain/session/limits.js';
import { FINDING_FILE, planDiagnosis, stepsPaidAgain } from '../../features/diagnose/request.js';
import { redactorOfHome } from '../../features/evidence/redactor.js';
import { admitRun } from '../../features/run/admit.js';
import { projectNamed } from '../../features/targets/resolve.js';
import { existingProject } from '../../system/files/paths.js';
import { seconds, withExample, withFollowOptions, withTotalLimitOptions } from '../arguments/options.js';
import { replying, success } from '../context/reply.js';
import { execute } from '../following/execute.js';

export function addDiagnose(program: Command): void {
  const command = program
    .command('diagnose')
    .description(
      "say which side is at fault for a headless run's failed step, rerunning it through the driver if need be",
    )
    .argument('<target>', 'a project in which `run` failed, or the id of that run or trial')
    .option('--task <task>', 'the task of that run', ADOPTION_TASK)
    .option('--timeout <seconds>', 'how long the driver may take', seconds, DEFAULT_LIMITS.timeout)
    .option('--dry-run', 'list the steps that would be paid for again, and run none');
  withExample(
    withFollowOptions(withTotalLimitOptions(command)),
    'diagnose /tmp/concorde-e2e/test-requests --dry-run',
  ).action(
    replying((context, path, options) => {
      const { home, environment } = context;
      const { task, timeout } = options;
      const project = existingProject(projectNamed(context, path));
      const plan = planDiagnosis(home, {
        project,
        task,
        limits: { timeout, ...totalLimitsSchema.parse(options) },
        checkout: findCheckout(context.checkout, environment),
      });
      const { request } = plan;
      const { step, headless, rerun } = request;
      const finding = redactJson(plan.finding, redactorOfHome(home, environment));
      const known = finding && diagnosisOfChain(finding);
      if (known) {
        for (const line of diagnosisLines(known)) context.screen.say(line);
        return success({
          project,
          task,
          step,
          ...known,
          headless,
          ...(options.dryRun ? { paid_again: [] } : { driver: null }),
        } satisfies ResultOf<'diagnose'>);
      }
      if (options.dryRun) {
        const warning = 'Steps that the workflow has not reached yet are paid for too.';
        context.screen.say(warning);
        const root_cause = finding?.rootCause ?? null;
        return success({
          project,
          task,
          step,
          root_cause,
          headless,
          paid_again: stepsPaidAgain(request),
          warnings: [warning],
        } satisfies ResultOf<'diagnose'>);
      }
      const attachments = finding ? { [FINDING_FILE]: finding } : {};
      return execute(
        context,
        { request, holds: primaryRoot(project), attachments, admit: () => admitRun(rerun, environment) },
        options,
      );
    }),
  );
}
