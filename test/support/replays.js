// A second machine for replays: another root, home and checkout, on which no model answers.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import { killNow } from './processes.js';
import { IS_CHAOS } from './speed.js';
import { readJson, Stage } from './stage.js';
import { workersApi } from './workers.js';

/**
 * Its scripted model is stopped. Its environment, its proxies and pi's files name a server that stands for the provider,
 * and a test fails if that was asked anything.
 */
export function useElsewhere() {
  const [stage, requests] = [new Stage(), []];
  const provider = createServer((request, response) => {
    requests.push(request.url);
    response.writeHead(400).end();
  }).on('connect', (request, socket) => {
    requests.push(request.url);
    socket.destroy();
  });
  beforeAll(async () => {
    await Promise.all([stage.up({ name: 'elsewhere' }), once(provider.listen(0, '127.0.0.1'), 'listening')]);
    await killNow(readJson(stage.path('model-process.json')).pid);
    const url = `http://127.0.0.1:${provider.address().port}`;
    stage.env = { ...stage.env, ...workersApi(stage, url), ANTHROPIC_BASE_URL: url, HTTPS_PROXY: url };
    stage.provider = url;
  });
  afterEach(() => expect(requests.splice(0)).toEqual([]));
  afterAll(async () => {
    provider.close();
    await stage.down();
  });
  return stage;
}

/** The file of a target's recording. */
export const saved = async (stage, target) =>
  (await stage.ok(['replay', 'save', target, stage.fresh('recordings')])).files[0];

/** Gives the last replay. CHAOS=all makes 20 in a row. */
export async function expectSame(stage, file, verdict = 'passed', ...more) {
  let result;
  for (let left = IS_CHAOS ? 20 : 1; left > 0; left -= 1) {
    result = await stage.ok(['replay', file, ...more]);
    expect(result).toMatchObject({ differences: [], replay: 'same', verdict, recorded_verdict: verdict, cost_usd: 0 });
    expect(result.answers.served).toBe(result.answers.recorded);
  }
  return result;
}
