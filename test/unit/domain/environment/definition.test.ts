import { expect, test } from '@jest/globals';
import { datesFrom, definitionsSchema, recipeOf } from '../../../../domain/environment/definition.js';
import { fromConda, includedBy, isPinned, linesOf } from '../../../../domain/environment/requirements.js';

const edit = "sed -i 's/old/new/' setup.py";
const definitions = definitionsSchema.parse({
  specs: {
    'toy/shop': {
      '1.1': { python: '3.5', packages: "'numpy==1.19.2' pytest", install: 'pip install --no-build-isolation -e .' },
      '1.10': { python: '3.11', packages: 'requirements.txt', install: 'pip install -e .[test,dev]' },
      '2.0': { python: '3.9', pre_install: ['apt-get install -y cm-super', edit, "sed -i 's/a/b/' /etc/locale.gen"] },
    },
  },
  lists: { 'requirements.txt': { 'toy/shop': ['tests/needs.txt'] } },
});
const recipe = (fields) =>
  recipeOf(
    { id: 'shop-1', repository: 'toy/shop', baseCommit: 'abc', createdAt: '2021-05-13T08:00:00Z', ...fields },
    definitions,
  );

test('a definition is followed as far as it keeps to the project', () => {
  expect(recipe({ version: '1.1' })).toMatchObject({
    python: '3.6',
    condaPackages: ['numpy==1.19.2', 'pytest'],
    isBuildIsolated: false,
  });
  expect(recipe({ version: '1.10', environmentCommit: 'def' })).toMatchObject({
    list: { commit: 'def', paths: ['tests/needs.txt'] },
    extras: '[test,dev]',
  });
  const { edits, skipped } = recipe({ versionNumber: 2 });
  expect([edits, skipped.length]).toEqual([[edit], 2]);
});

test("the date is the instance's, unless its Python had no packages by then", () => {
  expect([recipe({ version: '2.0' }).date, recipe({ version: '1.10' }).date]).toEqual(['2021-05-13', '2023-04-01']);
  expect(recipe({ version: '2.0', createdAt: undefined }).date).toBe(null);
  expect(datesFrom('2021-01-01', Date.parse('2022-01-01'))).toEqual(['2021-01-01', '2021-04-01', '2021-09-28', null]);
});

test.each([
  [{}, /no `version`/],
  [{ version: '3' }, /not define one for toy\/shop 3, only for 1.1, 1.10/],
  [{ version: '2.0', repository: 'constructor' }, /not define one for constructor/],
  [{ versionNumber: 1.1 }, /may mean 1.1 or 1.10/],
  [{ version: '2.0', createdAt: 'May' }, /`created_at` is no date/],
  [{ version: '1.10', environmentCommit: '--upload-pack=x' }, /is no commit/],
])('%j is refused with its cause', (fields, cause) => {
  expect(() => recipe(fields)).toThrow(cause);
});

test('lists of packages are read as requirements for PyPI', () => {
  const lines = linesOf(
    '# Tests\r\n-r base.txt\r\n\r\nsix==1.16.0 \\\r\n  --hash=sha256:ab  # via toy\r\nattrs>=20\r\n',
  );
  expect(lines).toEqual(['-r base.txt', 'six==1.16.0', 'attrs>=20']);
  expect([lines.map(includedBy)[0], lines.filter(isPinned)]).toEqual(['base.txt', ['six==1.16.0']]);
  const conda = ['numpy=1.18', 'conda-forge::matplotlib-base>=3', 'python=3.8', 'hdf5'];
  expect(conda.flatMap(fromConda)).toEqual(['numpy==1.18.*', 'matplotlib>=3']);
});
