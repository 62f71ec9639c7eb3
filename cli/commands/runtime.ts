import type { Command } from 'commander';
import type { Runtime } from '../../worker/control.js';
import { withExample } from '../arguments/options.js';
import { replying, success } from '../context/reply.js';

const ACTIONS: [name: string, description: string, act: (runtime: Runtime) => unknown][] = [
  ['start', 'start it now, instead of with the first command that needs it', (runtime) => runtime.start()],
  ['status', 'print its processes and addresses', () => {}],
  ['stop', 'stop it; jobs keep running, and their workflows go on at the next start', (runtime) => runtime.stop()],
];

export function addRuntime(program: Command): void {
  const group = withExample(program.command('runtime').description('the Temporal server and worker'), 'runtime status');
  for (const [name, description, act] of ACTIONS) {
    withExample(group.command(name).description(description), `runtime ${name}`).action(
      replying(async ({ runtime }) => {
        await act(runtime);
        return success(runtime.status());
      }),
    );
  }
}
