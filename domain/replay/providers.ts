import { type Environment, holdsSecret } from '../common/secrets.js';

const OF_PROVIDERS = /^(ANTHROPIC|CLAUDE|PI|AWS|AZURE|GOOGLE|VERTEX|CLOUD_ML)(_|$)|_(BASE_URL|API_BASE|ENDPOINT)$/i;

/** Less every secret, and every variable of the agents and their providers. */
export const withoutProviders = (caller: Environment): Environment =>
  Object.fromEntries(
    Object.entries(caller).filter(([key, value]) => !OF_PROVIDERS.test(key) && !holdsSecret(key, value)),
  );
