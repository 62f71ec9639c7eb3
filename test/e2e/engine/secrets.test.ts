import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { environOf } from '../../support/processes.js';
import { commandPrompt } from '../../support/stage.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();

const filesWith = (text) =>
  readdirSync(stage.home, { recursive: true })
    .map((name) => join(stage.home, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile() && readFileSync(file).includes(text));

const payloadsOf = (id) =>
  stage.temporal(async (client) => {
    const history = await client.workflow.getHandle(id).fetchHistory();
    const text = JSON.stringify(history);
    return text + [...text.matchAll(/"data":"([^"]*)"/g)].map(([, data]) => Buffer.from(data, 'base64')).join('\n');
  });

test("each caller's variables reach its own child, and afterwards are in no file, history or long-lived process", async () => {
  const callers = ['first', 'second'].map((name) => {
    const [gate, project] = [stage.gate(name), stage.repository()];
    const prompt = commandPrompt(['echo "$MARKER" >seen', gate.command]);
    const marker = `marker-of-the-${name}-caller`;
    return {
      gate,
      project,
      marker,
      cli: stage.start(['session', 'start', project, '--prompt', prompt], { MARKER: marker }),
    };
  });
  for (const { gate } of callers) await gate.reached();
  for (const { gate, project, marker, cli } of callers) {
    const id = await cli.id();
    expect(filesWith(marker).map((file) => [file, statSync(file).mode & 0o777])).toEqual([
      [join(stage.home, 'open', id), 0o600],
    ]);
    for (const { pid } of [...Object.values(await stage.runtime()), { pid: stage.job(id, 'round-1').keeper }]) {
      expect(environOf(pid).join()).not.toMatch(/marker-of|ANTHROPIC/);
    }
    gate.open();
    expect((await cli.done).status).toBe(0);
    expect(readFileSync(`${project}/seen`, 'utf8')).toBe(`${marker}\n`);
    expect(filesWith(marker)).toEqual([]);
    const history = await payloadsOf(id);
    expect(history).toContain('"unsettledRuns":0');
    expect(history).not.toContain(marker);
  }
});

test('a credential that a child prints is kept out of the result, the progress, the history and our home', async () => {
  const secret = { SERVICE_API_KEY: 'printed-credential-123' };
  const prompt = commandPrompt(['echo "$SERVICE_API_KEY"']);
  const session = await stage.cli(['session', 'start', stage.repository(), '--prompt', prompt], secret);
  expect(session.json.final).toContain('[SERVICE_API_KEY]');

  const leaky = `#!/bin/sh
[ "$1" = init ] && echo "refused $SERVICE_API_KEY" >&2 && exit 1
PATH=\${PATH#*:} exec git "$@"
`;
  const preparing = stage.start(stage.prepareArgs(), { ...stage.program('git', leaky), ...secret });
  const prepared = await preparing.done;
  expect(prepared.json.error).toMatchObject({ code: 'command_failed', stderr: 'refused [SERVICE_API_KEY]\n' });
  const shown = [
    session.stdout,
    session.stderr,
    prepared.stdout,
    prepared.stderr,
    await payloadsOf(await preparing.id()),
  ];
  expect(shown.join()).not.toContain(secret.SERVICE_API_KEY);
  expect(filesWith(secret.SERVICE_API_KEY)).toEqual([]);
});
