// Which Temporal service the caller's settings name.
import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import type { ClientConfigTLS } from '@temporalio/envconfig';
import { E2eError, messageOf } from '../domain/common/errors.js';
import { type Environment, usesOutsideService } from '../domain/common/secrets.js';

export const EMBEDDED = 'embedded';

export interface Service {
  /** `embedded`, or the address and namespace of an outside one. An execution belongs to one name for life. */
  name: string;
  namespace: string;
  /** Null for the embedded server, whose ports are chosen when it starts. */
  outside: { address: string; ui: string | null; settingsDigest: string } | null;
}

/** Temporal's parser would take "True" or "yes" for no, and connect in the clear. */
function tlsSwitch(value: string): string {
  if (/^(true|yes|on)$/i.test(value)) return 'true';
  if (/^(1|0|false|no|off)$/i.test(value)) return value;
  throw new Error(`TEMPORAL_TLS must be true or false, not "${value}"`);
}

const normalized = (name: string, value: string): string =>
  name === 'TEMPORAL_TLS' ? tlsSwitch(value) : /^TEMPORAL_.*_(PATH|FILE)$/.test(name) ? resolve(value) : value;

/** The only variables of a caller that reach the worker: those that it needs to connect to an outside service. */
export function connectionSettings(environment: Environment): Environment {
  if (!usesOutsideService(environment)) return {};
  const wanted = /^(TEMPORAL_.*|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|HOME|XDG_CONFIG_HOME)$/;
  return Object.fromEntries(
    Object.entries(environment)
      .filter(([name, value]) => wanted.test(name) && value !== '')
      .map(([name, value]) => [name, normalized(name, value)]),
  );
}

/** Temporal's parser drops half a pair, and would connect without a certificate. */
function requireWholePair({ disabled, clientCert, clientKey }: ClientConfigTLS = {}): void {
  if (disabled || Boolean(clientCert) === Boolean(clientKey)) return;
  const [given, missing, setting] = clientCert ? ['certificate', 'key', 'KEY'] : ['key', 'certificate', 'CERT'];
  const where = `TEMPORAL_TLS_CLIENT_${setting}_PATH, or client_${setting.toLowerCase()}_path in a profile`;
  throw new Error(`they give a client ${given} without its ${missing} (${where})`);
}

export async function findService(environment: Environment): Promise<Service> {
  if (!usesOutsideService(environment)) return { name: EMBEDDED, namespace: 'default', outside: null };
  const { loadClientConfigProfile, loadClientConnectConfig } = await import('@temporalio/envconfig');
  try {
    const options = { overrideEnvVars: connectionSettings(environment) };
    requireWholePair(loadClientConfigProfile(options).tls);
    const settings = loadClientConnectConfig(options);
    const { address } = settings.connectionOptions;
    if (!address) throw new Error('they name no address');
    const namespace = settings.namespace || 'default';
    const settingsDigest = createHash('sha256').update(JSON.stringify(settings)).digest('hex').slice(0, 16);
    const ui = environment.CONCORDE_E2E_UI?.replace(/(?<!\/)\/+$/, '') || null;
    return { name: `${address}/${namespace}`, namespace, outside: { address, ui, settingsDigest } };
  } catch (error) {
    const advice = 'Mend the TEMPORAL_* variables or the profile, or unset them to use the embedded server.';
    throw new E2eError('invalid_input', `Temporal's client settings cannot be used: ${messageOf(error)}. ${advice}`);
  }
}
