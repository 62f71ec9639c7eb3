// Flags that several commands share, and the checks that make a bad value a usage error.
import type { OptionValues } from 'commander';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { MODEL_NAME } from '../../domain/common/names.js';
import {
  DEFAULT_LIMITS,
  type Limits,
  limitsSchema,
  MAX_DOLLARS,
  MAX_ROUNDS,
  MAX_SECONDS,
  MAX_TOKENS,
  sessionCapOf,
} from '../../domain/session/limits.js';

export const TARGET = "an execution's id, a trial as <campaign>/<number>, a project or a kept folder";

export const MAX_LISTED = 1_000_000;

export function matching(pattern: RegExp, expected: string): (value: string) => string {
  return (value) => {
    if (pattern.test(value)) return value;
    throw new InvalidArgumentError(`Expected ${expected}.`);
  };
}

function amount(pattern: RegExp, most: number, expected: string): (value: string) => number {
  return (value) => {
    if (pattern.test(value) && Number(value) > 0 && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Expected ${expected} above 0 and up to ${most}.`);
  };
}

const DECIMAL = /^(\d+(\.\d*)?|\.\d+)$/;
export const seconds = amount(DECIMAL, MAX_SECONDS, 'a number of seconds');
export const secondsOrNone = (value: string): number =>
  DECIMAL.test(value) && Number(value) === 0 ? 0 : seconds(value);

export const rate = amount(DECIMAL, 1, 'a rate');
export const dollars = amount(DECIMAL, MAX_DOLLARS, 'an amount of dollars');
export const modelName = matching(MODEL_NAME, "a model's id or alias");
export const count = (most: number): ((value: string) => number) => amount(/^\d+$/, most, 'a whole number');
const countOrNone =
  (most: number): ((value: string) => number) =>
  (value) =>
    value === '0' ? 0 : count(most)(value);

export interface LimitOptions extends Omit<Limits, 'maxCost' | 'model'> {
  maxCost?: number;
  model?: string;
  record?: boolean;
}

export const withTotalLimitOptions = <Args extends unknown[], Options extends OptionValues>(
  command: Command<Args, Options>,
) =>
  command
    .option('--max-total-cost <dollars>', "a cap on all that it spends, with Concorde's workers", dollars)
    .option(
      '--max-unpriced-tokens <count>',
      'a cap on the tokens that workers use at a price of $0',
      count(MAX_TOKENS),
    );

/** Those of `sessionSettingsSchema`, for headless and live sessions alike. */
export const withSessionOptions = <Args extends unknown[], Options extends OptionValues>(
  command: Command<Args, Options>,
) => command.option('--model <model>', "the model of its sessions (default: Claude Code's own)", modelName);

export const withLimitOptions = <Args extends unknown[], Options extends OptionValues>(
  command: Command<Args, Options>,
) =>
  withSessionOptions(withTotalLimitOptions(command))
    .option('--rounds <count>', 'how many rounds the session may take', count(MAX_ROUNDS), DEFAULT_LIMITS.rounds)
    .option(
      '--timeout <seconds>',
      'how long the rounds together, or the driver, may take',
      seconds,
      DEFAULT_LIMITS.timeout,
    )
    .option(
      '--idle-timeout <seconds>',
      'how long a round may be silent with no tool or task at work',
      seconds,
      DEFAULT_LIMITS.idleTimeout,
    )
    .option(
      '--linger <seconds>',
      'how long Claude Code may take to exit after its last result',
      seconds,
      DEFAULT_LIMITS.linger,
    )
    .option(
      '--wait-limit <seconds>',
      'how long to wait for the runs that a round leaves behind',
      seconds,
      DEFAULT_LIMITS.waitLimit,
    )
    .option(
      '--retries <count>',
      'how often to wait and go on after an outage of the API',
      countOrNone(MAX_ROUNDS),
      DEFAULT_LIMITS.retries,
    )
    .option('--max-cost <dollars>', "a cap on the session's own cost", dollars);

export function limitsOf(options: LimitOptions): Limits {
  const limits = limitsSchema.parse({ maxCost: null, ...options });
  return { ...limits, maxCost: sessionCapOf(limits), ...(options.record === false && { unrecorded: true }) };
}

export const onlyOption = () =>
  new Option('--only <test>', 'only the test of this name (repeatable)').argParser<string[]>((name, earlier = []) => [
    ...earlier,
    name,
  ]);

export const recordOption = () => new Option('--no-record', 'leave no recording for `replay`');

export const withGradingOptions = <Args extends unknown[], Options extends OptionValues>(
  command: Command<Args, Options>,
) =>
  command
    .requiredOption('--instance <file>', 'a JSON object, a JSON list, JSON Lines or Parquet')
    .option('--id <instance_id>', 'which instance, if the file holds several')
    .option('--python <interpreter>', "the path of an interpreter with the case's dependencies (default: build one)")
    .option(
      '--pythonpath <folder>',
      'a folder of the project to import from, such as src (repeatable)',
      (folder, earlier: string[] = []) => [...earlier, folder],
    )
    .option('--setup <program>', 'run this in the grading worktree before the tests');

export const workerModelOption = () =>
  new Option('--worker-model <model>', "run every worker on this model (default: the checkout's own configuration)");

export interface FollowOptions {
  detach?: boolean;
  cancelOnExit?: boolean;
}

export const withFollowOptions = <Args extends unknown[], Options extends OptionValues>(
  command: Command<Args, Options>,
) =>
  command
    .addOption(new Option('--detach', 'print the id at once and leave the work running').conflicts('cancelOnExit'))
    .option('--cancel-on-exit', 'cancel the work if this command is interrupted or killed, as in CI');

export const withExample = <Args extends unknown[], Options extends OptionValues>(
  command: Command<Args, Options>,
  ...lines: string[]
) => command.addHelpText('after', `\nExample:\n${lines.map((line) => `  concorde-e2e ${line}`).join('\n')}`);
