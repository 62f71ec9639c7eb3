import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Attempt } from '../../domain/campaign/attempt.js';
import { isRunning } from '../../domain/campaign/no-result.js';
import { Execution } from '../../engine/executions/execution.js';
import { redactorOfHome } from '../../features/evidence/redactor.js';
import { printLogs } from '../../features/logs/print.js';
import { hasStep, stepKeys } from '../../features/logs/selection.js';
import { attemptToShow, unknownStep } from '../../features/logs/subject.js';
import type { Write } from '../../features/session/show.js';
import { TARGET, withExample } from '../arguments/options.js';
import type { Context } from '../context/context.js';
import { Interrupt } from '../context/interrupt.js';
import { replying, success } from '../context/reply.js';
import { LogsView } from '../views/logs.js';

const TICK_MS = 500;

/** Until the attempt has ended, or cannot go on, or the command is interrupted. */
async function followLogs({ home, runtime, screen }: Context, look: () => Attempt, view: LogsView): Promise<Attempt> {
  const interrupt = new Interrupt();
  for (; ; await sleep(TICK_MS)) {
    const attempt = look();
    await view.update(attempt);
    if (!isRunning(attempt) || interrupt.status !== null) return attempt;
    if (Execution.openIds(home).length === 0) continue;
    if (!runtime.isSupervised && runtime.wasStopped) {
      screen.say('The runtime was stopped. `concorde-e2e resume` goes on with the work.');
      return attempt;
    }
    await runtime.revive();
  }
}

export function addLogs(program: Command): void {
  const command = program
    .command('logs')
    .description("show the transcripts of sessions and workers with their tools' outputs, on stderr and as JSON")
    .argument('<target>', TARGET)
    .option('--follow', 'show new entries on stderr until the work has ended, then print')
    .option('--step <key>', "only a workflow's step, such as survey, or a part of a trial, such as prepare");
  withExample(
    command,
    'logs /tmp/concorde-e2e/test-requests --follow >/dev/null',
    'logs campaign-20261008-060000-0a1b2c/7 --step survey --quiet',
  ).action(
    replying(async (context, name, { follow, step }) => {
      const look = attemptToShow(context, name, step);
      const redact = redactorOfHome(context.home, context.environment);
      const view = new LogsView(context.screen, step, redact);
      const attempt = follow ? await followLogs(context, look, view) : look();
      if (step !== undefined && !hasStep(attempt, step)) throw unknownStep(name, step, stepKeys(attempt));
      if (!follow) await view.update(attempt);
      view.finish(attempt);
      return success((write: Write) => printLogs(attempt, step, redact, write));
    }),
  );
}
