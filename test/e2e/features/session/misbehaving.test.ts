// Tiny `claude` programs, one behaviour each.
import { expect, test } from '@jest/globals';
import { processesOf } from '../../../support/processes.js';
import { readLines } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

const start = (env, ...args) =>
  stage.ok(
    ['session', 'start', stage.repository(), '--prompt', 'Go.', '--retries', '0', '--linger', '1', ...args],
    env,
  );

const IDLE = ['--idle-timeout', '1.5'];

test.concurrent.each(
  [
    ['prints nothing', () => {}, 'no_session', 'unjudged not_started', /status 0 before it began/],
    ['prints no JSON', () => console.log('not JSON\n[]'), 'no_session', 'unjudged not_started', /before it began/],
    [
      'refuses its arguments',
      () => process.exit(1, console.error('unknown option')),
      'exited',
      'unjudged not_started',
      /unknown option/,
    ],
    ['is killed', (kit) => process.kill(process.pid, 'SIGKILL', kit.init()), 'exited', 'unjudged killed', /status -9/],
    [
      'crashes',
      (kit) => process.exit(3, kit.init(), console.error('It broke.')),
      'exited',
      'failed crashed',
      /It broke/,
    ],
    ['exits in its turn', (kit) => kit.init(), 'exited', 'unjudged output_cut', /middle of a turn/],
    [
      'cuts its result',
      (kit) => kit.init() && kit.fs.writeSync(1, '{"type":"result","sub'),
      'exited',
      'unjudged output_cut',
      /"result","sub$/,
    ],
    ['gives only an empty turn', (kit) => kit.answer({ num_turns: 0 }), 'exited', 'failed no_answer', /empty turn/],
    [
      'gives an empty turn first',
      (kit) => kit.answer(kit.answer({ num_turns: 0 })),
      'idle',
      'completed answered',
      /answered\.$/,
    ],
    [
      'gives an error, then an answer',
      (kit) => kit.answer(kit.answer({ is_error: true })),
      'idle',
      'completed answered',
      /answered/,
    ],
    [
      'labels an outage success',
      (kit) => kit.answer({ is_error: true, result: 'API Error: 529 Overloaded' }),
      'exited',
      'unjudged api_unavailable',
      /529 Overloaded/,
    ],
    [
      'has no credit',
      (kit) => kit.answer({ is_error: true, api_error_status: 400, result: 'No credit' }),
      'exited',
      'unjudged api_refused',
      /No credit/,
    ],
    [
      'gives an error of its own',
      (kit) => kit.answer({ subtype: 'error_during_execution', result: null, errors: ['Oops'] }),
      'exited',
      'failed error_result',
      /Oops/,
    ],
    [
      'is interrupted',
      (kit) => kit.answer({ subtype: 'error_during_execution', terminal_reason: 'aborted_tools' }),
      'exited',
      'unjudged killed',
      /interrupted/,
    ],
    [
      'runs out of turns',
      (kit) => kit.answer({ subtype: 'error_max_turns', result: 'Too many' }),
      'exited',
      'unjudged print_mode_limit',
      /Too many/,
    ],
    [
      'exits 1 after an answer',
      (kit) => process.exit(1, kit.answer()),
      'exited',
      'completed answered',
      /then exited with status 1/,
    ],
    ['never exits', (kit) => kit.forever(kit.answer()), 'idle', 'completed answered', /lingered/],
    [
      'chatters on after its answer',
      (kit) => setInterval(() => kit.emit({ type: 'ping' }), 100, kit.answer()),
      'idle',
      'completed answered',
      /lingered/,
    ],
    [
      'leaves a child that holds its output',
      (kit) => kit.answer(kit.spawn('sleep', ['100'], { detached: true, stdio: 'inherit' }).unref()),
      'idle',
      'completed answered',
      /answered/,
    ],
    [
      'writes a byte at a time, among stray lines',
      async (kit) => {
        const result = JSON.stringify({ type: 'result', session_id: 's', num_turns: 1, result: 'é\u2028😀' });
        for (const byte of Buffer.from(`stray\n{"cut\n{"type":"new"}\n${result}`))
          await kit.sleep(1, kit.fs.writeSync(1, Buffer.of(byte)));
      },
      'idle',
      'completed answered',
      /answered/,
    ],
    [
      'prints a huge line',
      (kit) => kit.answer(kit.emit({ x: 'x'.repeat(8e6) })),
      'idle',
      'completed answered',
      /answered/,
    ],
    ['stalls', (kit) => kit.forever(kit.init()), 'exited', 'unjudged stalled', /silent/, IDLE],
    [
      'is silent while a tool is at work',
      async (kit) => {
        kit.emit({ type: 'assistant', message: { content: [{ type: 'tool_use', id: 'slow', name: 'Bash' }] } });
        kit.answer(await kit.sleep(3000));
      },
      'idle',
      'completed answered',
      /answered\.$/,
      IDLE,
    ],
    [
      'waits for a background task after its answer',
      async (kit) => {
        kit.answer(kit.emit({ type: 'system', subtype: 'task_started', task_id: 't', is_backgrounded: true }));
        kit.answer(
          kit.emit({
            type: 'system',
            subtype: 'task_notification',
            task_id: 't',
            status: await kit.sleep(3000, 'completed'),
          }),
        );
      },
      'idle',
      'completed answered',
      /answered\.$/,
      IDLE,
    ],
    [
      'takes long to wake for a background task',
      async (kit) => {
        kit.answer();
        kit.emit({ type: 'system', subtype: 'task_notification', task_id: 't', status: 'completed' });
        kit.answer(await kit.sleep(2500));
      },
      'idle',
      'completed answered',
      /answered\.$/,
    ],
    [
      'finds no conversation',
      (kit) => kit.emit({ type: 'result', subtype: 'error_during_execution', errors: ['None found'] }),
      'exited',
      'unjudged not_started',
      /None found/,
    ],
    [
      'talks for ever',
      (kit) => setInterval(kit.init, 100),
      'exited',
      'unjudged timeout',
      /--timeout/,
      ['--timeout', '1.5'],
    ],
    [
      'reports success beyond its cap',
      (kit) => kit.answer(),
      'exited',
      'unjudged max_cost',
      /--max-cost/,
      ['--max-cost', '0.5'],
    ],
    [
      'has a broken MCP server',
      (kit) =>
        kit.forever(
          kit.emit({ type: 'system', subtype: 'init', mcp_servers: [{ name: 'concorde', status: 'failed' }] }),
        ),
      'exited',
      'unjudged mcp_server',
      /"concorde".*"failed"/,
    ],
    [
      'is denied a granted tool',
      (kit) => kit.answer({ permission_denials: [{ tool_name: 'Edit', tool_input: { file_path: 'a.py' } }] }),
      'idle',
      'unjudged tool_denied',
      /Edit.*a\.py/,
    ],
    [
      'is denied another tool',
      (kit) => kit.answer({ permission_denials: [{ tool_name: 'WebFetch' }] }),
      'idle',
      'completed answered',
      /answered/,
    ],
    [
      'has its workflow stopped',
      (kit) =>
        kit.answer(
          kit.emit({
            type: 'system',
            subtype: 'task_notification',
            task_id: 'w',
            status: 'stopped',
            summary: 'Two steps',
          }),
        ),
      'idle',
      'unjudged print_mode_limit',
      /Two steps/,
    ],
  ].map(([what, behaviour, end, outcome, detail, args = []]) => [what, behaviour, end, outcome, detail, args]),
)(
  'one that %s ends by itself with a true account, and no process left',
  async (_what, behaviour, end, outcome, detail, args) => {
    const record = await start(stage.tinyClaude(behaviour), ...args);
    expect([record.end, `${record.outcome.status} ${record.outcome.cause}`]).toEqual([end, outcome]);
    expect(record.outcome.detail).toMatch(detail);
    expect(processesOf(record.execution)).toEqual([]);
  },
);

test.each([
  ['is waited out and resumed', ['error'], 2],
  ['that its script made good spoils nothing', ['error', 'done'], 1],
])("an outage of a workflow's agent %s", async (_what, states, rounds) => {
  const env = stage.tinyClaude((kit) => {
    const agents = JSON.parse(process.env.STATES).map((state) => ({
      label: 'survey',
      state,
      error: state === 'error' && 'API Error: 529',
    }));
    kit.answer(kit.round === 1 && kit.emit({ type: 'system', subtype: 'task_progress', workflow_progress: agents }));
  });
  const record = await start({ ...env, STATES: JSON.stringify(states) }, '--retries', '1');
  expect([record.outcome.status, record.rounds.length]).toEqual(['completed', rounds]);
});

test('a continued session is not charged for what its stopped round had spent, nor twice after a start that failed', async () => {
  const env = stage.tinyClaude((kit) => {
    if (kit.round === 1) process.exit(143, kit.init());
    if (kit.round === 3) kit.emit({ type: 'result', subtype: 'error_during_execution', total_cost_usd: 0 });
    else kit.answer();
  });
  const again = ['session', 'continue', (await start(env)).directory, '--max-cost', '3'];
  expect(await stage.ok(again.with(-1, '1'), env)).toMatchObject({ cost_usd: 2, outcome: { status: 'completed' } });
  await stage.ok(again, env);
  expect(await stage.ok(again, env)).toMatchObject({ cost_usd: 4, cost_complete: true });
});

test("an older version's costs are added up, and what Concorde records of its workers is shown apart", async () => {
  const env = stage.tinyClaude((kit) => {
    kit.emit({ type: 'system', subtype: 'init', claude_code_version: '2.1.200' });
    if (kit.round === 1)
      kit.put(`${kit.writeRun('unbound/<id>').folder}/workers/w-1/rounds/1/trace.json`, { usage: { cost_usd: 0.25 } });
    kit.answer();
  });
  const record = await start(env, '--model', 'some-model');
  expect(record).toMatchObject({
    cost_usd: 3,
    tokens: null,
    workers_cost_usd: 0.25,
    rounds: [{ cost_usd: 1 }, { cost_usd: 2 }],
  });
  for (const call of readLines(env.CLAUDE_CALLS))
    expect(JSON.parse(call).argv.join(' ')).toContain('--model some-model');
});
