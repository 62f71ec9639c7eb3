import { DESCRIBE, edited, faultTable, oneTrial, saying } from '../../support/plant.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();

function gated(point, word, options) {
  stage.gate(point, word);
  return oneTrial(stage, options);
}

const crashed = saying('gate_failed', 'code_to_spec', { step: DESCRIBE });

faultTable(stage, [
  [
    'every description fails, and the workflow ends ok',
    'failed',
    DESCRIBE,
    crashed,
    () => gated('code_to_spec', 'fail'),
  ],
  [
    'the same under Claude Code',
    'failed',
    DESCRIBE,
    crashed,
    () => gated('code_to_spec', 'fail', { test: { via: 'claude' } }),
  ],
  [
    'the same with allow_problems',
    'passed',
    'passed',
    null,
    () => gated('code_to_spec', 'fail', { test: { allow_problems: true } }),
  ],
  ['the survey is blocked', 'failed', 'survey', 'gate_blocked', () => gated('survey', 'block')],
  ['the panel fails', 'failed', 'spec_panel', 'gate_failed', () => gated('spec_panel', 'fail')],
  [
    'the delivery fails, with allow_problems',
    'failed',
    'delivery',
    'gate_failed',
    () => gated('delivery', 'fail', { test: { allow_problems: true } }),
  ],
  [
    'a step raises an exception',
    'failed',
    'survey',
    saying('unexpected_error', 'ZeroDivisionError'),
    () => oneTrial(stage, { env: edited(stage, 'execution/runner.py', 'if word == "block":', 'if 1 / 0:') }),
  ],
  [
    'a runner dies of an exception',
    'failed',
    'survey',
    saying('runner_crashed', 'ZeroDivisionError'),
    () =>
      oneTrial(stage, {
        env: edited(stage, 'execution/runner.py', 'result = self._result(outcome)', 'result = 1 / 0'),
      }),
  ],
  [
    "the workflow's script throws",
    'failed',
    'run_failed',
    saying('run_failed', 'needs args.module'),
    () => oneTrial(stage, { env: edited(stage, 'method/brownfield.js.in', 'if (!args.module)', 'if (args.module)') }),
  ],
  [
    "a step hangs until the trial's timeout",
    'failed',
    'timeout',
    'timeout',
    () => gated('survey', '', { limits: { timeout: 3 } }),
  ],
  [
    'a step hangs under Claude Code',
    'failed',
    'timeout',
    'timeout',
    () => gated('survey', '', { limits: { timeout: 6 }, test: { via: 'claude' } }),
  ],
  [
    'a sound workflow leaves what its judge refuses',
    'failed',
    'judge',
    saying('judge', 'status 1'),
    () => oneTrial(stage, { test: { judge: ['test', '-e', 'missing'] } }),
  ],
]);
