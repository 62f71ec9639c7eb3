import { pathToFileURL } from 'node:url';
import { expect } from '@jest/globals';
import { launchBrowser } from '../../support/browser.js';
import { slowTest } from '../../support/chaos.js';
import { prepareForOwners, tinyLive } from '../../support/owners.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();

slowTest(
  "a wrong wake is marked among a phase's lock, window and prompts, on the clock of its transcript",
  async () => {
    const { project } = await prepareForOwners(stage);
    // claude-1 passes its own wake on to claude-2.
    const env = tinyLive(stage, {
      notified: ({ properly, execFileSync }) => properly(execFileSync('touch', [`${process.env.CLAUDE_CALLS}.woken`])),
      ready: ({ name, spawn, wake }) => {
        const script = 'until [ -e "$CLAUDE_CALLS.woken" ]; do sleep 0.05; done';
        if (name === 'claude-2') spawn('sh', ['-c', script]).on('exit', () => wake());
      },
    });
    const { status, execution, directory } = await stage.ok(['owners', project, '--grace', '2'], env);
    expect(status).toBe('failed');
    expect((await stage.ok(['why', execution])).evidence[0].what).toBe('transcript: claude-2');
    expect((await stage.ok(['owners', '--judge', execution])).directory).toBe(directory);

    const browser = await launchBrowser();
    try {
      for (const home of [{}, { CONCORDE_E2E_HOME: stage.fresh('home') }]) {
        const { html } = await stage.ok(['report', directory, '--out', `${stage.fresh()}.html`], home);
        const page = await browser.newPage({ offline: true });
        await page.goto(pathToFileURL(html).href);
        const rows = (await page.locator('.timeline li > :first-child').allTextContents()).join('\n');
        expect(rows).toMatch(/phase owned-by-claude.*holds the workspace lock.*asked to launch.*window in which/s);
        const wrong = page
          .locator('.timeline .is-bad:has-text("claude-2 begins a turn for a run that it does not own")')
          .first();
        expect(await page.locator('.timeline .is-bad:has-text("as the owner")').count()).toBe(0);
        await wrong.locator('a').click();
        expect(await page.locator('.is-current .at').textContent()).toBe(
          await wrong.locator('.figure').first().textContent(),
        );
        expect(await page.locator('.of-session:has(.is-current) > summary').textContent()).toBe('Transcript: claude-2');
      }
    } finally {
      await browser.close();
    }
  },
);
