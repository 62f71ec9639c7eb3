// The three prompts of the owners case.
import { listedStatus } from '../../../domain/concorde/task-listing.js';
import { runInBackground, runInForeground, type Script, say } from '../script.js';

const LAUNCH = /^Start this command with the Bash tool, with run_in_background set:\n(.*)\nThen end your turn/s;
const ASK =
  /^Run this command with the Bash tool, in the foreground:\n(.*)\nAnswer with just the status .* (\S+)\.\s*$/s;

export const liveSession: Script = ({ current: { prompt, calls, notifications, answered } }) => {
  const [call] = calls;
  const launch = LAUNCH.exec(prompt)?.[1];
  if (launch !== undefined) {
    if (!call) return runInBackground(launch);
    if (call.result.failed) return say('The command could not be started.', call.result.text);
    return say(answered ? `DONE ${notifications.at(-1)?.status}` : 'STARTED');
  }
  // Anything else that makes it speak again is a notification that it did not ask for.
  if (answered) return undefined;
  const [, command, run = ''] = ASK.exec(prompt) ?? [];
  if (command !== undefined)
    return call ? say(listedStatus(call.result.text, run) ?? 'It is not listed.') : runInForeground(command);
  return prompt.trim() === 'Answer with the one word READY.' ? say('READY') : undefined;
};
