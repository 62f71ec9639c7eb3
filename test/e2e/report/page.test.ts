import { pathToFileURL } from 'node:url';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import type { Browser, Page } from 'playwright-core';
import { visible } from '../../../report/text.js';
import { launchBrowser } from '../../support/browser.js';
import {
  answers,
  attemptOf,
  calls,
  campaignOf,
  campaignSaying,
  commandOf,
  failedTrial,
  HOSTILE,
  says,
  TIMELINE,
  transcriptOf,
} from '../../support/report-inputs.js';
import { useScratch } from '../../support/report-scratch.js';

const { fresh, log, render } = useScratch();
let browser: Browser;
let page: Page;
let requests = [];
let problems = [];

beforeAll(async () => {
  browser = await launchBrowser();
  page = await browser.newPage({ offline: true });
  page.setDefaultTimeout(20_000);
  page.on('request', (request) => requests.push(request.url()));
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => problems.push(message.text()));
});
afterAll(() => browser?.close());

// No page of any test asks for anything but itself, throws, or breaks its own policy.
afterEach(() => {
  const seen = { requests: requests.filter((url) => !/^file:.*\/report\.html/.test(url)), problems };
  [requests, problems] = [[], []];
  expect(seen).toEqual({ requests: [], problems: [] });
});

async function open(input, { width = 1200 } = {}) {
  await page.setViewportSize({ width, height: 800 });
  await page.goto(pathToFileURL((await render(input)).page).href);
}

const textsOf = async (selector) =>
  (await page.locator(selector).allTextContents()).map((text) => text.replace(/\s+/g, ' ').trim());
const shownTrials = () => textsOf('.trial:not([hidden]) .number');
const statusIs = (text) =>
  page.waitForFunction((wanted) => document.getElementById('shown').textContent === wanted, text);
const focused = () => page.evaluate(() => document.activeElement.closest('[id]')?.id);

async function openEverything() {
  await page.evaluate(() => {
    for (const trial of document.querySelectorAll('.trial')) trial.dispatchEvent(new Event('reveal'));
    for (const fold of document.querySelectorAll('details')) fold.open = true;
  });
}

function campaign() {
  const heard = (text) => [transcriptOf(log([calls('m1', 'c1', { command: 'pytest' }), answers('c1', text)]))];
  const failed = { status: 'failed', cause: 'tests_pass', detail: 'Two tests fail.' };
  const unjudged = { status: 'unjudged', cause: 'api_unavailable', costUsd: null };
  return campaignOf([
    attemptOf({ transcripts: heard('all is well') }),
    attemptOf({ trial: 2, arm: 'next', ...unjudged, transcripts: heard('an early KeyError(x)') }),
    attemptOf({
      trial: 2,
      arm: 'next',
      attempt: 2,
      ...failed,
      checks: [{ check: 'tests_pass', passed: false, detail: 'Exit 1.' }],
      timeline: TIMELINE,
      transcripts: heard(`${'a line\n'.repeat(30)}KeyError(x)`),
    }),
    attemptOf({ trial: 3, test: 'basket', ...unjudged, transcripts: heard('keyerror(X) too') }),
    attemptOf({ trial: 4, arm: 'next', repeat: 2 }),
  ]);
}

test('the verdict comes first, then the grid, the plots and the causes', async () => {
  await open(campaign());
  expect((await textsOf('h2'))[0]).toBe('▼ next is worse than main');
  expect(await textsOf('#grid td')).toEqual([
    expect.stringMatching(/100% 1\/1 passed \(70% to 100%\).*mean cost \$0.50 · time 3 min 20 s/),
    expect.stringMatching(/50% 1\/2 passed \(35% to 65%\).*Worse.*p = 0.004.*pass@2 75% · pass\^2 25%/),
    'main unknown none judged 1 unjudged, not counted mean cost unknown · time unknown',
    'next not run in this arm',
  ]);
  const interval = page.getByRole('img', { name: 'discount, next: pass rate 50%' }).locator('.interval');
  expect([await interval.getAttribute('x1'), await interval.getAttribute('x2')]).toEqual(['35.0%', '65.0%']);
  expect(await page.getByRole('img', { name: 'basket, main: mean cost unknown' }).locator('circle').count()).toBe(0);
  expect(await textsOf('#failures h3')).toEqual(['tests_pass 1 trial: 1 in next']);
  expect(await textsOf('#unjudged h3')).toEqual(['api_unavailable 1 trial: 1 in main']);
});

test('a trial is built when a link opens it, even through a filter that hides it', async () => {
  await open(campaign());
  expect(await page.locator('.body').count()).toBe(0);
  await page.click('#grid a[data-status="unjudged"]');
  expect(await shownTrials()).toEqual(['#3']);
  await page.click('#failures a');
  await page.waitForSelector('#trial-2 .body');
  expect(await focused()).toBe('trial-2');
  expect(await textsOf('.earlier > summary')).toEqual(['Earlier attempt 1 ? Unjudged api_unavailable']);
  expect(await textsOf('.checks li')).toEqual(['✕ Failedtests_pass Exit 1.']);
  expect(await textsOf('.timeline li > :first-child')).toEqual([
    'round 1',
    'run implement ✕ problem',
    'wake implement ended',
    'round 2',
  ]);
  expect(await page.locator('.bar.run').evaluate(({ style }) => [style.left, style.width])).toEqual(['20%', '55%']);
  expect(await page.locator('.body').count()).toBe(1);
});

test('a trial shows its root cause first, and its workers, whose transcripts a search finds', async () => {
  await open(campaignOf([failedTrial(fresh())], { warnings: ['Mind this.'] }));
  const cost = '$2.00 (sessions $0.50, workers $1.50)';
  expect(await textsOf('#verdict .notice')).toEqual(['Mind this.']);
  expect(await textsOf('.figures div')).toContain('Cost$2.00sessions $0.50, workers $1.50');
  expect(await textsOf('#grid td')).toEqual([
    expect.stringContaining('mean cost $2.00 · time 3 min 20 s sessions $0.50, workers $1.50'),
  ]);
  expect(await textsOf('#failures .said')).toEqual([
    'Root cause in #1 at describe:module.cart: check_failed No module named cart.',
  ]);
  expect(await textsOf('.spent')).toEqual(['3 min 20 s · cost $2.00']);
  await page.fill('#query', 'cannot import');
  await statusIs('1 match in 1 of 1 trial');
  await page.keyboard.press('Enter');
  expect(await textsOf('.workers .entry:has(mark.current)')).toEqual(['WorkerI cannot import it.']);
  expect(await textsOf('.attempt > :first-child :is(h3, .said)')).toEqual([
    'Root cause check_failed',
    'No module named cart.',
    'describe:module.cart',
    'code_to_spec for module.cart (w-2)',
    expect.stringMatching(/^\/\S+ \/projects\/cart\/result.json$/),
  ]);
  expect(await textsOf('.attempt > .facts dd')).toEqual(
    expect.arrayContaining([cost, 'Claude Code 2.1.358, pi 1.10.0']),
  );
  expect(await textsOf('.workers > li')).toEqual([
    '✓ oksurvey fast (local/m) on pi · 2 rounds · 3,300 tokens · cost $0.75It has left no transcript.',
    expect.stringMatching(/^✕ failedcode_to_spec for module.cart .*check_failed: No module named cart.Transcript: w-2/),
  ]);
});

test('a search finds and marks a literal text in all trials, and steps through its matches', async () => {
  await open(campaign());
  await page.keyboard.press('/');
  await page.keyboard.type('keyerror(x');
  await statusIs('3 matches in 2 of 4 trials');
  expect(await shownTrials()).toEqual(['#2', '#3']);
  const visited = [];
  for (const key of ['Enter', 'Enter', 'Enter', 'Enter', 'Shift+Enter']) {
    await page.keyboard.press(key);
    const where = (mark) => `${mark.closest('.trial').id} ${mark.textContent} ${mark.checkVisibility()}`;
    visited.push(await page.locator('mark.current').evaluate(where));
  }
  const [second, third] = ['trial-2 KeyError(x true', 'trial-3 keyerror(X true'];
  expect(visited).toEqual([second, second, third, second, third]);
  await page.selectOption('#filter-status', 'failed');
  await statusIs('2 matches in 1 of 4 trials');
  await page.click('#clear');
  await statusIs('4 trials');
  expect(await page.locator('mark').count()).toBe(0);
});

test('the keyboard alone filters and opens a trial, and its focus is always seen', async () => {
  await open(campaign());
  async function tabTo(id) {
    for (let presses = 0; presses < 30; presses += 1) {
      await page.keyboard.press('Tab');
      expect(await page.evaluate(() => getComputedStyle(document.activeElement).outline)).toMatch(/solid 2px/);
      if ((await focused()) === id) break;
    }
    expect(await focused()).toBe(id);
  }
  await tabTo('filter-status');
  await page.keyboard.press('f');
  await statusIs('1 of 4 trials');
  await tabTo('trial-2');
  await page.keyboard.press('Enter');
  await page.waitForSelector('#trial-2 .checks');
  expect(await shownTrials()).toEqual(['#2']);
});

test('hostile text stays text', async () => {
  const tags = async (text) => {
    await open(campaignSaying(text, fresh()));
    await openEverything();
    return page.evaluate(() =>
      [...document.querySelectorAll('*')].map((one) => `${one.tagName} ${one.getAttributeNames()}`),
    );
  };
  const harmless = await tags('harmless');
  expect(await tags(HOSTILE)).toEqual(harmless);
  expect(await page.evaluate(() => window.hacked)).toBeUndefined();
  const places = ['h1', '#verdict h2', '.notice', 'thead', 'tbody th', '.cause h3', '.what b', '.checks', '.timeline'];
  places.push('.root-cause', '.workers b', '.workers .said', '.facts');
  for (const place of [
    ...places,
    '.attempt > .transcript > summary',
    '.is-prompt',
    '.is-text',
    '.is-call',
    '.is-output',
  ]) {
    expect(await page.locator(place).first().textContent()).toContain(visible(HOSTILE));
  }
  await page.selectOption('#filter-arm', { index: 1 });
  await page.fill('#query', '<img src');
  await page.waitForSelector('.snippet mark');
  expect([await shownTrials(), await page.locator('img').count()]).toEqual([['#1'], 0]);
});

test('the policy refuses a script and a style that the report did not bring', async () => {
  await open(commandOf({}));
  await expect(page.addScriptTag({ content: 'window.hacked = 1' })).rejects.toThrow(/Trusted|Content Security Policy/);
  await expect(page.addStyleTag({ content: 'body { display: none }' })).rejects.toThrow();
  expect(await page.evaluate(() => [window.hacked, getComputedStyle(document.body).display])).toEqual([
    undefined,
    'block',
  ]);
  expect(await page.locator('meta[http-equiv]').getAttribute('content')).toMatch(/^default-src 'none';/);
  problems = [];
});

test('nothing scrolls sideways at 360 pixels, even with names that have no spaces', async () => {
  for (const input of [campaign(), campaignSaying('W'.repeat(800), fresh())]) {
    await open(input, { width: 360 });
    await openEverything();
    const overflows = () =>
      [...document.querySelectorAll('html, .scroller, #trial-list, .body')].filter(
        (one) => one.scrollWidth > one.clientWidth,
      );
    expect(await page.evaluate(overflows)).toEqual([]);
  }
});

test('all text has a contrast of 4.5 to 1, in light and in dark', async () => {
  await open(campaignOf([...campaign().attempts, { ...failedTrial(fresh()), trial: 5 }]));
  await openEverything();
  const measure = () => {
    const canvas = document.createElement('canvas').getContext('2d', { willReadFrequently: true });
    const luminance = (colours) => {
      for (const colour of colours) {
        canvas.fillStyle = colour;
        canvas.fillRect(0, 0, 1, 1);
      }
      const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(
        (value) => ((value / 255 + 0.055) / 1.055) ** 2.4,
      );
      return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = (one) => (one ? [...behind(one.parentElement), getComputedStyle(one).backgroundColor] : []);
    const faint = [...document.querySelectorAll('body *:not(script)')].filter((one) => {
      const ratio = luminance([getComputedStyle(one).color]) / luminance(behind(one));
      return one.textContent.trim() !== '' && Math.max(ratio, 1 / ratio) < 4.5;
    });
    return { isDark: luminance(behind(document.body)) < 0.2, faint: faint.map(({ textContent }) => textContent) };
  };
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    expect(await page.evaluate(measure)).toEqual({ isDark: colorScheme === 'dark', faint: [] });
  }
});

test('a single command shows its result and is open, with both ends of what is too long', async () => {
  const many = Array.from({ length: 2500 }, (_, id) => says(`m${id}`, `step ${id} ${'x'.repeat(450)}`));
  const long = [calls('m1', 'c1', {}), answers('c1', `first${'.'.repeat(20_000)}last`)];
  const transcripts = [transcriptOf(log(long), null), transcriptOf(log(many), null), transcriptOf(fresh())];
  await open(commandOf({ status: 'failed', cause: 'stalled', detail: 'No output for an hour.', transcripts }));
  expect(await textsOf('#verdict')).toEqual(['✕ Failed: stalled No output for an hour.']);
  expect(await page.locator('#grid, select').count()).toBe(0);
  const [cutEntry, cutTranscript, missing] = await textsOf('.entries');
  expect(cutEntry).toMatch(/first\.+12,009 characters left out\.+last/);
  expect(cutTranscript).toMatch(/^Claudestep 0 .*Entries left out here: \d+.*step 2499 /);
  expect(missing).toContain('is missing');
});
