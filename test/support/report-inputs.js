// Made-up events, attempts and summaries.
import { writeFileSync } from 'node:fs';

export const START = Date.UTC(2026, 0, 5, 22);

export const HOSTILE =
  '</script><!--<script><img src="http://127.0.0.1:9/x" onerror="window.hacked=1">\'"&amp; ]]> \u0000\u001b\ufffe\ud800\u202e' +
  ' | `code` **bold** [link](http://127.0.0.1:9/y) @someone #12\n# heading';

export const init = {
  type: 'system',
  subtype: 'init',
  session_id: 's1',
  model: 'model-1',
  claude_code_version: '2.1.358',
};

export const model = (id, block, more = {}) => ({
  type: 'assistant',
  message: {
    id,
    model: 'model-1',
    content: [block],
    usage: { input_tokens: 100, cache_read_input_tokens: 800, cache_creation_input_tokens: 50, output_tokens: 1 },
  },
  ...more,
});

export const says = (id, text, more) => model(id, { type: 'text', text }, more);

export const calls = (id, call, input, name = 'Bash') => model(id, { type: 'tool_use', id: call, name, input });

export const answers = (call, content, is_error = false) => ({
  type: 'user',
  message: { content: [{ type: 'tool_result', tool_use_id: call, content, is_error }] },
});

export const result = (total_cost_usd) => ({ type: 'result', subtype: 'success', num_turns: 1, total_cost_usd });

/** A string is written as it is. */
export function writeLog(file, events) {
  writeFileSync(file, events.map((event) => (typeof event === 'string' ? event : JSON.stringify(event))).join('\n'));
  return file;
}

export const transcriptOf = (file, message = 'Fix the discount.', name = 'main') => ({
  name,
  logs: [{ file, message }],
});

export const attemptOf = (fields = {}) => ({
  version: 1,
  status: 'passed',
  cause: 'passed',
  detail: '',
  checks: [],
  trial: 1,
  attempt: 1,
  test: 'discount',
  arm: 'main',
  repeat: 1,
  host: 'builder',
  directory: '/projects/cart',
  startedAt: START,
  endedAt: START + 200_000,
  costUsd: 0.5,
  isCostComplete: true,
  workersCostUsd: null,
  timeline: [],
  transcripts: [],
  ...fields,
});

export const link = (code, detail, ...causes) => ({ code, detail, causes });

export const workerOf = (fields = {}) => ({
  id: 'w-1',
  run: 'r-1',
  operation: 'code_to_spec',
  name: 'code_to_spec',
  modules: ['module.cart'],
  backend: 'pi',
  model: 'fast',
  local_model: 'local/m',
  status: 'ok',
  started_at: new Date(START + 50_000).toISOString(),
  ended_at: new Date(START + 100_000).toISOString(),
  rounds: 2,
  tokens: { input: 3000, output: 300, cache_read: 0, cache_write: 0 },
  cost_usd: 0.75,
  unpriced_tokens: 0,
  usage_complete: true,
  exit: 0,
  transient_error: null,
  error: null,
  transcript: null,
  folder: '/projects/cart/workers/w-1',
  ...fields,
});

/** Events of Claude Code's as the lines of pi's session file. */
export function inPiFormat(events) {
  const usage = { input: 100, output: 10, cacheRead: 800, cacheWrite: 50, cost: { total: 0.01 } };
  const messageOf = ({ content: [block] }) => {
    if (block.type === 'tool_result') {
      const content = [{ type: 'text', text: block.content }];
      return { role: 'toolResult', toolCallId: block.tool_use_id, content, isError: block.is_error };
    }
    const call = { type: 'toolCall', id: block.id, name: block.name, arguments: block.input };
    return { role: 'assistant', model: 'm', usage, content: [block.type === 'tool_use' ? call : block] };
  };
  const messages = events
    .filter(({ message }) => message)
    .map(({ message, timestamp }, id) => ({ type: 'message', id: `e${id}`, timestamp, message: messageOf(message) }));
  return [{ type: 'session', version: 3, id: 'pi-1' }, ...messages];
}

/** The fields of an attempt that has these workers. */
export const withWorkers = (workers, transcripts = []) => ({
  workers,
  workersCostUsd: known(workers.map(({ cost_usd }) => cost_usd)),
  transcripts: [
    ...transcripts,
    ...workers
      .filter(({ transcript }) => transcript)
      .map(({ id, operation, transcript }) => ({ ...transcriptOf(transcript, null, operation), worker: id })),
  ],
});

/** Its second worker failed. That worker's transcript is written to `file`. */
export const failedTrial = (file) =>
  attemptOf({
    status: 'failed',
    cause: 'describe:module.cart',
    detail: 'A step failed.',
    rootCause: {
      code: 'check_failed',
      detail: 'No module named cart.',
      step: 'describe:module.cart',
      worker: 'w-2',
      evidence: ['/projects/cart/result.json'],
    },
    setup: {
      models: ['model-1'],
      agentModels: [],
      workerModels: { 'survey/survey': ['local/m'], 'code_to_spec/code_to_spec': ['local/m'] },
      versions: { 'Claude Code': '2.1.358', pi: '1.10.0' },
    },
    ...withWorkers([
      workerOf({ operation: 'survey', name: 'survey', modules: [] }),
      workerOf({
        id: 'w-2',
        status: 'failed',
        error: link('worker_failed', 'It gave up.', link('check_failed', 'No module named cart.')),
        transcript: writeLog(file, inPiFormat([says('m1', 'I cannot import it.')])),
      }),
    ]),
  });

const known = (amounts) => amounts.reduce((sum, amount) => sum + amount, 0) || null;

function costsOf(attempts) {
  const [sessions, workers] = ['costUsd', 'workersCostUsd'].map((field) => known(attempts.map((one) => one[field])));
  return {
    cost_usd: sessions,
    workers_cost_usd: workers,
    total_cost_usd: known([sessions, workers]),
    unpriced_tokens: known(attempts.flatMap((one) => one.workers ?? []).map((one) => one.unpriced_tokens)) ?? 0,
  };
}

const having = (results, wanted) => results.filter(({ status }) => status === wanted).length;

const countsOf = (results) => ({
  passed: having(results, 'passed'),
  failed: having(results, 'failed'),
  unjudged: having(results, 'unjudged'),
  pending: 0,
  retried: 0,
});

// The renderers only show the statistics, so rough ones do.
function cellOf(test, arm, results) {
  const counts = countsOf(results);
  const judged = counts.passed + counts.failed;
  const rate = judged > 0 ? counts.passed / judged : null;
  const byK = (chance) => Object.fromEntries(Array.from({ length: judged }, (_, k) => [k + 1, chance(k + 1)]));
  const costs = costsOf(results);
  const mean = (cost) => (judged > 0 && cost !== null ? cost / results.length : null);
  return {
    test,
    arm,
    ...counts,
    rate,
    interval: rate === null ? null : [rate * 0.7, rate * 0.7 + 0.3],
    pass_at_k: byK((k) => 1 - (1 - rate) ** k),
    pass_all_k: byK((k) => rate ** k),
    ...costs,
    mean_cost_usd: mean(costs.cost_usd),
    mean_workers_cost_usd: mean(costs.workers_cost_usd),
    mean_total_cost_usd: mean(costs.total_cost_usd),
    mean_seconds: judged > 0 ? 200 : null,
  };
}

/** The input of a campaign with these attempts, in which every later arm is said to be worse. */
export function campaignOf(attempts, fields = {}) {
  const results = [...new Map(attempts.map((attempt) => [attempt.trial, attempt])).values()];
  const [tests, arms] = ['test', 'arm'].map((field) => [...new Set(results.map((one) => one[field]))]);
  const side = { passed: 1, judged: 2 };
  const difference = {
    verdict: 'worse',
    baseline: side,
    candidate: side,
    p: 0.002,
    adjusted_p: 0.004,
    repeats_needed: null,
  };
  const cells = tests.flatMap((test) =>
    arms.flatMap((arm) => {
      const own = results.filter((one) => one.test === test && one.arm === arm);
      return own.length > 0 ? [cellOf(test, arm, own)] : [];
    }),
  );
  const summary = {
    campaign: 'campaign-1',
    name: 'nightly',
    state: 'finished',
    reason: null,
    notice: null,
    started_at: '2026-01-05T22:00:00Z',
    tests: tests.map((name) => ({ name, type: 'dogfood' })),
    arms: arms.map((name) => ({ name, commit: '0123456789abcdef', model: null })),
    repeats: Math.max(1, ...results.map(({ repeat }) => repeat)),
    budget: { dollars: 50, seconds: null },
    totals: { ...countsOf(results), retried: attempts.length - results.length },
    ...costsOf(attempts),
    cost_complete: true,
    warnings: [],
    cells,
    comparisons: arms.slice(1).map((name) => ({
      ...difference,
      baseline: { ...side, name: arms[0] },
      candidate: { ...side, name },
      detail: `${name} passed less often than ${arms[0]}.`,
      tests: tests.slice(0, 1).map((test) => ({ ...difference, test })),
    })),
    ...fields,
  };
  return { title: summary.name, notice: summary.notice, madeAt: START + 600_000, summary, attempts };
}

export const commandOf = (fields) => ({
  title: 'session start',
  notice: null,
  madeAt: START + 600_000,
  summary: null,
  attempts: [attemptOf({ test: 'session start', arm: '', ...fields })],
});

/** A campaign in which every text that we do not write ourselves is this one. */
export function campaignSaying(text, log) {
  writeLog(log, [
    { ...init, session_id: text, model: text, claude_code_version: text },
    says('m1', text),
    calls('m1', 'c1', { file_path: text, [text]: { deep: [text] } }, text),
    answers('c1', [{ type: 'text', text }], true),
    result(0.1),
  ]);
  const worker = workerOf({
    ...Object.fromEntries(['id', 'operation', 'backend', 'model', 'status'].map((field) => [field, text])),
    modules: [text],
    error: link(text, text),
    transcript: writeLog(`${log}-worker`, inPiFormat([says('m1', text), calls('m1', 'c1', { text }, text)])),
  });
  const attempt = attemptOf({
    ...Object.fromEntries(['test', 'arm', 'cause', 'detail', 'host', 'directory'].map((field) => [field, text])),
    status: 'failed',
    checks: [{ check: text, passed: false, detail: text }],
    timeline: [{ kind: 'run', label: text, from: START, to: START + 1000, isGood: false }],
    rootCause: { code: text, detail: text, step: text, worker: text, evidence: [text] },
    setup: {
      models: [text],
      agentModels: [text],
      workerModels: { [text]: [text] },
      versions: { [text]: text, pi: text },
    },
    ...withWorkers([worker], [transcriptOf(log, text, text), transcriptOf(`${log}${text}`, null, `../${text}`)]),
  });
  const other = { ...attempt, trial: 2, arm: `2 ${text}`, status: 'unjudged' };
  return campaignOf([attempt, other], { name: text, campaign: text, state: 'paused', reason: text, warnings: [text] });
}

const LENGTHS = [1, 3, 6, 12, 25, 2, 40, 4];

/** A session whose tools answer with 1 to 40 lines. */
export function ordinaryEvents(toolCalls, seed = 0) {
  const steps = Array.from({ length: toolCalls }, (_, step) => {
    const [id, call] = [`msg_${seed}_${step}`, `toolu_${seed}_${step}`];
    const lines = Array.from(
      { length: LENGTHS[(step + seed) % LENGTHS.length] },
      (_, line) => `tests/test_pricing.py::test_discount_${seed}_${step}_${line} PASSED [ ${line}% ]`,
    );
    return [
      ...(step % 3 === 0
        ? [says(id, 'The discount is applied twice — once per item, once to the basket. I will test that.')]
        : []),
      calls(id, call, { command: `python -m pytest -v -k discount_${step}`, description: 'Run the pricing tests' }),
      answers(call, lines.join('\n')),
    ];
  });
  return [init, ...steps.flat(), says('last', 'The discount is now applied once.'), result(0.5)].map(
    (event, index) => ({
      ...event,
      timestamp: new Date(START + index * 2000).toISOString(),
    }),
  );
}

export const TIMELINE = [
  { kind: 'round', label: 'round 1', from: START, to: START + 60_000, isGood: true },
  { kind: 'run', label: 'implement', from: START + 40_000, to: START + 150_000, isGood: false },
  { kind: 'wake', label: 'implement ended', from: START + 150_000, to: START + 150_000, isGood: true },
  { kind: 'round', label: 'round 2', from: START + 151_000, to: START + 200_000, isGood: true },
];
