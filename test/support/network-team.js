// A team whose service and hosts each have a network namespace, joined by virtual cables. Nothing leads out of them.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { killNow, until } from './processes.js';
import { SERVER_OPTIONS, Team } from './team.js';

const ip = (...args) => execFileSync('ip', args, { stdio: 'pipe' });

let made = 0;
function addNamespace() {
  const name = `concorde-e2e-${process.pid}-${++made}`;
  ip('netns', 'add', name);
  ip('-n', name, 'link', 'set', 'lo', 'up');
  return name;
}

/** Null where the tests can have all that they need. */
export function whyNoNetwork() {
  if (spawnSync('faketime', ['-f', '+1m', 'true']).status !== 0) return 'faketime is not installed';
  try {
    const name = addNamespace();
    const cable = spawnSync('ip', ['-n', name, 'link', 'add', 'near', 'type', 'veth', 'peer', 'far']);
    ip('netns', 'delete', name);
    return cable.status === 0 ? null : 'virtual cables cannot be made here';
  } catch {
    return 'network namespaces cannot be made here';
  }
}

/** Variables that set a process's clock off, and those of all that it starts. */
export const clockOffBy = (FAKETIME) => ({
  LD_PRELOAD: execFileSync('faketime', ['-m', '-f', FAKETIME, 'printenv', 'LD_PRELOAD'], { encoding: 'utf8' }).trim(),
  FAKETIME,
  FAKETIME_DONT_FAKE_MONOTONIC: '1',
});

export class NetworkTeam extends Team {
  #cables = 0;

  async startService() {
    const name = addNamespace();
    this.center = name;
    /** Runs a command beside the service. */
    this.beside = { via: ['ip', 'netns', 'exec', name] };
    const temporal = ['netns', 'exec', name, process.env.CONCORDE_E2E_TEMPORAL];
    const options = { env: this.stage.env, stdio: 'ignore' };
    const server = spawn(
      'ip',
      [...temporal, 'server', 'start-dev', '--headless', '--ip', '0.0.0.0', ...SERVER_OPTIONS],
      options,
    );
    const describe = [
      ...temporal,
      'operator',
      'namespace',
      'describe',
      '--namespace',
      'default',
      '--address',
      '127.0.0.1:7233',
    ];
    await until('the service', () => spawnSync('ip', describe, options).status === 0);
    return { address: '127.0.0.1:7233', teardown: () => killNow(server.pid).then(() => ip('netns', 'delete', name)) };
  }

  /** When the service's end of the cable is down, the host's packets are lost without a word. */
  newLine() {
    const [name, number] = [addNamespace(), ++this.#cables];
    const cable = `host${number}`;
    ip('-n', this.center, 'link', 'add', cable, 'type', 'veth', 'peer', 'service', 'netns', name);
    for (const [namespace, device, last] of [
      [this.center, cable, 1],
      [name, 'service', 2],
    ]) {
      ip('-n', namespace, 'address', 'add', `192.0.2.${4 * number + last}/30`, 'dev', device);
      ip('-n', namespace, 'link', 'set', device, 'up');
    }
    return {
      address: `192.0.2.${4 * number + 1}:7233`,
      via: ['ip', 'netns', 'exec', name],
      cut: () => ip('-n', this.center, 'link', 'set', cable, 'down'),
      mend: () => ip('-n', this.center, 'link', 'set', cable, 'up'),
      close: () => ip('netns', 'delete', name),
    };
  }

  async down() {
    await this.stage.ok(['runtime', 'stop']);
    await super.down();
  }
}
