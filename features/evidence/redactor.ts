import { secretsIn, userSettings } from '../../adapters/claude/user-config.js';
import { alsoMaskingKeys } from '../../domain/common/redaction.js';
import type { Environment, Redactor } from '../../domain/common/secrets.js';
import { redactorFor } from '../../domain/common/secrets.js';
import { Execution } from '../../engine/executions/execution.js';
import { damageIn } from '../../system/files/json.js';

/**
 * For what a command shows of any work. The logs of work that has ended were scrubbed as it closed, and the keys of
 * open work are on file, so the caller need not have them.
 */
export function redactorOfHome(home: string, caller: Environment): Redactor {
  const ofOpenWork = Execution.allOpen(home).flatMap((one) =>
    damageIn(() => one.environments()) ? [] : one.environments(),
  );
  return alsoMaskingKeys(redactorFor(caller, secretsIn(userSettings(caller)), ...ofOpenWork));
}
