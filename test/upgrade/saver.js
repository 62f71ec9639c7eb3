import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { until } from '../support/processes.js';
import { ROOT, readLines, write } from '../support/stage.js';

/** Saves histories and records of a stage into a set's folder, without this machine's names. */
export function saverFor(stage, target) {
  const neutral = (text) =>
    text
      .replaceAll(stage.dir, '/stage')
      .replaceAll(dirname(stage.dir), '/scratch')
      .replace(/\/[\w./-]+\/bin\/python3\.\d+/g, '/usr/bin/python3')
      .replace(/\/[\w./-]+(\/lib\/python3\.\d+\/)/g, '/usr$1')
      .replaceAll(ROOT, '/concorde-e2e/')
      .replaceAll(`@${hostname()}`, '@host')
      .replaceAll(`host\\": \\"${hostname()}`, 'host\\": \\"host')
      .replaceAll(`host": "${hostname()}`, 'host": "host')
      .replaceAll(`concorde-e2e-${hostname()}-`, 'concorde-e2e-host-')
      .replace(/(\\?"boot\\?": \\?")[0-9a-f-]+/g, '$1another-boot');

  /**
   * Saves a history once it is closed, or, with `waiting`, once it waits on a timer. `cut` leaves off its last events,
   * and `keep` all but its first. `client` is that of another service than the stage's.
   */
  async function saveHistory(name, id, { waiting = false, cut = 0, keep, client: given } = {}) {
    const withClient = (use) => (given ? use(given) : stage.temporal(use));
    const events = await withClient((client) =>
      until(`the history of ${id}`, async () => {
        const handle = client.workflow.getHandle(id);
        const isRunning = (await handle.describe()).status.name === 'RUNNING';
        const history = JSON.parse(historyToJSON(await handle.fetchHistory())).events;
        const isAtRest =
          /TIMER_STARTED/.test(history.at(-1).eventType) ||
          history.slice(-4).some((event) => /CHILD_WORKFLOW_EXECUTION_STARTED/.test(event.eventType));
        return (waiting ? isAtRest : !isRunning) && history;
      }),
    );
    const lines = events.slice(0, keep ?? events.length - cut).map((event) => JSON.stringify(event));
    write(
      join(target, 'histories', `${name}.json`),
      neutral(`{"workflowId": "${id}", "events": [\n${lines.join(',\n')}\n]}\n`),
    );
  }

  /** Saves the records under some folders, with what the commands print of them. Programs' own output is left out. */
  function saveRecords(name, folders, expected) {
    const files = folders
      .flatMap((folder) => readdirSync(folder, { recursive: true }).map((path) => join(folder, path)))
      .filter(
        (file) => statSync(file).isFile() && !/(\/stdout|\.log|\.lock|\/state\.db.*|\.git\/.*|\.bundle)$/.test(file),
      )
      .map((file) => [relative(stage.dir, file), readFileSync(file, 'utf8')]);
    write(
      join(target, 'records', `${name}.json`),
      neutral(`${JSON.stringify({ ...expected, files: Object.fromEntries(files) }, null, 1)}\n`),
    );
  }

  /** Its last line is a digest of the others, which is made anew for the neutral ones. */
  function saveRecording(file) {
    const lines = readLines(file).slice(0, -1).map(neutral);
    const sha256 = createHash('sha256').update(lines.join('')).digest('hex');
    write(join(target, 'recordings', basename(file)), [...lines, JSON.stringify({ sha256 }), ''].join('\n'));
  }

  async function finish(name, cli) {
    const [id, { status, json }] = [await cli.id(), await cli.done];
    await saveHistory(name, id);
    saveRecords(name, [stage.executionFile(id)], { id, status, printed: json });
    return { id, json };
  }

  /** Saves a command as it waits at a gate of the stand-in, and when it has finished. */
  async function throughGate(name, point, args, env) {
    const gate = stage.gate(point);
    const cli = stage.start(args, env);
    await gate.reached();
    await saveHistory(`${name}-in-flight`, await cli.id(), { waiting: true });
    gate.open();
    return finish(name, cli);
  }

  return { stage, saveHistory, saveRecords, saveRecording, finish, throughGate };
}
