import { appendFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { LogReader } from '../../../../adapters/claude/log.js';
import { actionsOf, textsOf, toolOutputsOf } from '../../../../domain/claude/events.js';
import { RoundDigest } from '../../../../domain/claude/round-digest.js';
import { redactorFor } from '../../../../domain/common/secrets.js';
import { roundOutcome } from '../../../../domain/session/outcome.js';
import { scrubFile } from '../../../../system/files/scrub.js';
import { write } from '../../../support/stage.js';

const folder = mkdtempSync(join(tmpdir(), 'concorde-e2e-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

test('a growing log gives the same events however its bytes are cut', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'é', '😀', '\u2028', '\u0085', '\n', '\r') });
  const property = fc.asyncProperty(
    fc.array(text),
    fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }),
    async (texts, cuts) => {
      const bytes = Buffer.from(texts.map((value) => JSON.stringify({ value })).join('\r\n[1]\nstray\n\n'));
      const read = [];
      const reader = new LogReader(write(join(folder, 'log'), ''), (event) => void read.push(event.value));
      for (let at = 0, turn = 0; at < bytes.length; turn += 1) {
        const size = cuts[turn % cuts.length];
        appendFileSync(reader.file, bytes.subarray(at, at + size));
        at += size;
        await reader.catchUp();
      }
      await reader.finish();
      expect(read).toEqual(texts);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

const labelOf = (digest, exit = 0, brokenLine = null) =>
  roundOutcome(
    digest,
    { exit, stopped: null, brokenLine, stderr: '' },
    { tools: ['Bash'], servers: { given: [], needed: [] } },
  );

test('a log that ends anywhere before the end of its result is never taken for an answer', async () => {
  const lines = [
    { type: 'system', subtype: 'init' },
    { type: 'result', subtype: 'success', num_turns: 0, result: '' },
    { type: 'system', subtype: 'init' },
    { type: 'unknown', text: 'é😀' },
    { type: 'result', subtype: 'success', num_turns: 1, result: 'é😀' },
  ].map((event) => JSON.stringify(event));
  const bytes = Buffer.from(lines.join('\n'));
  const statusAt = async (size) => {
    const { digest, brokenLine } = await new LogReader(write(join(folder, 'cut'), bytes.subarray(0, size))).finish();
    return labelOf(digest, 0, brokenLine).status;
  };
  const property = fc.asyncProperty(fc.nat(bytes.length - 1), async (size) =>
    expect(await statusAt(size)).not.toBe('completed'),
  );
  await fc.assert(property, { seed: 1 });
  expect(await statusAt(bytes.length)).toBe('completed');
});

test('a credential is taken out of a large output wherever it lies, and other bytes stay', async () => {
  const secret = 'Sécret-12345678';
  const around = (middle, at) => Buffer.concat([Buffer.alloc(at, 0xff), Buffer.from(middle), Buffer.alloc(200, 0xfe)]);
  const property = fc.asyncProperty(fc.integer({ min: -40, max: 60 }), async (offset) => {
    const file = write(join(folder, 'output'), around(secret, 2 ** 20 + offset));
    await scrubFile(file, redactorFor({ A_TOKEN: secret }));
    expect(readFileSync(file).equals(around('[A_TOKEN]', 2 ** 20 + offset))).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('no event of any shape breaks the digest', () => {
  const block = fc.record({
    type: fc.constantFrom('tool_use', 'text', 'tool_result'),
    input: fc.jsonValue(),
    text: fc.jsonValue(),
    content: fc.jsonValue(),
  });
  const message = fc.oneof(
    fc.jsonValue(),
    fc.record({ content: fc.oneof(fc.jsonValue(), fc.array(fc.oneof(block, fc.jsonValue()))) }),
  );
  const event = fc.record({
    type: fc.constantFrom('assistant', 'user', 'result', 'system'),
    message,
    subtype: fc.constantFrom(
      'init',
      'api_retry',
      'task_progress',
      'task_notification',
      'background_tasks_changed',
      'permission_denied',
    ),
    ...Object.fromEntries(
      [
        'num_turns',
        'result',
        'is_error',
        'errors',
        'modelUsage',
        'mcp_servers',
        'tasks',
        'permission_denials',
        'workflow_progress',
      ].map((field) => [field, fc.jsonValue()]),
    ),
  });
  const property = fc.property(event, (strange) => {
    const digest = new RoundDigest();
    digest.add(strange);
    expect(digest.actions).toBe(actionsOf(strange).length);
    expect([...textsOf(strange), ...toolOutputsOf(strange)].every((text) => typeof text === 'string')).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("an action's target is the first of command, file_path, path and skill that is not empty, uncut", () => {
  const long = 'x'.repeat(2000);
  const inputs = [{ command: long, path: 'p' }, { command: '', file_path: 'f' }, { skill: 's' }, { other: 1 }];
  const event = {
    type: 'assistant',
    message: { content: inputs.map((input) => ({ type: 'tool_use', name: 'T', input })) },
  };
  expect(actionsOf(event).map(({ target }) => target)).toEqual([long, 'f', 's', '']);
});
