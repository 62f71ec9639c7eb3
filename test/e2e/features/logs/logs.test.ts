import { cpSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { slowTest } from '../../../support/chaos.js';
import { until } from '../../../support/processes.js';
import { commandPrompt } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

test("--follow shows a session's outputs as they come, each once and without its key, and then prints all", async () => {
  const [gate, key] = [stage.gate('logs'), 'hunter2-0123456789-ABCDEF'];
  const prompt = commandPrompt([
    `echo "early $((6 * 7)) $MY_TOKEN"; printf 'red \\033[31m'`,
    gate.command,
    'echo late $((6 * 8))',
  ]);
  const { id } = await stage.ok(['session', 'start', stage.repository(), '--prompt', prompt, '--detach'], {
    MY_TOKEN: key,
  });
  const logs = stage.start(['logs', id, '--follow']);
  await until('the first output', () => logs.output.stderr.includes('early 42'));
  expect(await stage.ok(['why', id])).toMatchObject({
    verdict: 'running',
    root_cause: null,
    next: [`concorde-e2e logs ${id} --follow`, `concorde-e2e cancel ${id}`],
  });
  expect(logs.output.stderr).not.toContain('late 48');
  gate.open();

  const { status, stdout, stderr, json } = await logs.done;
  expect([status, stderr.match(/output: (early 42|late 48)/g)]).toEqual([0, ['output: early 42', 'output: late 48']]);
  expect([stdout.includes(key), stderr.includes(key), stderr.includes('\u001b')]).toEqual([false, false, false]);
  const [{ entries }] = json.transcripts;
  expect(entries[0]).toMatchObject({ kind: 'prompt', text: prompt });
  const call = entries.findLast(({ kind }) => kind === 'call');
  expect(entries).toContainEqual(expect.objectContaining({ kind: 'output', call: call.call, text: 'late 48' }));
  expect(await stage.ok(['logs', id])).toEqual(json);
});

slowTest("a session's folder that was copied elsewhere is read from its own files", async () => {
  const { directory, execution } = await stage.ok([
    'session',
    'start',
    stage.repository(),
    '--prompt',
    commandPrompt(['echo kept']),
  ]);
  const copy = stage.fresh();
  cpSync(directory, copy, { recursive: true });
  const { transcripts } = await stage.ok(['logs', copy]);
  expect(transcripts).toMatchObject([
    { files: [`${copy}/round-1.jsonl`], entries: expect.arrayContaining([expect.objectContaining({ text: 'kept' })]) },
  ]);
  expect((await stage.ok(['resume', directory])).execution).toBe(execution);
});
