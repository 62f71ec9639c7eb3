// A Temporal service that was started apart, a store, and hosts that reach the service through a line that can be cut.
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { killNow, until } from './processes.js';

async function lineTo(address) {
  const sockets = new Set();
  const line = { isCut: false };
  const server = createServer((near) => {
    if (line.isCut) return near.destroy();
    const far = connect(Number(address.split(':')[1]), '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from.setNoDelay());
      from
        .on('error', () => {})
        .on('close', () => sockets.delete(from) && to.destroy())
        .pipe(to);
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const cut = () => {
    line.isCut = true;
    for (const socket of sockets) socket.destroy();
  };
  return {
    address: `127.0.0.1:${server.address().port}`,
    cut,
    mend: () => (line.isCut = false),
    close: () => cut(server.close()),
  };
}

export const SERVER_OPTIONS = [
  'history.transferProcessorMaxPollRPS=1000',
  'history.timerProcessorMaxPollRPS=1000',
  'matching.numTaskqueueReadPartitions=1',
  'matching.numTaskqueueWritePartitions=1',
].flatMap((value) => ['--dynamic-config-value', value]);

export class Team {
  hosts = [];

  async up(stage) {
    this.stage = stage;
    this.service = await this.startService();
    this.env = { TEMPORAL_ADDRESS: this.service.address, CONCORDE_E2E_STORE: stage.fresh('store') };
    mkdirSync(this.env.CONCORDE_E2E_STORE);
    return this;
  }

  startService() {
    const executable = { type: 'existing-path', path: process.env.CONCORDE_E2E_TEMPORAL };
    return TestWorkflowEnvironment.createLocal({ server: { executable, ip: '127.0.0.1', extraArgs: SERVER_OPTIONS } });
  }

  newLine() {
    return lineTo(this.service.address);
  }

  /** A worker with a home and a root of its own, once it serves. `options.cli` may name another build. */
  async host(name, args, env, options) {
    const line = await this.newLine();
    const own = {
      CONCORDE_E2E_HOME: this.stage.fresh('home'),
      CONCORDE_E2E_ROOT: this.stage.fresh('root'),
      HOST_NAME: name,
    };
    const variables = { ...this.env, ...own, TEMPORAL_ADDRESS: line.address, ...env };
    const started = this.stage.start(['worker', '--name', name, ...args], variables, { via: line.via, ...options });
    const host = { ...started, line, env: variables };
    this.hosts.push(host);
    await until(`${name} to serve`, () => host.output.stderr.includes('serves'));
    return host;
  }

  /** Each host's name and state. */
  async states(options) {
    const { hosts = [] } = await this.stage.ok(['status'], this.env, options);
    return hosts.map(({ name, state }) => `${name} ${state}`).sort();
  }

  async down() {
    await killNow(...this.hosts.map(({ pid }) => pid));
    for (const { line } of this.hosts) line.close();
    await this.service.teardown();
  }
}
