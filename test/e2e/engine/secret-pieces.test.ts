/** @slow */
// Wherever a secret lies in a log, no 12 characters of it in a row get out.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { campaignArgs, shellClaude } from '../../support/campaigns.js';
import { until } from '../../support/processes.js';
import { write } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();

const SECRETS = {
  SERVICE_API_KEY: 'Zq9xK7wLeak42aBcD3fGh5jKlMn0pQr8StUv1wXy6zAb',
  DB_PASSWORD: 'c0rrect "h0rse" b@ttery st@ple 9',
};
const PIECES = Object.values(SECRETS).flatMap((secret) =>
  Array.from({ length: secret.length - 11 }, (_, at) => secret.slice(at, at + 12)),
);
const piecesIn = (text) => PIECES.filter((piece) => text.replace(/\\+"|&quot;/g, '"').includes(piece));

/** The lengths at which some output cuts a text short, from its start or from its end. */
const CUTS = [100, 160, 200, 300, 400, 500, 1000, 2000, 3000];

const acrossACut = fc
  .tuple(fc.constantFrom(...Object.values(SECRETS)), fc.constantFrom(...CUTS), fc.integer({ min: 13, max: 30 }))
  .chain(([whole, cut, inside]) =>
    // A tool may have cut it already.
    fc
      .constantFrom(whole, whole, whole.slice(0, -1), whole.slice(3))
      .map((secret) => `${'x'.repeat(cut - inside)}${secret}${'y'.repeat(cut - inside)}`),
  );

const calls = (command, id) => ({
  type: 'assistant',
  message: { content: [{ type: 'tool_use', id, name: 'Bash', input: { command } }] },
});
const answers = (content, id) => ({
  type: 'user',
  message: { content: [{ type: 'tool_result', tool_use_id: id, content }] },
});
const says = (text) => ({ type: 'assistant', message: { content: [{ type: 'text', text }] } });

/** Ways for a session to end, each of which quotes its log in another way. */
const ENDINGS = [
  (text) => [
    calls(text, 'last'),
    { type: 'system', subtype: 'permission_denied', tool_name: 'Bash', tool_use_id: 'last', message: text },
  ],
  (text) => [{ type: 'result', subtype: 'success', is_error: true, num_turns: 1, api_error_status: 400, result: text }],
  (text) => [`{"type":"assistant","text":${JSON.stringify(text).slice(0, -1)}`],
  (text) => [calls(text, 'last')],
];

/** For each trial, a log with many secrets, and a stderr. */
function recordLogs(count) {
  const folder = stage.fresh('logs');
  const samples = fc.sample(fc.array(acrossACut, { minLength: 30, maxLength: 30 }), { seed: 3, numRuns: count });
  for (const [index, [last, ...texts]] of samples.entries()) {
    const events = [
      ...texts.flatMap((text, id) => [calls(text, `${id}`), answers(text, `${id}`), says(text)]),
      ...ENDINGS[index % ENDINGS.length](last),
    ];
    write(
      `${folder}/${index + 1}`,
      `${events.map((one) => (typeof one === 'string' ? one : JSON.stringify(one))).join('\n')}\n`,
    );
    write(`${folder}/${index + 1}.err`, last);
  }
  return folder;
}

const leaksUnder = (...folders) =>
  folders
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter(
      (file) =>
        statSync(file, { throwIfNoEntry: false })?.isFile() && piecesIn(readFileSync(file, 'latin1')).length > 0,
    );

const report = (target, out) =>
  stage.cli([
    'report',
    target,
    '--out',
    `${out}/page.html`,
    '--junit',
    `${out}/junit.xml`,
    '--markdown',
    `${out}/a.md`,
    '--atif',
    `${out}/atif`,
  ]);

test('not from a campaign, its store or its reports', async () => {
  const LOGS = recordLogs(8);
  const claude = shellClaude(
    stage,
    'cat "$LOGS/$TRIAL"; cat "$LOGS/$TRIAL.err" >&2; [ $((TRIAL % 4)) = 0 ] && sleep 60; exit 1',
  );
  const fields = { repeats: 8, concurrency: 4, retries: 0, pause_after: 20, limits: { retries: 0, timeout: 3 } };
  const campaign = await stage.cli(campaignArgs(stage, fields), { ...claude.env, ...SECRETS, LOGS });
  const out = stage.fresh();
  const shown = [campaign, await report(campaign.json.campaign, out), await stage.cli(['status'])];
  expect(leaksUnder(LOGS)).toHaveLength(16);
  expect(readFileSync(`${out}/page.html`, 'utf8')).toContain('[SERVICE_API_KEY]');
  expect(piecesIn(JSON.stringify(shown))).toEqual([]);
  expect(leaksUnder(stage.home, out, stage.env.CONCORDE_E2E_ROOT)).toEqual([]);
});

test('nor to a shell that lacks the variables, while the session runs or after it', async () => {
  const [LOGS, gate, project] = [recordLogs(1), stage.gate('held'), stage.repository()];
  const claude = shellClaude(stage, `cat "$LOGS/1"; ${gate.command}`);
  const session = stage.start(['session', 'start', project, '--prompt', 'Go.'], { ...claude.env, ...SECRETS, LOGS });
  const id = await session.id();
  await until('the last tool call', () => session.output.stderr.includes('last tool'));
  const sessions = `${project}/.concorde/runs/e2e/sessions`;
  async function look() {
    const out = stage.fresh();
    const shown = [
      await stage.cli(['session', 'show', join(sessions, readdirSync(sessions)[0])]),
      await report(id, out),
    ];
    expect(shown[0].stdout).toContain('[DB_PASSWORD]');
    expect([piecesIn(JSON.stringify(shown)), leaksUnder(out)]).toEqual([[], []]);
  }
  await look();
  gate.open();
  expect(piecesIn(JSON.stringify(await session.done))).toEqual([]);
  await look();
});
