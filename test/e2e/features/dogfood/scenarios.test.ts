import { appendFileSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { applyEdit, countOf, editsFor } from '../../../../domain/dogfood/edits.js';
import { checkScenario } from '../../../../features/dogfood/check.js';
import { draftScenario } from '../../../../features/dogfood/draft.js';
import { faultyFiles, tryFault } from '../../../../features/dogfood/fault.js';
import { loadScenario } from '../../../../features/dogfood/scenarios.js';
import { frameworkDigest } from '../../../../features/evaluation/snapshot.js';
import { fingerprint, shippedScenario, variant } from '../../../support/dogfood.js';
import { ROOT, readJson, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

function checkoutWith(files) {
  const checkout = stage.repository();
  const all = { 'concorde.json': { name: 'concorde' }, 'scripts/install-concorde.py': '', ...files };
  for (const [path, content] of Object.entries(all)) write(join(checkout, path), content);
  symlinkSync(stage.path('concorde/README.md'), join(checkout, 'link.md'));
  stage.git(checkout, 'add', '-A');
  stage.git(checkout, 'commit', '-qm', 'First');
  return checkout;
}

test('the shipped scenarios are listed in order, apply, and cover every type', async () => {
  const { scenarios } = await stage.ok(['dogfood', 'list']);
  const names = ['classes-left-out', 'scaffold-crash', 'small-projects-only'];
  expect(scenarios).toEqual(names.map((name) => ({ name, description: shippedScenario(name).description })));
  expect(names.flatMap((name) => shippedScenario(name).expect.types)).toEqual(['gap', 'bug', 'limitation']);
  expect(await stage.ok(['dogfood', 'check'])).toMatchObject({
    passed: true,
    scenarios: names.map((name) => ({ name })),
  });
  expect(await stage.ok(['dogfood', 'list', '--checkout', checkoutWith({})])).toEqual({ scenarios: [] });
  expect((await stage.error(['dogfood', 'list', '--scenarios', stage.fresh()])).code).toBe('invalid_input');
});

test('the JSON Schema on file is the generated one', async () => {
  expect(readJson(join(ROOT, 'schemas/scenario.schema.json'))).toEqual(await stage.ok(['dogfood', 'schema']));
});

describe('a scenario file', () => {
  const pretty = () => JSON.stringify({ ...shippedScenario(), name: 'variant' }, null, 2);
  function load(text) {
    const folder = stage.fresh();
    write(join(folder, 'variant.json'), text);
    return loadScenario(folder, 'variant');
  }

  test('with a BOM, CRLF and blank lines reads like a clean one', async () => {
    expect(await load(`\ufeff\r\n${pretty().replaceAll('\n', '\r\n\r\n')}`)).toEqual(await load(pretty()));
  });

  test.each([
    ['a bare word', () => pretty().replace('"demo/cart"', 'cart'), 'line 6'],
    ['a line break in a string', () => pretty().replace('demo/cart', 'demo\n/cart'), 'line 6'],
    ['a missing end', () => '{\n"name":\n', 'line'],
    ['an array', () => '[]', 'the whole file'],
  ])('with %s is refused with the place', async (_what, text, place) => {
    await expect(load(text())).rejects.toThrow(new RegExp(`variant.json is no valid scenario: .*${place}`));
  });

  test.each([
    ['prompt: is missing', (scenario) => delete scenario.prompt],
    ['description', (scenario) => (scenario.description = ' \n')],
    ['name', (scenario) => (scenario.name = 'other')],
    ['project.rev', ({ project }) => (project.rev = 2)],
    ['project.rev', ({ project }) => (project.rev = '--upload-pack=x')],
    ['project.repository', ({ project }) => (project.repository = '../cart')],
    ['fault.edits', ({ fault }) => (fault.edits = [])],
    ['edit 0: old', ({ fault }) => delete fault.edits[0].old],
    ['edit 0: new', ({ fault }) => (fault.edits[0].new = `(${fault.edits[0].old})`)],
    ['edit 0: file', ({ fault }) => (fault.edits[0].file = 'src/../../concorde/README.md')],
    ['edit 0: file', ({ fault }) => (fault.edits[0].file = '/etc/hostname')],
    ['edit 0: file', ({ fault }) => (fault.edits[0].file = '.git/config')],
    ['expect.types', ({ expect }) => (expect.types = [])],
    ['expect.types.0', ({ expect }) => (expect.types = ['defect'])],
    ['expect.basis', ({ expect }) => (expect.basis = 'wrongly')],
    ['expect.unchanged.0', ({ expect }) => (expect.unchanged = ['..'])],
  ])('is refused for its %s', async (field, change) => {
    const [name, , folder] = variant(stage, change);
    await expect(loadScenario(folder, name)).rejects.toMatchObject({
      body: {
        code: 'invalid_scenario',
        detail: expect.stringContaining(`${folder}/variant.json is no valid scenario: ${field}`),
      },
    });
  });
});

test('check shows the nearest text of an edit that has gone stale, and the lines of one that is ambiguous', async () => {
  const stale = variant(stage, ({ fault }) => {
    const { file } = fault.edits[0];
    fault.edits = [
      { file, old: 'name, title = proposal["id"], proposal["title"]', new: '' },
      { file, old: 'registry.', new: '' },
    ];
  });
  write(`${stale[2]}/broken.json`, '{');
  const { json, stderr } = await stage.cli(['dogfood', 'check', ...stale.slice(1)]);
  const nearest = { line: 22, text: '        name, title = proposed["id"], proposed["title"]\n' };
  const edits = [
    { edit: 0, count: 0, nearest },
    { edit: 1, count: 3, lines: [16, 24, 29] },
  ];
  expect(json).toMatchObject({
    passed: false,
    scenarios: [
      { name: 'broken', valid: false },
      { valid: true, applies: false, edits },
    ],
  });
  expect(stderr).toContain(`│ ${nearest.text}`);
});

test('an edit keeps line ends and every other byte, is literal, and does not follow a link', async () => {
  const checkout = checkoutWith({ 'a.py': Buffer.from('\xef\xbb\xbfone\r\ntwo\r\nthree\n\xff', 'latin1') });
  const edits = [
    { file: './a.py', old: 'one\ntwo', new: '$&\né' },
    { file: 'link.md', old: 'README', new: '' },
  ];
  const { files, misfits } = await tryFault(edits, 'HEAD', checkout, stage.env);
  expect(files.get('a.py').toString('latin1')).toBe('\xef\xbb\xbf$&\r\n\xc3\xa9\r\nthree\n\xff');
  expect(misfits).toMatchObject([{ edit: 1, count: 0 }]);
});

test('new writes edits that give the changed files, and changes nothing else', async () => {
  const checkout = checkoutWith({ 'a.py': 'x = 1\nsame\nx = 1\nsame\nend\n', 'b c.py': 'one\r\ntwo\r\n' });
  const env = { CONCORDE_CHECKOUT: checkout };
  expect((await stage.error(['dogfood', 'new', 'mine'], env)).detail).toContain('no uncommitted change');
  const changed = { 'a.py': 'x = 1\nsame\nx = 2\nsame\nadded\nend\n', 'b c.py': 'two\r\n' };
  for (const [path, text] of Object.entries({ ...changed, 'notes.txt': '' })) write(join(checkout, path), text);
  const before = fingerprint(`${checkout}/.git`);
  const { file, untracked } = await stage.ok(['dogfood', 'new', 'mine'], env);
  expect([file, untracked, fingerprint(`${checkout}/.git`)]).toEqual([
    `${checkout}/scripts/e2e/scenarios/mine.json`,
    ['notes.txt'],
    before,
  ]);
  const { files } = await tryFault(readJson(file).fault.edits, 'HEAD', checkout, stage.env);
  for (const [path, text] of Object.entries(changed))
    expect([files.get(path).toString(), readFileSync(join(checkout, path), 'utf8')]).toEqual([text, text]);

  const unfinished = ['project.repository', 'project.rev', 'prompt', 'description', 'fault.summary'];
  expect((await stage.ok(['dogfood', 'check', 'mine'], env)).scenarios).toMatchObject([
    { valid: true, applies: true, unfinished },
  ]);
  expect((await stage.error(['dogfood', 'prepare', 'mine'], env)).detail).toContain('still to be filled in');
  expect((await stage.error(['dogfood', 'new', 'mine'], env)).code).toBe('scenario_exists');
  expect((await stage.error(['dogfood', 'new', '../mine'], env)).code).toBe('invalid_name');
  stage.git(checkout, 'checkout', '-q', '.');
  appendFileSync(join(checkout, 'a.py'), 'more\n');
  expect((await stage.error(['dogfood', 'new', 'appended'], env)).detail).toMatch(/a.py .* would contain/);
  stage.git(checkout, 'checkout', '-q', '.');
  rmSync(join(checkout, 'a.py'));
  expect((await stage.error(['dogfood', 'new', 'removed'], env)).file).toBe('a.py');
});

test('new passes over scenario files only, and refuses a file as their folder', async () => {
  const scenario = shippedScenario();
  const checkout = checkoutWith({ 'edited.json': scenario, 'removed.json': scenario, 'inner/kept.json': scenario });
  write(`${checkout}/concorde.json`, { name: 'concorde', version: '2' });
  for (const path of ['edited.json', 'inner/kept.json']) write(join(checkout, path), { ...scenario, prompt: 'Other' });
  rmSync(`${checkout}/removed.json`);
  const { file } = await draftScenario(checkout, 'mine', checkout, stage.env);
  expect(readJson(file).fault.edits.map((edit) => edit.file)).toEqual(['concorde.json', 'inner/kept.json']);
  for (const folder of ['concorde.json', 'concorde.json/below'])
    expect(
      (await stage.error(['dogfood', 'new', 'n', '--checkout', checkout, '--scenarios', join(checkout, folder)])).code,
    ).toBe('invalid_input');
});

test('edits that undo each other are refused', async () => {
  const checkout = checkoutWith({ 'a.py': 'one\n' });
  const edits = [
    { file: 'a.py', old: 'one', new: 'two' },
    { file: 'a.py', old: 'two', new: 'one' },
  ];
  const [name, , folder] = variant(stage, ({ fault }) => (fault.edits = edits));
  const detail = expect.stringContaining('changes nothing');
  expect(await checkScenario(folder, name, checkout, stage.env)).toMatchObject({ valid: true, applies: false, detail });
  await expect(faultyFiles(edits, 'HEAD', checkout, stage.env)).rejects.toMatchObject({
    body: { code: 'fault_not_applicable', detail },
  });
});

test('for any change, the edits each occur once and give the new text', () => {
  const lines = (minLength) => fc.array(fc.constantFrom('a\n', 'b\n', 'aa\n', '\n'), { minLength, maxLength: 3 });
  const pieces = fc.array(fc.record({ kept: lines(1), removed: lines(0), added: lines(0) }), {
    minLength: 1,
    maxLength: 4,
  });
  const property = fc.property(pieces, (changes) => {
    const [before, after, hunks] = [['start\n'], ['start\n'], []];
    for (const { kept, removed, added } of changes) {
      const [from, newFrom] = [before.length, after.length];
      hunks.push({ from, to: from + removed.length, newFrom, newTo: newFrom + added.length });
      before.push(...removed, ...kept);
      after.push(...added, ...kept);
    }
    const [old, next] = [before.join(''), after.join('')];
    const edits = editsFor(old, next, hunks);
    if (edits === null) return next.includes(old);
    const result = edits.reduce((text, edit) => {
      expect([countOf(old, edit.old), countOf(text, edit.old), edit.new.includes(edit.old)]).toEqual([1, 1, false]);
      return applyEdit(text, edit);
    }, old);
    return result === next;
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});

test("the framework digest is the Python script's", () => {
  const framework = stage.fresh();
  expect(frameworkDigest(framework)).toBe('sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855');
  const counted = {
    'src/.keep': '',
    'src/B.py': '4\n',
    'src/a/b.py': '1\n',
    'src/a-b.py': '2\n',
    'src/a.py': '3\n',
    'generated/g.md': '6\n',
  };
  const files = { ...counted, 'src/a/__pycache__/b.pyc': 'x', 'concorde.json': '5\n', 'scripts/__pycache__': '' };
  for (const [path, text] of Object.entries(files)) write(join(framework, path), text);
  symlinkSync('../concorde.json', join(framework, 'scripts/run.py'));
  symlinkSync('a', join(framework, 'src/folder'));
  expect(frameworkDigest(framework)).toBe('sha256:0a1f5f95b024b0fc35a4e0c49366b16029f95240e0a15addbd142db0cec49705');
});
