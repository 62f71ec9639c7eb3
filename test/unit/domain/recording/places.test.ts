import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { commandWithPaths, namer, withPaths } from '../../../../domain/recording/places.js';

const AWKWARD = `/home/zoë/it's a "shop" $(exit 7) & more`;

test.each([
  ['as it is', AWKWARD],
  ['in JSON', JSON.stringify(AWKWARD).slice(1, -1)],
  ["in Python's JSON", JSON.stringify(AWKWARD).slice(1, -1).replace('ë', '\\u00eb')],
  ['in JSON within JSON', JSON.stringify(JSON.stringify(AWKWARD)).slice(3, -3)],
  ['between single quotes', AWKWARD.replace("'", "'\\''")],
  ["by Python's shlex", AWKWARD.replace("'", `'"'"'`)],
  ['with backslashes', AWKWARD.replace(/[^\w/ë]/g, '\\$&')],
])('a path is named when it is written %s', (_, spelling) => {
  expect(namer([['directory', AWKWARD]])(`cat ${spelling}/a.py`)).toBe('cat ⟨directory⟩/a.py');
});

test('the longest path wins, and a longer name or the end of another path is not one', () => {
  const name = namer([
    ['home', '/root'],
    ['directory', '/root/shop'],
  ]);
  expect(name('/root/shop/a /root/shop. /root/shop2 /root/shop.bak /var/root -root-shop--claude')).toBe(
    '⟨directory⟩/a ⟨directory⟩. ⟨home⟩/shop2 ⟨home⟩/shop.bak /var/root ⟨slug⟩--claude',
  );
});

test('a name that is no place stays', () => {
  expect(withPaths({ text: ['⟨directory⟩/⟨other⟩'] }, [['directory', '/$&']])).toEqual({ text: ['/$&/⟨other⟩'] });
});

test.each([
  ['⟨directory⟩/a', ''],
  ["'⟨directory⟩/a'", ''],
  ['"⟨directory⟩/a"', ''],
  [`"it's "⟨directory⟩/a`, "it's "],
  [`'say "'"⟨directory⟩/a"`, 'say "'],
  ["\\'⟨directory⟩/a", "'"],
])('in a command, %s stays one word', (word, before) => {
  const command = commandWithPaths(`printf '[%s]' ${word}`, [['directory', AWKWARD]]);
  expect(execFileSync('sh', ['-c', command], { encoding: 'utf8' })).toBe(`[${before}${AWKWARD}/a]`);
});
