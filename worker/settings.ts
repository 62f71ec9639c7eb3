import { E2eError } from '../domain/common/errors.js';
import type { Environment } from '../domain/common/secrets.js';
import { tryCommand } from '../system/processes/command.js';
import { thisBuild } from './build.js';
import type { ServerSettings } from './server.js';
import type { Service } from './service.js';
import type { SupervisorSettings } from './supervisor.js';
import { temporalProgram } from './temporal-program.js';

const IDLE_SECONDS = 1800;

function wholeNumber(environment: Environment, variable: string, most: number): number | null {
  const text = environment[variable];
  if (!text) return null;
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= most) return Number(text);
  throw new E2eError('invalid_input', `${variable} must be a whole number from 1 to ${most}, got "${text}".`);
}

async function serverSettings(environment: Environment, say: (line: string) => void): Promise<ServerSettings> {
  const port = wholeNumber(environment, 'CONCORDE_E2E_PORT', 65_535);
  const uiPort = wholeNumber(environment, 'CONCORDE_E2E_UI_PORT', 65_535);
  const program = await temporalProgram(environment, say);
  const help = await tryCommand([program, 'server', 'start-dev', '--help'], {
    cwd: '/',
    env: { PATH: environment.PATH ?? '' },
  });
  return { program, hasNewsSwitch: help.stdout.includes('--ui-disable-news-fetch'), port, uiPort };
}

/** What a supervisor needs of the settings of the command that starts it. */
export async function supervisorSettings(
  home: string,
  service: Service,
  environment: Environment,
  say: (line: string) => void,
): Promise<SupervisorSettings> {
  return {
    home,
    build: thisBuild(),
    service,
    idleSeconds: wholeNumber(environment, 'CONCORDE_E2E_IDLE_SECONDS', 31_536_000) ?? IDLE_SECONDS,
    server: service.outside ? null : await serverSettings(environment, say),
  };
}
