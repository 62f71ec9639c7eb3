import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parse } from 'yaml';
import { campaignFileSchema } from '../../../../domain/campaign/campaign-file.js';
import { text } from '../../../../domain/kinds/fields.js';
import { readCampaignFile } from '../../../../features/campaign/file.js';
import { useScratch } from '../../../support/report-scratch.js';
import { write } from '../../../support/stage.js';

const { fresh } = useScratch();
const read = async (yaml) => (await readCampaignFile(write(fresh(), yaml))).content;
const refusal = (yaml) => read(yaml).catch(({ body }) => body);

const MERGED = `tests:
  - &first
    type: workflow
    repository: psf/requests
    rev: v1
  - &second
    <<: *first
    rev: v2
  - via: driver
    <<: [*second, *first]
  - <<: { rev: v3, name: inline, <<: *first }
`;

test('a merge key brings the keys that a map does not have itself, from its first source that has them', async () => {
  const content = await read(MERGED);
  expect(content.tests.map(({ repository, rev, via }) => [repository, rev, via])).toEqual([
    ['psf/requests', 'v1', 'claude'],
    ['psf/requests', 'v2', 'claude'],
    ['psf/requests', 'v2', 'driver'],
    ['psf/requests', 'v3', 'claude'],
  ]);
  expect(content).toEqual(campaignFileSchema.parse(parse(MERGED, { merge: true })));
});

test.each([150, 9999])('one anchor may be used %i times', async (uses) => {
  const first = 'tests:\n  - &base { type: workflow, repository: a/b, rev: v1, judge: &judge [npm, test] }\n';
  const others = Array.from({ length: uses }, (_, index) => `  - { <<: *base, name: t${index}, judge: *judge }\n`);
  const { tests } = await read(first + others.join(''));
  expect(tests).toHaveLength(uses + 1);
  expect(tests.at(-1)).toMatchObject({ name: `t${uses - 1}`, rev: 'v1', judge: ['npm', 'test'] });
});

test('an alias names the latest anchor before it', async () => {
  const arms = 'arms: [{ name: &n a, model: *n }, { name: &n b, model: *n }]';
  expect((await read(MERGED + arms)).arms.map(({ model }) => model)).toEqual(['a', 'b']);
});

const levels = (first, next) =>
  Array.from({ length: 30 }, (_, level) => {
    const below = Array(9).fill(`*a${level - 1}`);
    return `a${level}: &a${level} ${level === 0 ? first : next(below)}`;
  }).join('\n');

test.each([
  ['lists', levels('[x]', (below) => `[${below}]`)],
  ['empty lists', levels('[]', (below) => `[${below}]`)],
  ['merges', levels('{ x: 1 }', (below) => `{ <<: [${below}] }`)],
  ['keys', levels('[x]', (below) => `{ ? [${below}] : 1 }`)],
  ['one long text', `a: &a ${'x'.repeat(1e6)}\nb: [${Array(300).fill('*a')}]`],
])('an alias bomb of %s is refused', async (_, yaml) => {
  expect(await refusal(yaml)).toMatchObject({
    code: 'invalid_campaign',
    detail: expect.stringMatching(/line \d+: its aliases expand to more than 200 MB/),
  });
});

test.each([
  ['<<: *first', '<<: *frist', 7, 'there is no anchor &frist before *frist'],
  ['<<: *first', '<<: *second', 7, '*second stands inside the value that it names'],
  ['<<: *first', '<<: first', 7, '"<<" takes a map or a list of maps'],
  ['<<: *first', '<<:', 7, '"<<" takes a map or a list of maps'],
  ['rev: v2', 'rev: v2\n    "rev": v4', 9, 'the key "rev" is given twice'],
  ['rev: v2', 'rev: v2\n    scenario: x', 9, 'tests[1].scenario: is no key here. There are: type,'],
  ['<<: { rev: v3,', 'via: driver\n    <<: { rev: -v3,', 12, 'tests[3].rev: must be a tag'],
])('with %j changed to %j, line %i is named', async (right, wrong, line, why) => {
  expect(await refusal(MERGED.replace(right, wrong))).toMatchObject({ line, detail: expect.stringContaining(why) });
});

test.each([
  ['in a Markdown fence', `\`\`\`yaml\n${MERGED}\`\`\`\n`, "line 1: Markdown's ```"],
  ['with a comment of JavaScript', '// Mine\n{\n  "tests": []\n}', 'line 1: a comment begins with "#"'],
  ['copied from a web page', `name:\u00a0x\n${MERGED}`, 'line 1: the colon is followed by a no-break space'],
  ['with a key that has no value', `name:\n${MERGED}`, 'line 1, name: is empty'],
  ['with nothing in it', '', 'the whole file: is empty'],
])('a file %s is refused with that cause', async (_, yaml, why) => {
  expect((await refusal(yaml)).detail).toContain(why);
});

test('a prompt of 400,000 characters that ends in a NUL is refused', async () => {
  const { detail } = await refusal(`tests:\n  - type: session\n    prompt: "${'a'.repeat(400_000)}\\0"\n`);
  expect(detail).toContain('line 3, tests[0].prompt: must not hold a NUL character');
});

test('a text is anything that is not blank and holds no NUL', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'a \n\t\0\u00a0é'), maxLength: 5 }), (value) => {
      expect(text.safeParse(value).success).toBe(value.trim() !== '' && !value.includes('\0'));
    }),
  );
});
