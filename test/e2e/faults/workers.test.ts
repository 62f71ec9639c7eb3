/** @slow */
import { A_WORKER, DESCRIBE, faultTable, oneTrial, saying } from '../../support/plant.js';
import { useStage } from '../../support/use-stage.js';
import { configuredWorkers, fastPi } from '../../support/workers.js';

const stage = useStage();

const withWorkers = (options, env, limits) => oneTrial(stage, { env: { ...fastPi(stage, options), ...env }, limits });
const inWorker = (code, detail = '') => saying(code, detail, A_WORKER);
const OVERFLOW = { status: 400, message: 'prompt is too long: 250000 tokens > 200000 maximum' };

faultTable(stage, [
  [
    "a worker's result breaks its schema",
    'failed',
    'survey',
    inWorker('worker_result_invalid'),
    () => withWorkers({ invalid: true }),
  ],
  ['a worker is blocked', 'failed', 'survey', A_WORKER, () => withWorkers({ status: 'blocked' })],
  [
    'a describing worker gives up',
    'failed',
    DESCRIBE,
    A_WORKER,
    () => withWorkers({ status: 'failed', operation: 'code_to_spec' }),
  ],
  [
    'a worker writes outside its grant',
    'failed',
    'survey',
    inWorker('audit_violation', 'stray.txt'),
    () => withWorkers({ stray: 'stray.txt' }),
  ],
  [
    'a worker never repairs its work',
    'failed',
    DESCRIBE,
    'worker_output_invalid',
    () => withWorkers({ idle: true, operation: 'code_to_spec' }),
  ],
  [
    'one reviewer of the panel answers nonsense',
    'failed',
    'spec_panel',
    inWorker('worker_result_invalid'),
    () => withWorkers({ invalid: true, worker: 'reviewer2' }),
  ],
  [
    'pi refuses a flag',
    'failed',
    'survey',
    inWorker('pi_error', 'Unknown option'),
    () => withWorkers({ crash: 'Error: Unknown option: --bogus' }),
  ],
  [
    "a worker's context overflows",
    'failed',
    'survey',
    inWorker('pi_error', 'too long'),
    () => withWorkers({ error: OVERFLOW }),
  ],
  [
    "a worker hangs until Concorde's timeout",
    'failed',
    'survey',
    inWorker('worker_timeout'),
    () => withWorkers({ hang: true }, configuredWorkers(stage, { limits: { timeout_seconds: 1 } })),
  ],
  [
    "workers use up the test's own limit",
    'failed',
    'budget_spent',
    'budget_spent',
    () => withWorkers({ cost: 3 }, {}, { max_total_cost: 2 }),
  ],
]);
