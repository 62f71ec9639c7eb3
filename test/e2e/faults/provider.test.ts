/** @slow */
import { withFaultyApi } from '../../support/faulty-api.js';
import { A_WORKER, DESCRIBE, faultTable, oneTrial, saying } from '../../support/plant.js';
import { python } from '../../support/python.js';
import { useStage } from '../../support/use-stage.js';
import { claudeWorkers, configuredWorkers, fastPi, workersApi } from '../../support/workers.js';

const stage = useStage();

const ONE_RETRY = { limits: { retries: 1 } };

/** Real workers, and only they, meet the fault. */
const workersMeet = (fault, backend = configuredWorkers) =>
  withFaultyApi(
    stage,
    () => fault,
    ({ ANTHROPIC_BASE_URL: url }) =>
      oneTrial(stage, { env: { ...backend(stage, ONE_RETRY), ...workersApi(stage, url) } }),
  );

const sessionMeets = (fault) => withFaultyApi(stage, fault, (env) => oneTrial(stage, { env, test: { via: 'claude' } }));

const refused = (status, options, rest) =>
  oneTrial(stage, {
    ...rest,
    env: { ...fastPi(stage, { error: { status, message: 'No.' }, ...options }), ...rest?.env },
  });

const piError = (status, more) => saying('pi_error', `${status}`, { ...A_WORKER, ...more });
const claudeError = (status) => saying('claude_success', `${status}`, A_WORKER);
const NO_CREDIT = { status: 400, message: 'Your credit balance is too low' };

faultTable(stage, [
  ['pi workers get 401', 'unjudged', 'authentication', piError(401), () => workersMeet(401)],
  ['pi workers get 429', 'unjudged', 'api_unavailable', piError(429), () => workersMeet(429)],
  ['pi workers meet an outage', 'unjudged', 'api_unavailable', piError(503), () => workersMeet(503)],
  ["pi workers' answers are cut off", 'unjudged', 'api_unavailable', piError(''), () => workersMeet('cut')],
  ['pi workers name a model that is not served', 'unjudged', 'api_refused', piError(404), () => workersMeet(404)],
  ['Claude workers get 401', 'unjudged', 'authentication', claudeError(401), () => workersMeet(401, claudeWorkers)],
  ['Claude workers get 429', 'unjudged', 'api_unavailable', claudeError(429), () => workersMeet(429, claudeWorkers)],
  [
    'Claude workers meet an outage',
    'unjudged',
    'api_unavailable',
    claudeError(529),
    () => workersMeet(529, claudeWorkers),
  ],
  ['workers have no credit', 'unjudged', 'api_refused', piError('credit'), () => refused(400, { error: NO_CREDIT })],
  [
    'describing workers get 429, with allow_problems',
    'unjudged',
    'api_unavailable',
    piError(429, { step: DESCRIBE }),
    () => refused(429, { operation: 'code_to_spec' }, { test: { allow_problems: true } }),
  ],
  [
    'one reviewer gets 429',
    'unjudged',
    'api_unavailable',
    piError(429, { step: 'spec_panel' }),
    () => refused(429, { worker: 'reviewer2' }),
  ],
  ['each worker gets 429 once, and its retry works', 'passed', 'passed', null, () => refused(429, { rounds: 1 })],
  [
    "the trial's timeout comes while a worker waits for its retry",
    'unjudged',
    'api_unavailable',
    saying('api_unavailable', '429', A_WORKER),
    () => refused(429, {}, { limits: { timeout: 8 }, env: { STAND_IN_RETRY_SECONDS: undefined } }),
  ],
  [
    "a scenario's workers get 429",
    'unjudged',
    'api_unavailable',
    piError(429),
    () => refused(429, {}, { test: { type: 'dogfood', scenario: 'scaffold-crash' } }),
  ],
  [
    "a case's workers get 401",
    'unjudged',
    'authentication',
    piError(401),
    () =>
      refused(
        401,
        { operation: 'code_to_spec' },
        { test: { type: 'case', instance: stage.path('demo__cart-1.json'), python, via: 'driver' } },
      ),
  ],
  ['the session gets 401', 'unjudged', 'authentication', 'authentication', () => sessionMeets(() => 401)],
  [
    'the session gets 429',
    'unjudged',
    'api_unavailable',
    saying('api_unavailable', '429'),
    () => sessionMeets(() => 429),
  ],
  [
    'the session meets an outage',
    'unjudged',
    'api_unavailable',
    saying('api_unavailable', '529'),
    () => sessionMeets(() => 529),
  ],
  [
    'step agents alone get 429',
    'unjudged',
    'api_unavailable',
    saying('api_unavailable', '429'),
    () => sessionMeets((_count, isAgent) => (isAgent ? 429 : undefined)),
  ],
]);
