import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { redactorFor } from '../../../domain/common/secrets.js';
import { promptEntry } from '../../../domain/transcripts/transcript.js';
import { writeReport } from '../../../features/report/write.js';
import { Excerpt, PAGE_ROOM } from '../../../report/html/excerpt.js';
import { renderJunit } from '../../../report/junit.js';
import { reportOf } from '../../../report/model.js';
import { visible } from '../../../report/text.js';
import { dollars, percent } from '../../../report/wording.js';
import {
  attemptOf,
  campaignOf,
  campaignSaying,
  commandOf,
  HOSTILE,
  says,
  transcriptOf,
} from '../../support/report-inputs.js';
import { NO_ASSETS, useScratch } from '../../support/report-scratch.js';

const { fresh, log, render } = useScratch();

/** Of the attributes and children that the xUnit plugin's junit-10.xsd allows, those that we have a use for. */
const JENKINS = {
  testsuites: ['name', 'tests', 'failures', 'errors', 'time', 'testsuite'],
  testsuite: ['name', 'tests', 'failures', 'errors', 'skipped', 'time', 'properties', 'testcase'],
  properties: ['property'],
  property: ['name', 'value'],
  testcase: ['name', 'classname', 'time', 'skipped', 'failure', 'system-out'],
  skipped: ['type', 'message'],
  failure: ['type', 'message'],
};

function expectJenkinsAccepts(name, element) {
  for (const [key, value] of Object.entries(element)) {
    expect([...JENKINS[name], '#text']).toContain(key);
    if (key === 'time') expect(value).toMatch(/^\d+\.\d{3}$/);
    if (typeof value === 'object') for (const child of [value].flat()) expectJenkinsAccepts(key, child);
  }
}

function parseJunit(xml) {
  expect(XMLValidator.validate(xml)).toBe(true);
  expect(xml).not.toMatch(/[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u);
  const isArray = (name) => ['testsuite', 'testcase', 'property'].includes(name);
  const options = { ignoreAttributes: false, attributeNamePrefix: '', htmlEntities: true, trimValues: false, isArray };
  const { testsuites } = new XMLParser(options).parse(xml);
  expectJenkinsAccepts('testsuites', testsuites);
  return testsuites;
}

const everyFormat = ({ html, junit, markdown, atif, names }) => [html, junit, markdown, JSON.stringify([atif, names])];

test('JUnit has a suite for each test and arm, and a case for each trial by its last attempt', async () => {
  const { junit } = await render(
    campaignOf([
      attemptOf({ attempt: 1, status: 'unjudged', cause: 'api_unavailable' }),
      attemptOf({ attempt: 2 }),
      attemptOf({ trial: 2, arm: 'next', status: 'failed', cause: 'tests_pass', detail: 'Two fail.' }),
      attemptOf({ trial: 3, arm: 'next', repeat: 2, status: 'unjudged', cause: 'stalled' }),
    ]),
  );
  const root = parseJunit(junit);
  expect(root).toMatchObject({ tests: '3', failures: '1' });
  expect(root.testsuite.map(({ skipped }) => skipped)).toEqual(['0', '1']);
  expect(root.testsuite.map(({ name }) => name)).toEqual(['discount [main]', 'discount [next]']);
  expect(root.testsuite[0].testcase).toEqual([{ classname: 'discount [main]', name: 'repeat 1', time: '200.000' }]);
  expect(root.testsuite[1].testcase).toMatchObject([
    { failure: { type: 'tests_pass', message: 'tests_pass: Two fail.' } },
    { skipped: { message: 'unjudged, stalled' } },
  ]);
});

test('JUnit is valid, and gives the text back, whatever it is', () => {
  const unit = fc.oneof(
    fc.constantFrom(HOSTILE, ...'<>&"\'\n\t'),
    fc.nat(0xffff).map((code) => String.fromCharCode(code)),
  );
  const property = fc.property(fc.string({ unit, minLength: 1, maxLength: 5 }), (text) => {
    const attempt = attemptOf({ test: text, arm: text, cause: text, detail: text, status: 'failed' });
    const [suite] = parseJunit(renderJunit(reportOf(campaignOf([attempt], { name: text })))).testsuite;
    expect(suite.name).toBe(`${visible(text)} [${visible(text)}]`);
    expect(suite.testcase[0].failure.type).toBe(visible(text));
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('hostile text stays text in Markdown', async () => {
  const { markdown } = await render(campaignSaying(HOSTILE, fresh()));
  const { markdown: harmless } = await render(campaignSaying('harmless', fresh()));
  const structure = (text) =>
    text
      .replace(/\\./g, '')
      .replace(/&#?\w+;/g, '')
      .replace(/[^\n|`*[\]<>#&]/g, '');
  expect(structure(markdown)).toBe(structure(harmless));
  expect(markdown).toContain('\\| \\`code\\` \\*\\*bold\\*\\* \\[link\\](http:&#8203;//');
  expect(markdown).not.toMatch(/@\w|#12|:\/\//);
});

test.each([
  ['- item', '\\- item'],
  ['1. item', '1\\. item'],
  ['    ===', '\\==='],
  ['www.example.com GH-1', 'www&#8203;.example.com GH&#8203;-1'],
])('a paragraph of Markdown that begins with "%s" stays a paragraph', async (detail, escaped) => {
  expect((await render(commandOf({ detail }))).markdown.split('\n')).toContain(escaped);
});

test('Markdown stays short for a large campaign', async () => {
  const attempts = Array.from({ length: 200 }, (_, trial) =>
    attemptOf({ trial, test: `t${trial}`, status: 'failed', cause: `c${trial}` }),
  );
  const { markdown } = await render(campaignOf(attempts));
  expect(markdown).toContain('0 of 200 judged trials passed');
  expect(markdown).toContain('170 more tests');
  expect(markdown.split('\n').length).toBeLessThan(60);
});

test.each([
  ['of the environment', 'Zq7"hunter<2>&Xv9', '[DEPLOY_TOKEN]'],
  ['shaped like an API key', `sk-ant-api03-${'Zq7_-hunter'.repeat(8)}Xv9`, '[API key]'],
])('a credential %s is in no format, not even in part where a text is cut', async (_, secret, mask) => {
  const input = campaignSaying(`say ${secret}`, fresh());
  const across = (half) => `${'.'.repeat(half - 5)}${secret}${'.'.repeat(20_000)}${secret}${'.'.repeat(half - 5)}`;
  input.attempts[0].transcripts.push(transcriptOf(log([says('m1', across(4000))])));
  input.attempts[0].detail = across(2000);
  input.summary.reason = across(200);
  const rendered = await render(input, redactorFor({ DEPLOY_TOKEN: 'Zq7"hunter<2>&Xv9' }));
  for (const text of everyFormat(rendered)) {
    expect(text.replace(/sha256-[\w+/]+/g, '')).not.toMatch(/Zq7|hunter|Xv9|sk-an/);
    expect(text.replaceAll('\\', '')).toContain(`say ${mask}`);
  }
});

test.each([true, false])('every format tells whether it is of a rehearsal, by its notice: %s', async (rehearsal) => {
  const input = {
    ...commandOf({ transcripts: [transcriptOf(log([says('m1', 'Done.')]))] }),
    notice: rehearsal ? 'This is a rehearsal.' : null,
  };
  expect(everyFormat(await render(input)).map((text) => text.includes('rehearsal'))).toEqual(Array(4).fill(rehearsal));
});

test('a campaign without a trial yet is reported as such', async () => {
  const { html, junit, markdown } = await render(campaignOf([], { state: 'running' }));
  expect(parseJunit(junit).tests).toBe('0');
  for (const text of [html, markdown]) expect(text).toMatch(/No trial has been judged.*still running.*unknown/s);
});

test('no figure is rounded into a certainty, and an unknown one is not zero', () => {
  expect([null, 0, 0.001, 0.999, 1].map(percent)).toEqual(['unknown', '0%', '<1%', '>99%', '100%']);
  expect([dollars(null), dollars(0, false), dollars(2, false), dollars(0.0001)]).toEqual([
    'unknown',
    'unknown',
    'at least $2.00',
    '<$0.001',
  ]);
});

test.each([
  [10, 3000],
  [300, 20_000],
  [700, 1_000_000],
])('an excerpt of %i long entries fits a room of %i, and accounts for each', (length, room) => {
  const excerpt = new Excerpt();
  for (let index = 0; index < length; index += 1) excerpt.add(promptEntry(`${index} ${'x'.repeat(9000)}`));
  const lines = excerpt.lines(room);
  let next = 0;
  for (const { kind, text } of lines) {
    if (kind !== 'gap') expect(text[0].length + text[1] + text[2].length).toBe(`${next} `.length + 9000);
    if (kind !== 'gap') expect(Number.parseInt(text[0], 10)).toBe(next);
    next += kind === 'gap' ? Number(/\d+/.exec(text)[0]) : 1;
  }
  expect(next).toBe(length);
  expect(lines.map(({ kind }) => kind).join(' ')).toMatch(/^(prompt )+gap( prompt)+$/);
  expect(JSON.stringify(lines).length).toBeLessThan(room + 200);
});

test('the transcripts of many trials share the room of the page', async () => {
  const transcripts = [transcriptOf(log(Array.from({ length: 120 }, (_, id) => says(`m${id}`, 'x'.repeat(7900)))))];
  const input = campaignOf(Array.from({ length: 45 }, (_, trial) => attemptOf({ trial, transcripts })));
  const html = fresh();
  await writeReport(input, { html }, redactorFor(), NO_ASSETS);
  expect(45 * 120 * 7900).toBeGreaterThan(PAGE_ROOM);
  expect(statSync(html).size).toBeLessThan(PAGE_ROOM);
});

test.each(['html', 'junit', 'markdown', 'atif'])('a target for %s that cannot be written is named', async (format) => {
  const file = fresh();
  writeFileSync(file, '');
  const target = join(file, 'out');
  await expect(
    writeReport(commandOf({}), { html: fresh(), [format]: target }, redactorFor(), NO_ASSETS),
  ).rejects.toMatchObject({
    body: { code: 'invalid_input', detail: expect.stringContaining(target) },
  });
});
