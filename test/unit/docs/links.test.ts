import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const SOURCES = 'activities adapters cli domain engine features rehearsal report system worker workflows'.split(' ');
const FOLDERS = [...SOURCES, 'bench', 'docker', 'examples', 'scripts'];

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const filesIn = (folder, pattern) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name));

const PAGES = ['README.md', ...filesIn('docs', /\.md$/)];

const withoutCode = (text) => text.replace(/^ *(`{3,}).*?^ *\1$/gms, '');

/** As GitHub makes them from headings. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, '')
    .replaceAll(' ', '-');

const anchorsOf = (file) => (withoutCode(read(file)).match(/(?<=^#+ ).*/gm) ?? []).map(anchorOf);

const linksIn = (text) => (withoutCode(text).match(/(?<=\]\()[^)\s]+/g) ?? []).filter((link) => !/^[a-z]+:/.test(link));

function isBroken(page, link) {
  const [path, anchor] = link.split('#');
  const target = path === '' ? page : join(dirname(page), path);
  return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
}

test.each(PAGES)('every relative link and anchor in %s leads somewhere', (page) => {
  expect(linksIn(read(page)).filter((link) => isBroken(page, link))).toEqual([]);
});

test('a missing page and a missing anchor are both noticed', () => {
  const links = linksIn('[a](nowhere.md) [b](reference.md#nothing) [c](#nothing) [d](reference.md#error-codes)');
  expect(links.map((link) => isBroken('docs/reference.md', link))).toEqual([true, true, true, false]);
});

test('the README links to every page', () => {
  const linked = linksIn(read('README.md')).map((link) => link.split('#')[0]);
  expect(PAGES.filter((page) => page !== 'README.md' && !linked.includes(page))).toEqual([]);
});

test('every path of the source that a page names exists', () => {
  // `scripts/` is left out, since the pages also name Concorde's folder of that name.
  const path = new RegExp(`(?<=\`)(?:${[...SOURCES, 'test'].join('|')})/[\\w./-]*(?=\`)`, 'g');
  const named = PAGES.flatMap((page) => read(page).match(path) ?? []);
  expect(named).not.toEqual([]);
  expect(named.filter((one) => !existsSync(join(ROOT, one)))).toEqual([]);
});

test('every page and heading that a comment or a message names exists', () => {
  const files = ['Dockerfile', 'docker-compose.yml', ...FOLDERS.flatMap((one) => filesIn(one, /\.(ts|js|sh|ya?ml)$/))];
  const named = files.flatMap((file) =>
    [...read(file).matchAll(/(?:"([^"\n]+)" in )?\b(docs\/[\w-]+\.md(?:#[\w-]+)?)/g)].map(([, heading, page]) => ({
      file,
      link: heading ? `${page}#${anchorOf(heading)}` : page,
    })),
  );
  expect(named).not.toEqual([]);
  expect(named.filter(({ link }) => isBroken('README.md', link))).toEqual([]);
});
