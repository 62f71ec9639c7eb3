import type { Argv } from '../../domain/job.js';
import type { Launch } from './launch.js';
import { type Choices, choiceArgs, STREAM_OUTPUT } from './round.js';

/** A session that stays alive, and takes its prompts as lines on stdin. */
export function liveCommand(launch: Launch, note: string, tools: string[], choices: Choices): Argv {
  return [
    launch.program,
    ...['-p', '--input-format', 'stream-json', ...STREAM_OUTPUT],
    ...['--append-system-prompt', note, ...launch.settingArgs],
    ...choiceArgs(choices),
    ...['--allowedTools', ...tools],
  ];
}

/** Claude Code names the `uuid` in the result of the turn that answers the prompt. */
export const promptLine = (text: string, uuid: string): string =>
  `${JSON.stringify({ type: 'user', message: { role: 'user', content: text }, uuid })}\n`;
