// The flags that turn a campaign's result into an exit status, for CI.

import type { Command, OptionValues } from 'commander';
import type { GateOptions } from '../../domain/campaign/gate.js';
import { gateFailures } from '../../domain/campaign/gate.js';
import type { Summary } from '../../domain/campaign/summary.js';
import { isObject, type JsonObject } from '../../domain/common/json.js';
import type { Gate } from '../../domain/results/campaigns.js';
import type { Reply } from '../context/reply.js';
import type { Screen } from '../context/screen.js';
import { rate } from './options.js';

export const withGateOptions = <Args extends unknown[], Options extends OptionValues>(
  command: Command<Args, Options>,
) =>
  command
    .option('--fail-under <rate>', 'exit 3 if a test passes less often with some arm, as 0.8', rate)
    .option('--fail-on-regression', 'exit 3 if an arm is worse than the first');

const GATE_FAILED = 3;

export const hasGate = ({ failUnder, failOnRegression = false }: GateOptions): boolean =>
  failUnder !== undefined || failOnRegression;

/** Adds `gate` to a reply, with each reason for which CI should fail. */
export function gated(
  screen: Screen,
  reply: Reply,
  { cells, comparisons }: Pick<Summary, 'cells' | 'comparisons'>,
  options: GateOptions,
): Reply {
  const { failOnRegression } = options;
  if (!hasGate(options)) return reply;
  if (failOnRegression && comparisons.length === 0) screen.say('--fail-on-regression has no two arms to compare.');
  const failures = gateFailures({ cells, comparisons }, options);
  const json = { ...(reply.json as JsonObject), gate: { passed: failures.length === 0, failures } satisfies Gate };
  return { ...reply, json, status: failures.length === 0 ? 0 : GATE_FAILED };
}

/** For a command that follows a campaign, whose reply may be an error or an id instead. */
export function gatedIfSummary(screen: Screen, reply: Reply, options: GateOptions): Reply {
  if (isObject(reply.json) && 'cells' in reply.json)
    return gated(screen, reply, reply.json as unknown as Summary, options);
  if (reply.status === 0 && hasGate(options))
    screen.say('There is no result to gate yet. Give the --fail flags to `resume` or `report`.');
  return reply;
}
