import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { trendSchema } from '../../../../domain/trend/trend-schema.js';
import { trendNamed } from '../../../../features/trend/trend.js';
import { useScratch } from '../../../support/report-scratch.js';
import { readJson, write } from '../../../support/stage.js';
import { savedFiles } from '../../../upgrade/saved.js';

const { fresh } = useScratch();

const stores = savedFiles('records').flatMap(([name, file]) => {
  const { files = {} } = readJson(file);
  const outline = Object.keys(files).find((path) => /\/campaigns\/[^/]+\/campaign\.json$/.test(path));
  return outline && !JSON.parse(files[outline]).bisection ? [[name, files, dirname(outline)]] : [];
});

test.each(stores)('the campaign of %s has a trend', (_name, files, folder) => {
  const root = fresh();
  for (const [path, content] of Object.entries(files)) if (path.startsWith(folder)) write(join(root, path), content);
  const trend = trendSchema.parse(trendNamed(root, join(root, folder), {}));
  expect(trend.campaigns).toHaveLength(1);
  expect(trend.warnings.filter((warning) => !/still running|only replays/.test(warning))).toEqual([]);
});
