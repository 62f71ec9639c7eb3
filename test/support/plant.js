// Plants a fault, runs a campaign of one trial over it, and checks the trial's verdict and root cause: in the store, in
// `why`, on the campaign's stderr, and on the report's first screen for that trial.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { attemptsIn, campaignArgs } from './campaigns.js';
import { slowTest } from './chaos.js';
import { useFirstScreen } from './first-screen.js';
import { processesOf } from './processes.js';
import { write } from './stage.js';

export const ADOPT = { type: 'workflow', repository: 'demo/cart', rev: 'v1.0.0', via: 'driver' };

/** Variables that name a copy of the checkout with one text of one file replaced. */
export function edited(stage, file, from, to) {
  const checkout = stage.fresh('concorde');
  cpSync(stage.env.CONCORDE_CHECKOUT, checkout, { recursive: true });
  const path = join(checkout, 'src/concorde', file);
  const text = readFileSync(path, 'utf8');
  expect(text).toContain(from);
  write(path, text.replace(from, to));
  stage.git(checkout, 'commit', '-qam', 'Plant a fault');
  return { CONCORDE_CHECKOUT: checkout };
}

/** `meanwhile` gets the campaign's id while it runs. */
export async function oneTrial(stage, { env, test: fields, limits, meanwhile } = {}) {
  const tests = [fields?.type ? fields : { ...ADOPT, ...fields }];
  const campaign = stage.start(
    campaignArgs(stage, { tests, arms: [{}], retries: 0, limits: { retries: 0, ...limits } }),
    env,
  );
  await meanwhile?.(await campaign.id());
  const { json, stderr } = await campaign.done;
  expect(json).toMatchObject({ state: 'finished' });
  expect(processesOf(json.campaign)).toEqual([]);
  return { ...attemptsIn(json.directory)[0], campaign: json.campaign, stderr };
}

const oneLine = (text) => text.replace(/\s+/g, ' ').trim();

/**
 * Each row is `[fault, status, cause, root cause, run]`, where `run` gives the attempt. A text that stands for the root
 * cause is its code. `npm test` runs the first row.
 */
export function faultTable(stage, rows) {
  const firstScreen = useFirstScreen(stage);
  afterEach(() => {
    for (const name of readdirSync(stage.env.STAND_IN_GATES)) rmSync(join(stage.env.STAND_IN_GATES, name));
  });
  for (const [index, [fault, status, cause, root, run]] of rows.entries()) {
    (index === 0 ? test : slowTest)(`${fault}: ${status}`, async () => {
      const attempt = await run();
      const rootCause = typeof root === 'string' ? { code: root } : root;
      const { detail, rootCause: found } = attempt;
      expect({ status: attempt.status, cause: attempt.cause, rootCause: found, detail }).toEqual({
        status,
        cause,
        rootCause: root === null ? undefined : expect.objectContaining(rootCause),
        detail: expect.any(String),
      });
      const why = await stage.ok(['why', `${attempt.campaign}/1`]);
      expect(why).toMatchObject({ verdict: status, cause });
      if (root === null) return;
      expect(found.evidence.filter(existsSync)).not.toEqual([]);
      expect(why.root_cause).toEqual(expect.objectContaining(rootCause));
      expect(why.chain.at(-1)).toMatchObject({ code: found.code, detail: found.detail });
      expect(why.evidence.filter(({ file }) => !existsSync(file))).toEqual([]);
      const message = oneLine(found.detail).slice(0, 300);
      expect(oneLine(attempt.stderr.trimEnd().split('\n').at(-1))).toContain(message);
      expect(oneLine(await firstScreen(attempt.campaign, '#trial=1'))).toContain(message);
    });
  }
}

export const saying = (code, detail, more) => ({ code, detail: expect.stringContaining(detail), ...more });

export const A_WORKER = { worker: expect.stringMatching(/^w-/) };
export const DESCRIBE = expect.stringMatching(/^describe:module\./);
