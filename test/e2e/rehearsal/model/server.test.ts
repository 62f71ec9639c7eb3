import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { build } from 'esbuild';
import { execa } from 'execa';
import { type Model, startModel } from '../../../../rehearsal/model/server/server.js';

let model: Model;
let scratch: string;
beforeAll(async () => {
  model = await startModel();
  scratch = mkdtempSync(join(tmpdir(), 'model-test-'));
  const main = fileURLToPath(new URL('../../../../rehearsal/model/server/main.ts', import.meta.url));
  await build({ entryPoints: [main], bundle: true, platform: 'node', outfile: join(scratch, 'model.cjs') });
});
afterAll(async () => {
  await model.close();
  rmSync(scratch, { recursive: true, force: true });
});

function post(body: string, url = `${model.url}/v1/messages?beta=true`): Promise<Response> {
  return fetch(url, { method: 'POST', body });
}

function asking(content: unknown): string {
  return JSON.stringify({ model: 'm', messages: [{ role: 'user', content }] });
}

test('answers a body of several megabytes as plain JSON when no stream is asked for', async () => {
  const response = await post(asking('é'.repeat(3_000_000)));
  expect(await response.json()).toMatchObject({
    model: 'm',
    content: [{ type: 'text', text: expect.stringContaining('has 3000000 characters') }],
    stop_reason: 'end_turn',
    usage: { input_tokens: 1000, output_tokens: 100 },
  });
});

test.each(['', '{"model":', 'null', '{"model": "m", "messages": []}', asking(7), asking([{ type: 'text' }])])(
  'refuses the body %j',
  async (body) => {
    const response = await post(body);
    expect(response.status).toBe(400);
    expect(await response.json()).toMatchObject({ error: { type: 'invalid_request_error' } });
  },
);

test('knows no other path', async () => {
  expect((await post(asking('hello'), `${model.url}/v1/complete`)).status).toBe(404);
});

test.each(['SIGTERM', 'the removal of its folder'])(
  'as a process, publishes its address and ends on %s',
  async (end) => {
    const folder = mkdtempSync(join(scratch, 'address-'));
    const file = join(folder, 'model.json');
    const child = execa(process.execPath, [join(scratch, 'model.cjs'), file], { timeout: 20_000, reject: false });
    while (!existsSync(file) && child.exitCode === null) await sleep(20);

    const { url } = JSON.parse(readFileSync(file, 'utf8'));
    expect((await post(asking('hello'), `${url}/v1/messages`)).status).toBe(200);

    if (end === 'SIGTERM') child.kill('SIGTERM');
    else rmSync(folder, { recursive: true });
    expect(await child).toMatchObject({ exitCode: 0, timedOut: false });
  },
);
