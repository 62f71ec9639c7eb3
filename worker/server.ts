// The embedded Temporal server: its ports and its command line.
import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import { E2eError } from '../domain/common/errors.js';
import type { Argv } from '../domain/protocol/job.js';
import { SEARCH_ATTRIBUTES } from '../domain/protocol/protocol.js';

export const LOOPBACK = '127.0.0.1';

export interface ServerSettings {
  program: string;
  /** Whether the program knows the switch that keeps its UI from fetching news. */
  hasNewsSwitch: boolean;
  /** Ports that the user insists on. */
  port: number | null;
  uiPort: number | null;
}

export interface Ports {
  port: number;
  uiPort: number;
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = createServer().once('error', () => resolve(false));
    probe.listen(port, LOOPBACK, () => probe.close(() => resolve(true)));
  });
}

async function choosePort(
  variable: string,
  insisted: number | null,
  last: number | undefined,
  other?: number,
): Promise<number> {
  if (insisted !== null) {
    if (insisted !== other && (await isFree(insisted))) return insisted;
    const advice = `Free it, or name another, or unset ${variable} to have a free one chosen.`;
    throw new E2eError('port_in_use', `${variable} names the port ${insisted}, which is taken. ${advice}`, {
      port: insisted,
    });
  }
  // Below the range from which Linux gives ports to outgoing connections, so that none takes it while the server is down.
  for (let port = last; ; port = randomInt(20_000, 32_000))
    if (port && port !== other && (await isFree(port))) return port;
}

/** The ports of last time, unless something else has taken them. */
export async function choosePorts(settings: ServerSettings, last: Ports | null): Promise<Ports> {
  const port = await choosePort('CONCORDE_E2E_PORT', settings.port, last?.port);
  return { port, uiPort: await choosePort('CONCORDE_E2E_UI_PORT', settings.uiPort, last?.uiPort, port) };
}

const DYNAMIC_CONFIG = [
  'frontend.enableServerVersionCheck=false',
  // At the default poll rates each activity takes 120 ms, with these 25.
  'history.transferProcessorMaxPollRPS=1000',
  'history.timerProcessorMaxPollRPS=1000',
  // One worker needs no partitions, and its first tasks would wait for each to load.
  'matching.numTaskqueueReadPartitions=1',
  'matching.numTaskqueueWritePartitions=1',
];

export function serverCommand(settings: ServerSettings, { port, uiPort }: Ports, database: string): Argv {
  return [
    settings.program,
    ...['server', 'start-dev', '--ip', LOOPBACK, '--port', String(port), '--ui-port', String(uiPort)],
    ...['--db-filename', database, '--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=FULL'],
    // Whatever its help says, it logs nothing by default, and only its log tells of a damaged database.
    ...['--log-level', 'error'],
    ...DYNAMIC_CONFIG.flatMap((value) => ['--dynamic-config-value', value]),
    ...Object.values(SEARCH_ATTRIBUTES).flatMap((name) => ['--search-attribute', `${name}=Keyword`]),
    ...(settings.hasNewsSwitch ? ['--ui-disable-news-fetch'] : []),
  ];
}
