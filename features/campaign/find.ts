import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { EXECUTION_ID } from '../../domain/executions/execution.js';
import { Execution } from '../../engine/executions/execution.js';
import { exists, realPath } from '../../system/files/paths.js';
import { Campaign, findStore } from './store.js';

/** By its id, the id of an execution that drove it, or its folder. Null if the name is of none. */
export function findCampaign(home: string, name: string, environment: Environment): Campaign | null {
  const isId = EXECUTION_ID.test(name);
  const named = isId ? Campaign.in(findStore(home, environment), name) : new Campaign(realPath(name));
  // A project may well have a folder `trials` of its own.
  const isOurs = EXECUTION_ID.test(named.id) || (exists(named.file('campaign.json')) && !exists(named.file('.git')));
  if (isOurs && named.exists) return named;
  return isId && name.startsWith('campaign-') && Execution.allIds(home).includes(name)
    ? Campaign.of(Execution.open(home, name))
    : null;
}

export function requireCampaign(home: string, name: string, environment: Environment): Campaign {
  const campaign = findCampaign(home, name, environment);
  if (campaign) return campaign;
  throw new E2eError(
    'no_campaign',
    `"${name}" is no campaign in ${findStore(home, environment)}. Give its id, as \`status\` lists it, or its directory.`,
  );
}
