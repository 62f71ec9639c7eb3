import { createHash, randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { block, useProjects } from '../../../support/model-projects.js';

const newProject = useProjects();

const BASH = ['--allowedTools', 'Bash'];
const WAKE = "This message stands in for Claude Code's notification.\n- run one: ok\n- run two: failed\nGo on.";

test('runs the blocks in order, and answers the notification of a background one', async () => {
  const prompt = block('sh', 'echo one > log') + block('sh', 'echo two >> log\ncat log');
  const { answers } = await newProject().ask(block('sh background', 'sleep 1.5; exit 3') + prompt, BASH);

  expect(answers).toEqual(['Done.\none\ntwo', 'The background task ended: failed.']);
});

test('starts an interrupted prompt again, and runs its woken blocks once for a wake', async () => {
  const project = newProject();
  const id = randomUUID();
  const prompt = [
    block('sh', 'echo first >> log'),
    block('sh woken', 'echo woken >> log'),
    // Claude Code saves its transcript a moment after the fact: killed at once, it would have nothing to resume.
    block('sh', 'test -e hung || { sleep 1; touch hung; sleep 1; }; echo end'),
  ].join('');

  const killed = await project.ask(prompt, ['--session-id', id, ...BASH], () => existsSync(join(project.path, 'hung')));
  const resumed = await project.ask(`This session was interrupted.\n\n${prompt}`, ['--resume', id, ...BASH]);
  const woken = await project.ask(WAKE, ['--resume', id, ...BASH]);

  expect(killed.answers).toEqual([]);
  expect(resumed.answers).toEqual(['Done.\nend']);
  expect(woken.answers).toEqual(['Noted:\n- run one: ok\n- run two: failed']);
  expect(readFileSync(join(project.path, 'log'), 'utf8')).toBe('first\nfirst\nwoken\n');
});

test('gives the length and digest of a prompt that it does not know, at a fixed usage', async () => {
  const prompt = '- naïve 🙂\nsecond line';
  const { answers, events } = await newProject().ask(prompt);

  const digest = createHash('sha256').update(prompt).digest('hex');
  expect(answers).toEqual([
    `This is the rehearsal's scripted model. Your prompt has 21 characters and SHA-256 ${digest}.`,
  ]);
  expect(events.at(-1)?.usage).toMatchObject({ input_tokens: 1000, output_tokens: 100 });
});
