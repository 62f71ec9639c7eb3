import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { ROOT, readJson } from '../../support/stage.js';

test('npm 12 is told of each package with an install script whether to run it', () => {
  const scripted = Object.entries(readJson(join(ROOT, 'package-lock.json')).packages)
    .filter(([, { hasInstallScript, os = ['linux'] }]) => hasInstallScript && os.includes('linux'))
    .map(([path]) => path.split('node_modules/').at(-1));
  const { allowScripts } = readJson(join(ROOT, 'package.json'));
  expect(new Set(Object.keys(allowScripts))).toEqual(new Set(scripted));
  // Its script puts the program in node_modules/.bin, from where tests run it.
  expect(allowScripts['@anthropic-ai/claude-code']).toBe(true);
});
