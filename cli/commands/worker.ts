import { createRequire } from 'node:module';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { type Command, InvalidArgumentError } from 'commander';
import { E2eError } from '../../domain/common/errors.js';
import { DEFAULT_LEASE_SECONDS } from '../../domain/protocol/hosts.js';
import type { ResultOf } from '../../domain/results/index.js';
import { hostHome } from '../../engine/executions/home.js';
import { findStore } from '../../features/campaign/store.js';
import { packageFile } from '../../system/files/package.js';
import { isDirectory } from '../../system/files/paths.js';
import { requireProgram } from '../../system/processes/programs.js';
import type * as hosting from '../../worker/hosts/main.js';
import { findService } from '../../worker/service.js';
import { count, seconds, withExample } from '../arguments/options.js';
import { failure, replying, success } from '../context/reply.js';

function address(value: string): string {
  const [, v4, v6, port] = /^(?:([\d.]+):|\[(.+)\]:)?(\d+)$/.exec(value) ?? [];
  const ip = v4 ?? v6;
  if (!(Number(port) <= 65_535) || (ip !== undefined && isIP(ip) === 0))
    throw new InvalidArgumentError('Expected a port, or an IP address and a port.');
  return ip === undefined ? `127.0.0.1:${port}` : value;
}

function leaseSeconds(value: string): number {
  if (seconds(value) >= 1) return seconds(value);
  throw new InvalidArgumentError('Expected at least a second: a shorter lease lapses before it can be renewed.');
}

export function addWorker(program: Command): void {
  const command = program
    .command('worker')
    .description("run campaigns' trials on this host, in the foreground, for a team's Temporal service and store")
    .option('--slots <count>', 'how many trials at a time', count(1000), 1)
    .option('--name <name>', "as `status` and reports show it (default: the host's name)")
    .option(
      '--lease <seconds>',
      'how long it may be out of touch before its trials are tried elsewhere',
      leaseSeconds,
      DEFAULT_LEASE_SECONDS,
    )
    .option(
      '--metrics <port>',
      "serve the Temporal SDK's metrics for Prometheus, on loopback unless an address is given",
      address,
    );
  withExample(command, 'worker --slots 8').action(
    replying(async ({ home, environment, screen }, { slots, name = hostname(), lease, metrics }) => {
      const [service, store] = [await findService(environment), findStore(home, environment)];
      if (service.outside === null || !environment.CONCORDE_E2E_STORE || !isDirectory(store))
        throw new E2eError(
          'invalid_input',
          'A worker needs TEMPORAL_ADDRESS, and CONCORDE_E2E_STORE naming a directory that every host mounts.',
        );
      requireProgram('claude', '/', environment);
      const { host } = createRequire(import.meta.url)(packageFile('dist/host.cjs')) as typeof hosting;
      const say = (line: string): void => screen.say(line);
      const error = await host({
        home: hostHome(home),
        store,
        service,
        name,
        slots,
        leaseSeconds: lease,
        metrics,
        environment,
        say,
      });
      return error ? failure(error) : success({ name, store, state: 'stopped' } satisfies ResultOf<'worker'>);
    }),
  );
}
