// The flags that turn a verdict or a campaign's result into an exit status, for CI.

import { type Command, Option, type OptionValues } from 'commander';
import type { Gated, GateOptions } from '../../domain/campaign/gate.js';
import { gateFailures } from '../../domain/campaign/gate.js';
import type { Summary } from '../../domain/campaign/summary.js';
import { isObject, type JsonObject } from '../../domain/common/json.js';
import { isSecondTry, NO_STEP_RAN } from '../../domain/concorde/workflow-run.js';
import type { Gate } from '../../domain/results/shared.js';
import type { Execution } from '../../engine/executions/execution.js';
import { verdictOfExecution } from '../../features/targets/attempts.js';
import type { Reply } from '../context/reply.js';
import type { Screen } from '../context/screen.js';
import { rate } from './options.js';

export const withRateGate = <Args extends unknown[], Options extends OptionValues>(command: Command<Args, Options>) =>
  command.option(
    '--fail-under <rate>',
    'exit 3 if a test passes less often with some arm, as 0.8; for one run, give 1',
    rate,
  );

export const changeOption = () => new Option('--fail-on-change', 'exit 3 if a replay is not the same as its recording');

export const withGateOptions = <Args extends unknown[], Options extends OptionValues>(
  command: Command<Args, Options>,
) =>
  withRateGate(command)
    .option('--fail-on-regression', 'exit 3 if an arm is worse than the first')
    .addOption(changeOption());

const GATE_FAILED = 3;

export const hasGate = ({ failUnder, failOnRegression = false, failOnChange = false }: GateOptions): boolean =>
  failUnder !== undefined || failOnRegression || failOnChange;

/** Adds `gate` to a reply, with each reason for which CI should fail. */
export function gated(screen: Screen, reply: Reply, figures: Gated, options: GateOptions): Reply {
  const [{ comparisons, replays }, { failOnRegression, failOnChange }] = [figures, options];
  if (!hasGate(options)) return reply;
  if (failOnRegression && comparisons.length === 0) screen.say('--fail-on-regression has no two arms to compare.');
  if (failOnChange && !replays?.length) screen.say('--fail-on-change has no replay to look at.');
  return withGate(reply, gateFailures(figures, options));
}

function withGate(reply: Reply, failures: string[]): Reply {
  const json = { ...(reply.json as JsonObject), gate: { passed: failures.length === 0, failures } satisfies Gate };
  return { ...reply, json, status: failures.length === 0 ? 0 : GATE_FAILED };
}

const NO_RESULT_YET = 'There is no result to gate yet. Give the --fail flags to `resume` or `report`.';

/** For one run, which passes the gate only if its verdict is passed. An error keeps its own status. */
export function gatedByVerdict(
  screen: Screen,
  reply: Reply,
  execution: Execution,
  options: GateOptions & { detach?: boolean },
): Reply {
  if (!hasGate(options) || reply.status !== 0) return reply;
  if (options.detach) {
    screen.say(NO_RESULT_YET);
    return reply;
  }
  const { status, detail } = verdictOfExecution(execution);
  if (execution.record.request.command === 'replay')
    return withGate(reply, (reply.json as JsonObject).replay === 'same' ? [] : [detail]);
  if (status !== 'passed') return withGate(reply, [`The run is ${status}: ${detail}`]);
  const isUntested = (reply.json as JsonObject).steps_run === 0 && isSecondTry(execution.request('run'));
  return withGate(reply, isUntested ? [NO_STEP_RAN] : []);
}

/** For a command that follows a campaign, whose reply may be an error or an id instead. */
export function gatedIfSummary(screen: Screen, reply: Reply, options: GateOptions): Reply {
  if (isObject(reply.json) && 'cells' in reply.json)
    return gated(screen, reply, reply.json as unknown as Summary, options);
  const isBisection = isObject(reply.json) && 'candidates' in reply.json;
  if (reply.status === 0 && hasGate(options))
    screen.say(isBisection ? 'The --fail flags do nothing for a bisection. Read its `state`.' : NO_RESULT_YET);
  return reply;
}
