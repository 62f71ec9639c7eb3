// How long a large report takes to open and to search.
import { mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { launchBrowser } from '../test/support/browser.js';
import {
  attemptOf,
  campaignOf,
  inPiFormat,
  ordinaryEvents,
  TIMELINE,
  transcriptOf,
  withWorkers,
  workerOf,
  writeLog,
} from '../test/support/report-inputs.js';
import { baseRow, limitRow, median, seconds } from './measure.js';

const TRIALS = 1000;
const WORKERS = 12;
const inPackage = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

async function loadWriter() {
  // Inside the package, so that the bundle finds the page's files.
  const outfile = inPackage(`dist/bench-report-${process.pid}.mjs`);
  const exports = ['features/report/write.ts', 'domain/common/secrets.ts'].map((file) => `export * from './${file}';`);
  await build({
    stdin: { contents: exports.join('\n'), resolveDir: inPackage('') },
    bundle: true,
    platform: 'node',
    format: 'esm',
    outfile,
  });
  return import(pathToFileURL(outfile).href).finally(() => rmSync(outfile));
}

function largeCampaign(folder) {
  const transcript = writeLog(join(folder, 'worker.jsonl'), inPiFormat(ordinaryEvents(10, TRIALS)));
  const workers = Array.from({ length: WORKERS }, (_, index) => workerOf({ id: `w-${index}`, transcript }));
  const spans = workers.map(({ operation }) => ({ ...TIMELINE[1], kind: 'worker', label: operation }));
  const attempts = Array.from({ length: TRIALS }, (_, index) =>
    attemptOf({
      trial: index + 1,
      test: `test-${Math.floor(index / 2) % 10}`,
      arm: index % 2 ? 'next' : 'main',
      repeat: Math.floor(index / 20) + 1,
      costUsd: 0.2 + (index % 97) / 100,
      ...(index % 7 === 0 && { status: 'failed', cause: 'tests_pass', detail: 'Two tests fail.' }),
      checks: ['tests_pass', 'no_workaround'].map((check) => ({ check, passed: index % 7 > 0, detail: 'As it says.' })),
      timeline: [...TIMELINE, ...spans],
      ...withWorkers(workers, [transcriptOf(writeLog(join(folder, `${index}.jsonl`), ordinaryEvents(40, index)))]),
    }),
  );
  return campaignOf(attempts);
}

const painted = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

export async function reportOpens(stage) {
  const folder = stage.fresh('report');
  mkdirSync(folder, { recursive: true });
  const [input, html, { writeReport, redactorFor }] = [
    largeCampaign(folder),
    join(folder, 'report.html'),
    await loadWriter(),
  ];
  const writing = await seconds(() => writeReport(input, { html }, redactorFor()));
  const browser = await launchBrowser();
  const [opening, searching] = [[], []];
  try {
    for (let turn = 0; turn < 5; turn += 1) {
      const page = await browser.newPage();
      const shows = (text) =>
        page
          .waitForFunction((wanted) => document.getElementById('shown').textContent === wanted, text)
          .then(() => painted(page));
      opening.push(await seconds(() => page.goto(pathToFileURL(html).href).then(() => shows('1,000 trials'))));
      searching.push(
        await seconds(() => page.fill('#query', 'discount_999_0_0 ').then(() => shows('1 match in 1 of 1,000 trials'))),
      );
      await page.close();
    }
  } finally {
    await browser.close();
  }
  return [
    baseRow('writing the report of 1,000 trials with 40 tool calls and 12 workers each', writing),
    baseRow('its size', statSync(html).size / 1e6, 'MB'),
    limitRow('opening it in Chromium, until it is painted and its script has run', median(opening), 2),
    baseRow('the first search of all its transcripts', median(searching)),
  ];
}
