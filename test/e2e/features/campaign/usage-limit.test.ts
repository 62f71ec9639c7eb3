/** @slow */
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { attemptsIn, campaignArgs, SOLVE, shellClaude } from '../../../support/campaigns.js';
import { withFaultyApi } from '../../../support/faulty-api.js';
import { killNow, processesOf, until } from '../../../support/processes.js';
import { commandPrompt } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

const waiting = (id) =>
  until('the wait', async () => (await stage.ok(['status', id])).executions.find(({ waits_until }) => waits_until));

const refusal = (resetsAt) => ({
  status: 429,
  headers: {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-reset': String(resetsAt),
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  },
});

test('a campaign of real sessions waits for the reset through a killed worker, and goes on with the same session ids', async () => {
  const claude = stage.countedClaude();
  let resetsAt = null;
  // The first request is served, so the session has worked when it meets the limit.
  function fault(request) {
    if (request === 2) resetsAt = Math.ceil(Date.now() / 1000) + 40;
    return Date.now() < resetsAt * 1000 ? refusal(resetsAt) : undefined;
  }
  const tests = [{ ...SOLVE, prompt: commandPrompt(['touch solved']) }];
  const args = campaignArgs(stage, {
    tests,
    repeats: 2,
    concurrency: 1,
    retries: 0,
    limits: { retries: 0, timeout: 30 },
  });
  const summary = await withFaultyApi(stage, fault, async (api) => {
    // A subscription's login. Whatever else it might ask for goes to the same mock.
    const login = {
      ANTHROPIC_API_KEY: '',
      CLAUDE_CODE_OAUTH_TOKEN: 'not-a-real-login',
      HTTPS_PROXY: api.ANTHROPIC_BASE_URL,
    };
    const { id } = await stage.ok([...args, '--detach'], { ...claude.env, ...api, ...login });
    const entry = await waiting(id);
    expect(Date.parse(entry.waits_until) / 1000 - resetsAt).toBe(2);
    expect(entry.step).toContain(`until ${entry.waits_until}`);
    await killNow((await stage.runtime()).worker.pid);
    return stage.ok(['resume', id]);
  });
  expect(summary).toMatchObject({ state: 'finished', totals: { passed: 2, retried: 0 }, cost_complete: true });
  const [first, again, second] = claude.starts();
  expect(claude.starts().map(({ flag }) => flag)).toEqual(['--session-id', '--resume', '--session-id']);
  expect([again.session === first.session, second.session === first.session]).toEqual([true, false]);
}, 240_000);

const LIMITED = `echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(($(date +%s) + 10800))'}}'
echo '{"type":"result","subtype":"success","is_error":true,"num_turns":1,"api_error_status":429,"result":"Limit."}'; exit 1`;

test('no trial starts while one waits, and the wait is one timer', async () => {
  const gate = stage.gate('second');
  const claude = shellClaude(stage, `if [ $TRIAL = 1 ]; then ${LIMITED}; fi; ${gate.command}; touch solved`);
  const { id } = await stage.ok([...campaignArgs(stage, { repeats: 4, concurrency: 2 }), '--detach'], claude.env);
  const { waits_until } = await waiting(id);
  expect(Math.round((Date.parse(waits_until) - Date.now()) / 3_600_000)).toBe(3);
  gate.open();
  await until('the other lane to rest', () => processesOf(id).length === 0);
  await sleep(2000);
  expect(claude.attempts().filter((name) => name !== '2.1')).toEqual(['1.1']);
  const { events } = await stage.temporal((client) => client.workflow.getHandle(`${id}/trial-1.1`).fetchHistory());
  const hours = events.flatMap(
    ({ timerStartedEventAttributes: timer }) => Math.round(Number(timer?.startToFireTimeout.seconds) / 3600) || [],
  );
  expect(hours).toEqual([3]);
  expect(await stage.ok(['cancel', id])).toMatchObject({ state: 'cancelled', waits_until: null });
});

test("the wait ends with the campaign's time, and uses up no trial", async () => {
  const claude = shellClaude(stage, LIMITED);
  const summary = await stage.ok(
    campaignArgs(stage, { repeats: 2, concurrency: 1, budget: { seconds: 15 } }),
    claude.env,
  );
  expect(summary).toMatchObject({ state: 'stopped', cause: 'budget' });
  expect(attemptsIn(summary.directory).map(({ cause }) => cause)).toEqual(['budget']);
});
