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
  inPiFormat,
  START,
  says,
  TIMELINE,
  transcriptOf,
  withWorkers,
  workerOf,
} from '../../support/report-inputs.js';
import { useScratch } from '../../support/report-scratch.js';

const { fresh, log, render } = useScratch(null);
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

async function open(input, { width = 1200, hash = '' } = {}) {
  await page.setViewportSize({ width, height: 800 });
  await page.goto(pathToFileURL((await render(input)).page).href + hash);
}

const textsOf = async (selector) =>
  (await page.locator(selector).allTextContents()).map((text) => text.replace(/\s+/g, ' ').trim());
const wordsOf = async (selector) =>
  (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());
const shownTrials = () => textsOf('.trial .number');
const statusIs = (text) =>
  page.waitForFunction((wanted) => document.getElementById('shown').textContent === wanted, text);
const focused = () => page.evaluate(() => document.activeElement.closest('[id]')?.id);

const hash = () => page.evaluate(() => location.hash);
const current = () => textsOf('.is-current');
const isInSight = (selector) =>
  page
    .locator(selector)
    .evaluate((one) => one.getBoundingClientRect().bottom > 0 && one.getBoundingClientRect().top < innerHeight);

/** One trial is open at a time. */
async function openEverything(trial = 1) {
  await page.click(`#trial-${trial} > summary`);
  const shut = page.locator('.body details:not([open]) > summary');
  while ((await shut.count()) > 0) await shut.first().dispatchEvent('click');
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

/** Two trials of a workflow. In the second, a worker reads another text, and its step fails. */
function twoRuns(first = 1) {
  return [true, false].map((isGood, index) => {
    const trial = first + index;
    const at = (seconds) => ({ timestamp: new Date(START + seconds * 1000).toISOString() });
    const run = `r-20260105T22000${trial}-describe-00000${trial}`;
    const events = [
      says('m1', `Wording number ${trial}.`, at(21)),
      { ...calls('m1', `c${trial}`, { command: `ls /projects/test-${trial}.1` }), ...at(22) },
      { ...answers(`c${trial}`, `cart.py ${run}`), ...at(23) },
      { ...calls('m2', 'c9', { command: 'cat cart.py' }), ...at(24) },
      { ...answers('c9', `1\n2\n3\n${isGood ? 'def total(): ...' : 'Permission denied'}`), ...at(25) },
    ];
    const status = isGood ? 'ok' : 'failed';
    const session = [
      says('m0', 'I begin.', at(11)),
      says('m1', `It ended ${status}.`, at(40)),
      { ...answers('c', status), ...at(41) },
    ];
    const span = (kind, label, from, to, more) => ({
      kind,
      label,
      from: START + from * 1000,
      to: START + to * 1000,
      isGood: true,
      ...more,
    });
    return attemptOf({
      ...{
        trial,
        arm: isGood ? 'main' : 'next',
        status: isGood ? 'passed' : 'failed',
        cause: isGood ? 'passed' : 'describe',
      },
      checks: [{ check: 'describe', passed: isGood, detail: status }],
      parts: [{ step: 'test', label: 'test: ended', from: START + 5000, to: START + 50_000, isGood: true }],
      timeline: [
        span('round', 'round 1', 10, 45, { costUsd: 0.5 }),
        span('run', `describe: ${status}`, 20, 30, { id: run, step: 'describe', isGood }),
        span('worker', `code_to_spec: ${status}`, 21, 29, { id: 'w-1', isGood }),
      ],
      ...withWorkers([workerOf({ run, status, transcript: log(inPiFormat(events)) })], [transcriptOf(log(session))]),
    });
  });
}

test('the verdict comes first, then the grid, the causes and the plots', async () => {
  await open(campaign());
  expect((await textsOf('h2'))[0]).toBe('▼ next is worse than main');
  expect(await wordsOf('#grid td')).toEqual([
    expect.stringMatching(/100% 1\/1 passed \(70% to 100%\).*mean cost \$0.50 · time 3 min 20 s/),
    expect.stringMatching(/50% 1\/2 passed \(35% to 65%\).*Worse.*p = 0.004.*pass@2 75% · pass\^2 25%/),
    'unknown none judged 1 unjudged, not counted mean cost unknown · time unknown',
    'not run in this arm',
  ]);
  const interval = page.getByRole('img', { name: 'discount, next: pass rate 50%' }).locator('.interval');
  expect([await interval.getAttribute('x1'), await interval.getAttribute('x2')]).toEqual(['35.0%', '65.0%']);
  expect(await page.getByRole('img', { name: 'basket, main: mean cost unknown' }).locator('circle').count()).toBe(0);
  expect(await textsOf('#failures h3')).toEqual(['tests_pass 1 trial']);
  expect(await textsOf('#unjudged h3')).toEqual(['api_unavailable 1 trial']);
});

test('a trial is built when a link opens it', async () => {
  await open(campaign());
  expect(await page.locator('.body').count()).toBe(0);
  await page.click('#grid a:has-text("unjudged")');
  await statusIs('1 of 4 trials');
  expect(await shownTrials()).toEqual(['#3']);
  await page.click('#failures a');
  await page.waitForSelector('#trial-2 .body');
  expect(await focused()).toBe('trial-2');
  expect(await textsOf('#trial-2 .spent')).toEqual(['6 min 40 s · cost $0.50']);
  expect(await textsOf('.earlier > summary')).toEqual(['Earlier attempt 1 ? Unjudged api_unavailable']);
  expect(await textsOf('.checks li')).toEqual(['✕ Failedtests_pass Exit 1.']);
  expect(await textsOf('.timeline li > :first-child')).toEqual([
    'round 1',
    'run implement ✕',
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
  expect(await wordsOf('#grid td')).toEqual([
    expect.stringContaining('mean cost $2.00 · time 3 min 20 s sessions $0.50, workers $1.50'),
  ]);
  expect(await wordsOf('#failures .cause')).toEqual([
    'check_failed 1 trial, in describe:module.cart No module named cart. discount with main: #1',
  ]);
  expect(await textsOf('.spent')).toEqual(['3 min 20 s · cost $2.00']);
  await page.fill('#query', 'cannot import');
  await statusIs('1 match in 1 of 1 trial');
  await page.keyboard.press('Enter');
  await page.waitForSelector('.is-current');
  expect(await wordsOf('.of-worker .is-current')).toEqual(['Worker I cannot import it.']);
  expect(await textsOf('.attempt > :first-child :is(h3, .said)')).toEqual([
    'Root cause check_failed Show where',
    'No module named cart.',
    'describe:module.cart',
    'code_to_spec for module.cart (w-2)',
    expect.stringMatching(/^\/\S+ \/projects\/cart\/result.json$/),
  ]);
  expect(await textsOf('.attempt > .facts dd')).toEqual(
    expect.arrayContaining([cost, 'Claude Code 2.1.358, pi 1.10.0']),
  );
  expect(await textsOf('.of-worker > summary')).toEqual([
    '✓ ok survey fast (local/m) on pi · 2 rounds · 3,300 tokens · cost $0.75',
    expect.stringMatching(/^✕ failed code_to_spec for module.cart .*check_failed: No module named cart.$/),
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
    const before = await hash();
    await page.keyboard.press(key);
    await page.waitForFunction((old) => location.hash !== old && document.activeElement.id === 'next', before);
    const where = (mark) => `${mark.closest('.trial').id} ${mark.textContent} ${mark.checkVisibility()}`;
    visited.push(await page.locator('.is-current mark').evaluate(where));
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
    // An option has a value of its own only where its text would not give that.
    const namesOf = (elements) =>
      elements.map(
        (one) =>
          `${one.tagName} ${one.getAttributeNames().filter((name) => one.tagName !== 'OPTION' || name !== 'value')}`,
      );
    return page.locator('*').evaluateAll(namesOf);
  };
  const harmless = await tags('harmless');
  expect(await tags(HOSTILE)).toEqual(harmless);
  expect(await page.evaluate(() => window.hacked)).toBeUndefined();
  const places = ['h1', '#verdict h2', '.notice', 'thead', 'tbody th', '.cause h3', '.what b', '.checks', '.timeline'];
  places.push('.root-cause', '.of-worker b', '.of-worker .said', '.facts');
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
      [...document.querySelectorAll('html, .scroller, .trial-rows, .body')]
        .filter((one) => one.scrollWidth > one.clientWidth)
        .map((one) => `${one.tagName} ${one.className}`);
    expect(await page.evaluate(overflows)).toEqual([]);
  }
});

test('all text has a contrast of 4.5 to 1, in light and in dark', async () => {
  await open(campaignOf([...campaign().attempts, { ...failedTrial(fresh()), trial: 5 }, ...twoRuns(6)]));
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
  for (const place of ['#trial=2&at=2.0.2', '#trial=5', '#trial=7&with=6']) {
    await page.goto(page.url().replace(/#.*|$/, place));
    await page.waitForSelector(`#trial-${place[7]} .body`);
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme });
      expect(await page.evaluate(measure)).toEqual({ isDark: colorScheme === 'dark', faint: [] });
    }
  }
});

test('a single command shows its result and is open, with both ends of what is too long', async () => {
  const many = Array.from({ length: 2500 }, (_, id) => says(`m${id}`, `step ${id} ${'x'.repeat(450)}`));
  const long = [calls('m1', 'c1', {}), answers('c1', `first${'.'.repeat(20_000)}last`)];
  const transcripts = [transcriptOf(log(long), null), transcriptOf(log(many), null), transcriptOf(fresh())];
  await open(commandOf({ status: 'failed', cause: 'stalled', detail: 'No output for an hour.', transcripts }));
  expect(await wordsOf('#verdict')).toEqual(['✕ Failed: stalled No output for an hour.']);
  expect(await page.locator('#grid, select').count()).toBe(0);
  await page.locator('.entries').first().locator('.fold > summary').click();
  await page.waitForSelector('.fold .gap');
  const [cutEntry, cutTranscript, missing] = await textsOf('.entries');
  expect(cutEntry).toMatch(/first\.+12,009 characters left out\.+last/);
  expect(cutTranscript).toMatch(/^Claudestep 0 .*Entries left out here: \d+.*step 2499 /);
  expect(missing).toContain('is missing');

  await page.fill('#query', 'step 1250 ');
  await statusIs('0 matches');
  expect((await textsOf('#omitted'))[0]).toMatch(/was not searched: 12,009 characters and \d+ entries/);
});

test('the address holds the trial, the place, the query and the filters, through a reload and Back', async () => {
  await open(campaign());
  await page.selectOption('#filter-arm', 'next');
  await page.fill('#query', 'KeyError');
  await statusIs('2 matches in 1 of 4 trials');
  await page.click('#previous');
  await page.click('nav a[href="#grid"]');
  const kept = '#trial=2&at=2.0.2&q=KeyError&arm=next';
  expect(await hash()).toBe(kept);
  const isRestored = async () => {
    await statusIs('2 matches in 1 of 4 trials');
    await page.waitForSelector('.is-current mark');
    expect([await hash(), await page.inputValue('#query'), await page.inputValue('#filter-arm')]).toEqual([
      kept,
      'KeyError',
      'next',
    ]);
  };
  await page.reload();
  await isRestored();
  await page.click('#clear');
  await page.click('#trial-4 > summary');
  await page.waitForSelector('#trial-4 .body');
  expect([await hash(), await page.locator('.body').count(), await page.inputValue('#query')]).toEqual([
    '#trial=4',
    1,
    '',
  ]);
  await page.goBack();
  await page.goBack();
  await isRestored();

  await page.goto('about:blank');
  requests = [];
  await open(campaign(), { hash: '#trial=2&at=2.0.2&status=passed' });
  expect([await shownTrials(), await isInSight('.is-current')]).toEqual([['#1', '#2', '#4'], true]);
});

test('steps are a tree with time and cost, and a step and a failed check each lead to their place', async () => {
  await open(campaignOf(twoRuns()), { hash: '#trial=2' });
  expect(await wordsOf('.timeline li')).toEqual([
    'part test: ended 0:05.0 45 s $1.25',
    'round 1 0:10.0 35 s $0.50',
    'run describe: failed ✕ 0:20.0 10 s $0.75',
    'worker code_to_spec: failed ✕ 0:21.0 8.0 s $0.75',
  ]);
  expect(
    await page.locator('.timeline li > :first-child').evaluateAll((rows) => rows.map(({ style }) => style.paddingLeft)),
  ).toEqual(['0rem', '1rem', '1rem', '2rem']);
  await page.click('.checks a');
  await page.waitForSelector('.of-worker .is-current');
  expect([await current(), await isInSight('.is-current')]).toEqual([['Bashcat cart.py0:24.0'], true]);
  await page.click('.timeline a:has-text("round 1")');
  await page.waitForSelector('.of-session .is-current');
  expect(await current()).toEqual(['PromptFix the discount.']);
  expect(await wordsOf('#steps tbody tr')).toEqual(['describe 1/1 ok 10 s · $0.75 ✕ 0/1 ok 10 s · $0.75']);
});

test('two trials stand side by side, and the first difference is neither an id, a path nor a wording', async () => {
  await open(campaignOf(twoRuns()));
  await page.click('#failures a.beside');
  await page.click('#first-difference a');
  await page.waitForSelector('.is-first.is-current');
  expect(await textsOf('#first-difference a')).toEqual([
    'The first difference is in the transcript "code_to_spec for module.cart".',
  ]);
  expect(await textsOf('.is-first .own-line')).toEqual(['Permission denied', 'def total(): ...']);
  expect(await textsOf('.step-pairs .differs > div')).toEqual([
    'describe: failed 10 s · $0.75',
    'describe: ok 10 s · $0.75',
  ]);
  await page.selectOption('.choose-other select', '');
  await page.waitForSelector('.checks');
  expect(await hash()).toBe('#trial=2');
});

test('one judge in two tests is one group, with a line for each test and arm', async () => {
  const rootCause = {
    code: 'judge',
    detail: 'The judge exited with status 1.',
    step: null,
    worker: null,
    evidence: [],
  };
  const failed = (trial, test, arm) => attemptOf({ trial, test, arm, status: 'failed', cause: 'judge', rootCause });
  await open(
    campaignOf([
      failed(1, 'cart', 'main'),
      failed(2, 'cart', 'next'),
      failed(3, 'basket', 'next'),
      failed(4, 'cart', 'main'),
    ]),
  );
  expect(await wordsOf('#failures .cause :is(h3, li)')).toEqual([
    'judge 4 trials',
    'cart with main: #1 #4',
    'cart with next: #2',
    'basket with next: #3',
  ]);
});

test('a running campaign lists its running trials, with the cost of all their attempts and the time of the page', async () => {
  const earlier = attemptOf({ trial: 2, status: 'unjudged', cause: 'api_unavailable', costUsd: 2 });
  const running = [attemptOf({ trial: 2, attempt: 2, status: 'unjudged', cause: 'running' })];
  await open({ ...campaignOf([attemptOf(), earlier], { state: 'running' }), running });
  expect(await textsOf('#verdict .notice')).toEqual([
    expect.stringMatching(/still running.* as of 2026-01-05 22:10:00 UTC/),
  ]);
  await page.selectOption('#filter-status', 'running');
  await statusIs('1 of 2 trials');
  await page.locator('#trial-2').scrollIntoViewIfNeeded();
  expect(await textsOf('#trial-2 :is(.badge, .spent)')).toEqual(['… Running', '6 min 40 s · cost $2.50']);
});
