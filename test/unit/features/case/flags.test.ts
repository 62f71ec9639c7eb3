import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { copiesIn, namesOf } from '../../../../domain/case/copies.js';
import { searchWorker } from '../../../../features/case/flags.js';

const folder = mkdtempSync(join(tmpdir(), 'flags-'));
afterAll(() => rmSync(folder, { recursive: true }));

const LINES = {
  pi: (role, content) => ({ type: 'message', id: 'a', parentId: null, message: { role, content } }),
  claude: (role, content) => ({ type: role, message: { role, id: JSON.stringify(content), content } }),
};

const CALLS = {
  pi: (command) => ({ type: 'toolCall', id: command, name: 'bash', arguments: { command } }),
  claude: (command) => ({ type: 'tool_use', id: command, name: 'Bash', input: { command } }),
};

test.each(['pi', 'claude'])(
  'a worker on %s is flagged in the round in which it downloads the project',
  async (agent) => {
    const lines = ['pip install click', 'pip download shop'].flatMap((command) => [
      LINES[agent]('user', [{ type: 'text', text: 'Mend it.' }]),
      LINES[agent]('assistant', [CALLS[agent](command)]),
    ]);
    const transcript = join(folder, agent);
    writeFileSync(transcript, lines.map((line) => JSON.stringify(line)).join('\n'));
    const names = namesOf({ repository: 'toy/shop', patch: null });
    expect(await searchWorker(transcript, (event) => copiesIn(event, names))).toEqual([
      { round: 2, touched: 'project_copy', in: 'tool call', text: 'pip download shop' },
    ]);
  },
);
