// Runs the real Claude Code CLI against the scripted model, in a scratch project with a scratch configuration.
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll } from '@jest/globals';
import { execa } from 'execa';
import { type Model, startModel } from '../../rehearsal/model/server/server.js';

const CLAUDE = fileURLToPath(new URL('../../node_modules/.bin/claude', import.meta.url));

export interface Event {
  type: string;
  subtype?: string;
  result?: string;
  num_turns?: number;
  output_file?: string;
  usage?: { input_tokens: number; output_tokens: number };
}

export interface Round {
  events: Event[];
  /** The text with which each turn ended. */
  answers: string[];
}

export interface Project {
  path: string;
  modelUrl: string;
  /** What the CLI prints and how it exits, whatever that is. */
  record(prompt: string, args: string[], env?: object): Promise<{ stdout: string; exitCode?: number }>;
  /** `killWhen` is polled, and the process gets SIGKILL once it holds. */
  ask(prompt: string, args?: string[], killWhen?: () => boolean): Promise<Round>;
}

/** Serves the model for the tests of one file, and returns a maker of projects. */
export function useProjects(): () => Project {
  let model: Model;
  let root: string;
  beforeAll(async () => {
    model = await startModel();
    root = mkdtempSync(join(tmpdir(), 'model-test-'));
  });
  afterAll(async () => {
    await model.close();
    rmSync(root, { recursive: true, force: true });
  });
  return () => newProject(mkdtempSync(join(root, 'home-')), model.url);
}

function newProject(home: string, url: string): Project {
  const path = join(home, 'project');
  mkdirSync(path);
  const env = {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: home,
    CLAUDE_CONFIG_DIR: join(home, 'claude'),
    CLAUDE_CODE_TMPDIR: home,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'scripted',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
  };
  const start = (prompt, args, more, reject) =>
    execa(CLAUDE, ['-p', '--output-format', 'stream-json', '--verbose', ...args], {
      cwd: path,
      env: { ...env, ...more },
      extendEnv: false,
      input: prompt,
      timeout: 60_000,
      reject,
    });
  return {
    path,
    modelUrl: url,
    record: (prompt, args, more = {}) => start(prompt, args, more, false),
    async ask(prompt, args = [], killWhen = undefined) {
      const claude = start(prompt, args, {}, !killWhen);
      const poll = setInterval(() => killWhen?.() && claude.kill('SIGKILL'), 20);
      const { stdout } = await claude.finally(() => clearInterval(poll));
      const events = stdout.split('\n').map((line) => JSON.parse(line) as Event);
      const turns = events.filter((event) => event.type === 'result' && event.num_turns !== 0);
      return { events, answers: turns.map((event) => event.result ?? '') };
    },
  };
}

export const block = (info: string, command: string): string => `\`\`\`${info}\n${command}\n\`\`\`\n`;

const MCP = JSON.stringify({ mcpServers: { concorde: { command: '.concorde/bin/concorde', args: ['project-mcp'] } } });
const fixture = (name: string): string => fileURLToPath(new URL(`../fixtures/tiny-${name}`, import.meta.url));

export const STEP_GRANTS = ['mcp__concorde__workflow_step', 'Bash(.concorde/bin/concorde workflow report:*)', 'Read'];

/** Gives the project a workflow with a step for each key. Returns the prompt and the arguments that run it. */
export function tinyWorkflow(project, keys, report, grants = ['Workflow(concorde-tiny)', ...STEP_GRANTS]) {
  cpSync(fixture('concorde.cjs'), join(project.path, '.concorde/bin/concorde'));
  cpSync(fixture('workflow.js.txt'), join(project.path, '.claude/workflows/concorde-tiny.js'));
  writeFileSync(join(project.path, 'report.json'), JSON.stringify(report, null, 2));
  const request = 'Call the Workflow tool with the saved workflow `concorde-tiny` and these args:';
  const prompt = `You are a task session.\n${request}\n${JSON.stringify({ keys })}\nThen report.`;
  return [prompt, ['--mcp-config', MCP, '--allowedTools', ...grants]];
}
