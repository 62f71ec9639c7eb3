import { pathToFileURL } from 'node:url';
import { afterAll } from '@jest/globals';
import { launchBrowser } from './browser.js';

/** A function that gives the text which a reader sees of a target's open trial, on a laptop and without scrolling. */
export function useFirstScreen(stage) {
  let browser;
  afterAll(() => browser?.close());
  return async (target, hash = '') => {
    const { html } = await stage.ok(['report', target, '--out', `${stage.fresh('report')}.html`]);
    browser ??= await launchBrowser();
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, offline: true });
    await page.goto(`${pathToFileURL(html).href}${hash}`);
    await page.waitForSelector('.body');
    const text = await page.evaluate(() =>
      [...document.querySelectorAll('.finding, .root-cause > *, .timeline li')]
        .filter((one) => one.getBoundingClientRect().top >= 0 && one.getBoundingClientRect().top < innerHeight - 20)
        .map(({ textContent }) => textContent)
        .join('\n'),
    );
    await page.close();
    return text;
  };
}
