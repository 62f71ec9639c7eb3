/** @slow */
import { mkdirSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { attemptsIn, campaignArgs, shellClaude } from '../../../support/campaigns.js';
import { ADOPT } from '../../../support/plant.js';
import { readJson, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';
import { fastPi } from '../../../support/workers.js';

const stage = useStage();

test('sessions that work and then get a 401 are charged, and so stop at the budget', async () => {
  const call = '{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Bash","input":{}}]}}';
  const retry =
    '{"type":"system","subtype":"api_retry","attempt":2,"error_status":401,"error":"authentication_failed"}';
  const claude = shellClaude(stage, `echo '${call}'; echo '${retry}'; sleep 60`);
  const fields = { repeats: 6, concurrency: 1, pause_after: 20, budget: { dollars: 2 }, limits: { max_cost: 1 } };
  const summary = await stage.ok(campaignArgs(stage, fields), claude.env);
  expect(summary).toMatchObject({ state: 'stopped', cause: 'budget', cost_complete: false });
  expect(attemptsIn(summary.directory).map(({ cause }) => cause)).toEqual(['authentication', 'authentication']);
  expect(readJson(`${summary.directory}/ledger.json`).chargedUsd).toBe(2);
});

test('a provider that refuses a crowd of workers gets fewer trials at once, and every trial gets its verdict', async () => {
  const seen = stage.fresh('projects');
  mkdirSync(seen);
  const refusing = fastPi(stage, { error: { status: 429, message: 'Too many.' } });
  // It serves nobody until two trials have come, and then refuses those two.
  const provider = `#!/bin/sh
worktree=$(readlink /proc/$PPID/cwd)
case $worktree in */test-[12].1/*)
  touch "$SEEN/$(echo "$worktree" | grep -o 'test-[12].1')"
  until [ -e "$SEEN/test-1.1" ] && [ -e "$SEEN/test-2.1" ]; do sleep 0.1; done
  exec "$REFUSING" "$@";;
esac
exec "$SERVING" "$@"
`;
  const paths = { SEEN: seen, REFUSING: refusing.CONCORDE_PI, SERVING: fastPi(stage).CONCORDE_PI };
  const settings = Object.entries(paths).map(([name, path]) => `${name}='${path.replaceAll("'", "'\\''")}'\n`);
  const CONCORDE_PI = write(
    stage.fresh('pi'),
    provider.replace('\n', () => `\n${settings.join('')}`),
    0o755,
  );
  const args = campaignArgs(stage, {
    tests: [ADOPT],
    arms: [{}],
    repeats: 3,
    concurrency: 2,
    retries: 0,
    pause_after: 2,
  });
  const { json, stderr } = await stage.cli(args, { CONCORDE_PI });
  expect(json).toMatchObject({ state: 'finished', totals: { passed: 3, unjudged: 0, retried: 2 } });
  expect(stderr).toContain('at most 1 at once');
  const [alone, second, third] = attemptsIn(json.directory)
    .filter(({ status }) => status === 'passed')
    .sort((a, b) => a.startedAt - b.startedAt);
  expect([second.startedAt >= alone.endedAt, third.startedAt < second.endedAt]).toEqual([true, true]);
}, 300_000);
