// Large logs, and long sessions.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { CLI } from '../test/support/stage.js';
import { baseRow, highWaterMegabytes, limitRow, medians, peakMegabytes, ratioRow, seconds } from './measure.js';

/** A gigabyte of turns: some words, a tool call, and its result of 4 KB. */
const talkative = async () => {
  const line = (type, ...content) => `${JSON.stringify({ type, session_id: 's', message: { content } })}\n`;
  const call = { type: 'tool_use', id: 'call', name: 'Bash', input: { command: 'make test '.repeat(10) } };
  const turn =
    line('assistant', { type: 'text', text: 'Some words. '.repeat(40) }, call) +
    line('user', { type: 'tool_result', tool_use_id: 'call', content: 'A line of output.\n'.repeat(220) });
  const batch = turn.repeat(200);
  for (let size = 0; size < 1e9; size += batch.length) await new Promise((done) => process.stdout.write(batch, done));
  process.stdout.write(`${JSON.stringify({ type: 'result', num_turns: 1, result: 'Done.' })}\n`);
  process.exitCode = 1;
};

const PARSE = `require('readline').createInterface({ input: require('fs').createReadStream(process.argv[1]) }).on('line', JSON.parse)`;

export async function largeLog(stage) {
  await stage.ok(['runtime', 'stop']);
  const { worker } = await stage.ok(['runtime', 'start']);
  const before = highWaterMegabytes(worker.pid);
  const session = stage.start(['session', 'start', stage.repository(), '--prompt', 'Go.'], stage.tinyClaude(talkative));
  const following = await peakMegabytes(session.pid);
  const { directory, rounds, end, execution } = (await session.done).json;
  if (end !== 'exited') throw new Error(`The session ended ${end}.`);
  const peaks = [];
  const timed =
    (...args) =>
    () =>
      seconds(async () => {
        const child = spawn(process.execPath, args, { env: stage.env, stdio: 'ignore' });
        const [peak, [status]] = await Promise.all([peakMegabytes(child.pid), once(child, 'exit')]);
        if (status !== 0) throw new Error(`${args} exited ${status}`);
        if (args[0] === CLI) peaks.push(peak);
      });
  const { parsing, showing } = await medians(3, {
    parsing: timed('-e', PARSE, rounds[0].log),
    showing: timed(CLI, 'session', 'show', directory),
  });
  const { explaining } = await medians(5, { explaining: () => seconds(() => stage.ok(['why', execution])) });
  rmSync(directory, { recursive: true });
  return [
    limitRow('following a session with a 1 GB log: peak memory of the command', following, 200, 'MB'),
    limitRow("the same: growth of the worker's peak memory", highWaterMegabytes(worker.pid) - before, 200, 'MB'),
    baseRow('parsing the lines of that log', parsing),
    ratioRow('`session show` of it', showing, parsing, 2),
    limitRow('the same: peak memory', Math.max(...peaks), 200, 'MB'),
    limitRow('`why` of that session, which failed', explaining, 1),
  ];
}

export async function hugeLine(stage) {
  const env = stage.tinyClaude(() =>
    process.stdout.write(
      `${JSON.stringify({ type: 'result', session_id: 's', num_turns: 1, result: 'x'.repeat(64e6) })}\n`,
    ),
  );
  const session = async () => {
    const { outcome, directory } = await stage.ok(['session', 'start', stage.repository(), '--prompt', 'Go.'], env);
    if (outcome.status !== 'completed') throw new Error(outcome.detail);
    rmSync(directory, { recursive: true });
  };
  return [baseRow('a session whose result is a line of 64 MB', await seconds(session))];
}

/** It takes an hour, so it runs only when it is named. */
export async function hourLong(stage) {
  const env = stage.tinyClaude(async (kit) => {
    for (const until = Date.now() + 900_000; Date.now() < until; await kit.sleep(1000)) kit.toolResult('Output.');
    kit.answer(kit.round < 4 && void kit.writeRun('unbound/<id>'));
  });
  const { execution, rounds } = await stage.ok(['session', 'start', stage.repository(), '--prompt', 'Go.'], env);
  const { historyLength, historySize } = await stage.temporal((client) =>
    client.workflow.getHandle(execution).describe(),
  );
  const name = `the history of an hour's session of ${rounds.length} rounds, with an event a second`;
  return [limitRow(name, historyLength, 2000, 'events'), limitRow('the same: size', historySize / 1000, 1000, 'KB')];
}
