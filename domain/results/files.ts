// The JSON Schemas that are published under schemas/.
import * as z from 'zod';
import { campaignJsonSchema } from '../campaign/campaign-file.js';
import { scenarioJsonSchema } from '../dogfood/scenario.js';
import { OTHER_REPLIES, RESULTS } from './index.js';

function resultFile([name, schema]: [string, z.ZodType]): [string, unknown] {
  // As the schema of an input, an object allows further fields, which later releases may add.
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
  return [`results/${name.replaceAll(' ', '-')}.schema.json`, { $schema, title: `concorde-e2e: ${name}`, ...rest }];
}

/** By their paths in that folder. */
export const schemaFiles = (): Record<string, unknown> => ({
  'campaign.schema.json': campaignJsonSchema(),
  'scenario.schema.json': scenarioJsonSchema(),
  ...Object.fromEntries(Object.entries({ ...RESULTS, ...OTHER_REPLIES }).map(resultFile)),
});
