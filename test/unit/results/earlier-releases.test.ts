import { expect, test } from '@jest/globals';
import { expectKnownResult } from '../../support/result-schemas.js';
import { readJson } from '../../support/stage.js';
import { savedFiles } from '../../upgrade/saved.js';

const samples = savedFiles('records')
  .map(([name, file]) => [name, readJson(file)])
  .filter(([, { printed }]) => printed);

test.each(samples)("what %s printed matches its command's schema", (_name, { id, args, printed, files }) => {
  const requested = () => JSON.parse(files[`state/executions/${id}/execution.json`]).request.command.split(' ');
  // A bisection is stored as a campaign.
  const command = args ?? ('candidates' in printed ? ['bisect'] : requested());
  expect(() => expectKnownResult(command, printed)).not.toThrow();
  if (id) expect(() => expectKnownResult(['resume', id], printed)).not.toThrow();
});
