import { join } from 'node:path';
import type { Command, CommandUnknownOpts } from 'commander';
import type { RequestOf } from '../../domain/executions/request.js';
import { limitsSchema } from '../../domain/session/limits.js';
import { recordingNamed } from '../../features/replay/find.js';
import { replayRequest } from '../../features/replay/request.js';
import { saveRecording } from '../../features/replay/save.js';
import { changeOption, gatedByVerdict } from '../arguments/gate.js';
import { matching, TARGET, withExample, withFollowOptions, withLimitOptions } from '../arguments/options.js';
import { replying, success } from '../context/reply.js';
import { obtain } from '../following/execute.js';
import { follow } from '../following/follow.js';

const RECORDING = `a saved recording, or ${TARGET}`;

/** A flag's default does not take the place of a recorded limit. */
const givenLimits = (command: CommandUnknownOpts): RequestOf<'replay'>['overrides'] =>
  Object.fromEntries(
    Object.keys(limitsSchema.shape)
      .filter((name) => command.getOptionValueSource(name) === 'cli')
      .map((name) => [name, command.getOptionValue(name) as number | string]),
  );

function addSave(replay: CommandUnknownOpts): void {
  const command = (replay as Command)
    .command('save')
    .description('write a recording that can be committed. It runs commands, so trust it as you would a script')
    .argument('<target>', RECORDING)
    .argument('<directory>', 'where it goes')
    .option(
      '--name <name>',
      'the file is <name>.jsonl (default: its project, its command and a digest)',
      matching(/^[^/\0]{1,200}$/, 'a file name'),
    )
    .option('--force', 'replace another recording of that name');
  withExample(command, 'replay save /tmp/concorde-e2e/test-requests tests/recordings --name adopt-requests').action(
    replying(async (context, name, directory, options) => {
      const saved = await saveRecording(recordingNamed(context, name), directory, options, context.environment);
      context.screen.say(
        "A recording holds the project's text, and its replay runs its commands. Read and trust it as you would a script.",
      );
      return success(saved);
    }),
  );
}

export function addReplay(program: Command): void {
  const command = program
    .command('replay')
    .description("run a recorded command again for free, with today's Concorde and the recorded answers")
    .argument('<target>', RECORDING)
    .option('--then-live', 'go on with real models where the recording ends or first differs, and pay from there')
    .option('--python <interpreter>', 'the interpreter of a case, if it is not at the recorded path')
    .addOption(changeOption());
  withExample(
    withFollowOptions(withLimitOptions(command)),
    'replay /tmp/concorde-e2e/test-requests',
    'replay tests/recordings/adopt-requests.jsonl --fail-on-change',
    'replay campaign-20261008-060000-0a1b2c/7 --then-live --max-total-cost 5',
  )
    .addHelpText('after', '\nA limit that is not given is the recorded one.')
    .action(
      replying(async (context, name, options) => {
        const { environment, checkout, screen } = context;
        const { thenLive = false, python } = options;
        const asked = { checkout, python, thenLive, overrides: givenLimits(command) };
        const request = await replayRequest(recordingNamed(context, name), asked, environment);
        // Free replays may run side by side. One that pays is not started twice.
        const holds = thenLive ? join(request.root ?? '', `replay-${request.digest}`) : null;
        const execution = await obtain(context, { request, holds }, options);
        return gatedByVerdict(screen, await follow(context, execution, options), execution, options);
      }),
    );
  addSave(command);
}
