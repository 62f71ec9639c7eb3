// A prompt for a headless session. Its judge alone decides, however the session itself ended.

import * as z from 'zod';
import { E2eError } from '../common/errors.js';
import { outcomeSchema } from '../session/outcome.js';
import { unlessDisturbed } from '../verdicts/account.js';
import { byChecks, ifUnderstood } from '../verdicts/checks.js';
import { judge, PLANNED, repository, rev, sourceSchema, text, WRITTEN } from './fields.js';
import type { Kind } from './kind.js';

export const writtenSession = z.strictObject({
  type: z.literal('session'),
  ...WRITTEN,
  repository: repository.optional().describe('Without one, the session starts in an empty repository.'),
  rev: rev.default('HEAD'),
  prompt: text,
  judge,
});

export const sessionTest = z.object({
  type: z.literal('session'),
  ...PLANNED,
  source: sourceSchema.nullable(),
  prompt: z.string(),
});

const resultSchema = z.object({ outcome: outcomeSchema });

export const sessionKind: Kind<z.infer<typeof writtenSession>, z.infer<typeof sessionTest>> = {
  needsConcorde: false,
  async resolve({ type, name = type, repository, rev, prompt }, resolver) {
    if (repository === undefined && rev !== 'HEAD')
      throw new E2eError('invalid_input', 'it has a `rev`, and no `repository`');
    return { type, name, source: repository === undefined ? null : await resolver.source(repository, rev), prompt };
  },
  source: ({ source }) => source,
  request: ({ prompt }, { project, limits, concorde, home, campaigns }) => ({
    command: 'session start',
    project,
    prompt,
    limits,
    plain: concorde === null,
    hides: [home, campaigns],
  }),
  rule: (test) => ({
    verdict: (value, account) =>
      ifUnderstood(resultSchema, value, ({ outcome: { status, cause, detail } }) => {
        // On its own, a session has nothing to be judged by but its end.
        const checks = test ? [] : [{ check: cause, passed: status === 'completed', detail }];
        return unlessDisturbed(account, byChecks(checks, detail));
      }),
    asResult: (error, { limit }) => limit && error,
  }),
};
