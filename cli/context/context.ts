import type { CommandUnknownOpts } from 'commander';
import { withoutEnclosingSession } from '../../adapters/claude/program.js';
import type { Environment } from '../../domain/common/secrets.js';
import { findHome } from '../../engine/executions/home.js';
import { Runtime } from '../../worker/control.js';
import { Screen } from './screen.js';

/** What every command knows of its caller. */
export interface Context {
  environment: Environment;
  home: string;
  /** The value of --checkout. */
  checkout: string | undefined;
  screen: Screen;
  runtime: Runtime;
}

export async function contextOf(command: CommandUnknownOpts): Promise<Context> {
  const { checkout, quiet = false } = command.optsWithGlobals() as { checkout?: string; quiet?: boolean };
  const environment = withoutEnclosingSession(process.env as Environment);
  const home = findHome(environment);
  const screen = await Screen.open(quiet);
  return { environment, home, checkout, screen, runtime: new Runtime(home, environment, (line) => screen.say(line)) };
}
