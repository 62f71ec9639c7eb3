// Replays in each format: beside their recording, and apart from a campaign's rates.
import { expect, test } from '@jest/globals';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { replayEntryOf } from '../../../domain/campaign/replays.js';
import { replayKind } from '../../../domain/kinds/replay.js';
import { select } from '../../../features/logs/selection.js';
import { evidenceFor } from '../../../features/why/evidence.js';
import { findingsOf } from '../../../report/findings.js';
import { reportOf } from '../../../report/model.js';
import { attemptOf, campaignOf, commandOf, HOSTILE, says, transcriptOf } from '../../support/report-inputs.js';
import { useScratch } from '../../support/report-scratch.js';

const { log, render } = useScratch();

const ROLE = 'the agent of step survey';
const PLACE = { step: 'survey', conversation: ROLE, turn: 2 };
const DIFFERENCE = { ...PLACE, kind: 'told', what: 'the result of Bash differs', diff: '- 3 Modules\n+ 2 Modules' };

const CHANGED = {
  replay: 'changed',
  verdict: 'failed',
  steps: [{ step: 'survey', status: 'failed', recorded_status: 'ok', changed: true }],
  differences: [DIFFERENCE],
};
const INCOMPLETE = { replay: 'incomplete', verdict: 'unjudged', stopped_at: PLACE };

/** The fields of an attempt, with the verdict that the product gives it. */
function replayed(fields = {}) {
  const replay = {
    ...{ replay: 'same', verdict: 'passed', recorded_verdict: 'passed', root_cause: null, recorded_detail: 'All ok.' },
    ...{ steps: [], differences: [], answers: { served: 7, recorded: 9 }, stopped_at: null, live: false },
    ...{ project: '/projects/cart', recording: '/recordings/cart.jsonl', warnings: [], ...fields },
  };
  return { ...replayKind.rule().verdict(replay), replay, costUsd: 0 };
}

/** A replay that is null has not been played. */
function campaignWith(replays, samples = []) {
  const named = Object.entries(replays).map(([name, fields], at) => ({
    pair: { trial: at + 1, test: name, arm: 'main' },
    attempt: fields ? attemptOf({ ...fields, trial: at + 1, test: name }) : undefined,
  }));
  const own = samples.map((fields, at) => attemptOf({ ...fields, trial: named.length + at + 1, repeat: at + 1 }));
  const { summary, ...rest } = campaignOf(own);
  return {
    ...rest,
    attempts: [...named.flatMap(({ attempt }) => attempt ?? []), ...own],
    summary: {
      ...summary,
      tests: [...named.map(({ pair }) => ({ name: pair.test, type: 'replay' })), ...summary.tests],
      arms: [{ name: 'main', commit: '0123456789abcdef', model: null }],
      replays: named.map(({ pair, attempt }) => replayEntryOf(pair, attempt)),
    },
  };
}

const headlines = (input) => findingsOf(reportOf(input)).map(({ tone, headline }) => [tone, headline]);
const sectionOf = (html, id) => new RegExp(`<section id="${id}".*?(?=<section id=)`, 's').exec(html)?.[0];
const viewOf = (html) => JSON.parse(/id="trial-1-data">(.*?)<\/script>/s.exec(html)[1])[0];

function suitesOf(xml) {
  expect(XMLValidator.validate(xml)).toBe(true);
  const isArray = (name) => ['testsuite', 'testcase'].includes(name);
  return new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '', isArray }).parse(xml).testsuites.testsuite;
}

test.each([
  [{ verdict: 'failed', recorded_verdict: 'failed' }, 'same', 'The same as its recording: failed'],
  [{ ...CHANGED, verdict: 'passed', recorded_verdict: 'failed' }, 'changed', 'Changed: from failed to passed'],
  [{ ...CHANGED, verdict: 'passed' }, 'changed', 'Changed: still passed'],
  [INCOMPLETE, 'incomplete', 'Incomplete: it needs an answer that was never recorded'],
])("a replay's headline has its word and its verdicts: %#", (fields, tone, headline) => {
  expect(headlines(commandOf(replayed(fields)))).toEqual([[tone, headline]]);
});

test('a replay that could not be played says why, and not that it has changed', () => {
  const cause = { code: 'disk_full', detail: 'No room.', step: null, worker: null };
  const input = commandOf(replayed({ ...CHANGED, verdict: 'unjudged', root_cause: cause }));
  expect(headlines(input)).toEqual([['unjudged', 'Unjudged: disk_full']]);
});

const withRecorded = () => ({
  ...replayed(CHANGED),
  timeline: ['survey', 'scaffold'].map((step) => ({ kind: 'run', id: step, step, label: step, from: 1, to: 2 })),
  transcripts: [
    transcriptOf(log([says('m1', 'Now.')])),
    { ...transcriptOf(log([says('m1', 'Then.')]), null, `as recorded: ${ROLE}`), isRecorded: true },
  ],
});

test('a difference leads to its recorded conversation, which is no trajectory of the replay', async () => {
  const { html, atif, markdown } = await render(commandOf(withRecorded()));
  const { rootCause, replay, transcripts } = viewOf(html);
  expect(rootCause).toBeNull();
  expect(replay).toMatchObject({
    ...{ replay: 'changed', verdict: 'failed', recordedVerdict: 'passed', answers: '7 of 9 recorded answers served' },
    steps: [{ step: 'survey', recorded: 'ok', now: 'failed', changed: true }],
    differences: [{ where: `${ROLE}, turn 2`, diff: DIFFERENCE.diff, recordedPlace: '1.1' }],
  });
  expect(transcripts[1]).toMatchObject({ role: 'recorded', isOpen: false });
  expect(atif).toHaveLength(1);
  expect(markdown).toContain('```diff\n- 3 Modules\n+ 2 Modules\n```');
});

test('`logs --step` has the recorded conversation of that step only, and `why` quotes the new one', () => {
  const attempt = attemptOf(withRecorded());
  const namesIn = (step) => select(attempt, step).sources.map(({ files }) => files.name);
  expect([namesIn('survey'), namesIn('scaffold')]).toEqual([['main', `as recorded: ${ROLE}`], ['main']]);
  expect(evidenceFor(attempt, (text) => text)).toMatchObject([
    {
      what: 'transcript: main, in which the model gives the recorded answers',
      last: [expect.stringContaining('Now.')],
    },
    { what: `transcript: as recorded: ${ROLE}`, last: [] },
  ]);
});

test('a campaign of replays alone shows no rate, and those that need attention come first', async () => {
  const input = campaignWith({ steady: replayed(), late: null, cut: replayed(INCOMPLETE), broken: replayed(CHANGED) });
  expect(headlines(input)).toEqual([['changed', '1 of 4 replays is the same as its recording']]);
  const { html, markdown } = await render(input);
  for (const id of ['grid', 'failures', 'plots']) expect(sectionOf(html, id)).toBeUndefined();
  expect(sectionOf(html, 'replays')).toMatch(/broken.*passed → failed.*turn 2.*cut.*No answer.*late.*Pending.*steady/s);
  expect(markdown).toMatch(/broken \| main \| ≠ changed \| passed → failed \| 7\/9 /);
  expect(markdown).not.toMatch(/judged,|Root cause/);
});

test('in a mixed campaign a changed replay is in no rate, cause or plot, and in a suite of its own', async () => {
  const input = campaignWith({ broken: replayed(CHANGED), steady: replayed() }, [{}, {}]);
  expect(headlines(input)).toEqual([
    ['changed', '1 of 2 replays is the same as its recording'],
    ['passed', '2 of 2 judged trials passed'],
  ]);
  const { html, junit, markdown } = await render(input);
  for (const id of ['grid', 'failures', 'plots']) expect(sectionOf(html, id)).not.toMatch(/broken|steady/);
  expect(sectionOf(html, 'grid')).toMatch(/discount<p class="aside">dogfood/);
  expect(markdown.split('**Replays**')[0]).not.toMatch(/\| broken|Failures by cause/);
  expect(suitesOf(junit)).toMatchObject([
    {
      name: 'replays [main]',
      failures: '1',
      testcase: [
        { name: 'broken', failure: { type: 'changed', '#text': expect.stringContaining(DIFFERENCE.diff) } },
        { name: 'steady' },
      ],
    },
    { name: 'discount [main]', tests: '2', failures: '0' },
  ]);
});

test("a diff's text stays text in every format", async () => {
  const diff = `- \`\`\`\n\`\`\`\`\n+ ${HOSTILE}`;
  const differences = [{ ...DIFFERENCE, conversation: HOSTILE, what: HOSTILE, diff }];
  const { html, junit, markdown } = await render(campaignWith({ [HOSTILE]: replayed({ ...CHANGED, differences }) }));
  expect(html.replace(/<script type="application\/json".*?<\/script>/gs, '')).not.toContain('<img');
  expect(viewOf(html).replay.differences[0].diff).toContain('</script><!--');
  expect(suitesOf(junit)).toHaveLength(1);
  const [before, inside, after] = markdown.split(/^`{5}(?:diff)?$/m);
  expect(inside).toContain('<img');
  expect(`${before}${after}`).not.toMatch(/<img|@someone|^# heading/m);
});
