// A rehearsal of its own for a test file or a benchmark, driven through the built command line.
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { until } from './processes.js';
import { expectKnownResult } from './result-schemas.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(ROOT, 'dist/cli.cjs');
export const FAST_PI = join(ROOT, 'test/fixtures/fast-pi.py');

/** Every test works under a name that a shell would split and expand. */
const AWKWARD_NAME = `it's a "stage" $(exit 7) & more`;

export const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

export const readLines = (file) => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : []);

export function write(file, content, mode) {
  mkdirSync(dirname(file), { recursive: true });
  const isRaw = typeof content === 'string' || content instanceof Uint8Array;
  writeFileSync(file, isRaw ? content : JSON.stringify(content), { mode });
  return file;
}

/** Nothing of the developer's own Claude Code, Git or Temporal settings gets in. */
export function baseEnvironment() {
  const { PATH, HOME = homedir(), XDG_CACHE_HOME, CONCORDE_E2E_TEMPORAL, PYENV_ROOT } = process.env;
  return JSON.parse(JSON.stringify({ PATH, HOME, XDG_CACHE_HOME, CONCORDE_E2E_TEMPORAL, PYENV_ROOT, LANG: 'C.UTF-8' }));
}

/** Starts a command line. `done` gives its status, its output, and the JSON in that. */
export function startCli(args, { env, cwd = tmpdir(), via = [], cli = CLI }) {
  const [program, ...rest] = [...via, process.execPath, cli, ...args];
  const child = spawn(program, rest, { env, cwd, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const done = new Promise((resolve) => child.on('close', (status) => resolve({ status, ...output }))).then((ran) => ({
    ...ran,
    json: ran.stdout.startsWith('{') && ran.status !== null ? JSON.parse(ran.stdout) : null,
  }));
  const id = () => until('the id of the execution', () => /[a-z-]+-\d{8}-\d{6}-[0-9a-f]{6}/.exec(output.stderr)?.[0]);
  return { pid: child.pid, child, output, done, id };
}

export class Stage {
  #count = 0;

  async up({ name = AWKWARD_NAME, parent = realpathSync(mkdtempSync(join(tmpdir(), 'concorde-e2e-test-'))) } = {}) {
    this.parent = parent;
    this.dir = join(parent, name);
    this.env = baseEnvironment();
    const { env } = await this.ok(['rehearsal', 'up', this.dir]);
    const seams = { STAND_IN_GATES: this.path('gates'), STAND_IN_RETRY_SECONDS: '0.01', CONCORDE_PI: FAST_PI };
    this.env = { ...this.env, ...env, ...seams, TMPDIR: join(parent, 'tmp') };
    for (const folder of [this.env.STAND_IN_GATES, this.env.TMPDIR, this.path('scratch')]) mkdirSync(folder);
    this.home = env.CONCORDE_E2E_HOME;
    return this;
  }

  async down() {
    await this.ok(['rehearsal', 'down', this.dir]);
    rmSync(this.parent, { recursive: true, force: true });
  }

  path(...parts) {
    return join(this.dir, ...parts);
  }

  /** A path that nothing has yet. */
  fresh(name = 'scratch') {
    this.#count += 1;
    return this.path('scratch', `${name}-${this.#count}`);
  }

  start(args, env = {}, options = {}) {
    return startCli(args, { ...options, env: JSON.parse(JSON.stringify({ ...this.env, ...env })) });
  }

  /** Whatever a test sees printed is also held against the published schemas. */
  async cli(args, env, options) {
    const ran = await this.start(args, env, options).done;
    if (ran.json) expectKnownResult(args, ran.json);
    return ran;
  }

  async #expecting(status, args, env, options) {
    const ran = await this.cli(args, env, options);
    if (ran.status !== status) throw new Error(`${args.join(' ')} exited ${ran.status}\n${ran.stdout}\n${ran.stderr}`);
    return ran.json;
  }

  /** What a command prints that must succeed. */
  ok(args, env, options) {
    return this.#expecting(0, args, env, options);
  }

  /** The error of a command that must fail. */
  async error(args, env, options) {
    return (await this.#expecting(1, args, env, options)).error;
  }

  git(cwd, ...args) {
    return execFileSync('git', args, { cwd, env: this.env, encoding: 'utf8' }).trim();
  }

  /** An empty Git repository. */
  repository() {
    const directory = this.fresh('repository');
    mkdirSync(directory, { recursive: true });
    this.git(directory, 'init', '-q');
    return directory;
  }

  prepareArgs() {
    this.#count += 1;
    return ['prepare', 'demo/cart', '--rev', 'v1.0.0', '--name', `cart ${this.#count}`];
  }

  prepare() {
    return this.ok(this.prepareArgs());
  }

  /** Variables that put a program of this name first on the PATH. */
  program(name, source) {
    const file = write(join(this.fresh('bin'), name), source, 0o755);
    return { PATH: `${dirname(file)}:${this.env.PATH}` };
  }

  /** Variables that make `claude` a tiny program: the given function, called with test/fixtures/tiny-claude.js. */
  tinyClaude(behaviour) {
    const kit = pathToFileURL(join(ROOT, 'test/fixtures/tiny-claude.js'));
    const source = `#!/usr/bin/env node\nimport(${JSON.stringify(kit)}).then(${behaviour});\n`;
    return { ...this.program('claude', source), CLAUDE_CALLS: this.fresh('calls') };
  }

  /** Variables that make the real Claude Code write down each of its starts, and whether an earlier one still lived. */
  countedClaude() {
    const source = `#!/bin/sh
alone=true
for pid in $(cut -d' ' -f1 "$CLAUDE_STARTS" 2>/dev/null); do grep -qs ') [^ZX] ' /proc/$pid/stat && alone=false; done
echo "$$ $alone $2 $3" >>"$CLAUDE_STARTS"
exec "$REAL_CLAUDE" "$@"
`;
    const env = {
      ...this.program('claude', source),
      CLAUDE_STARTS: this.fresh('starts'),
      REAL_CLAUDE: this.path('bin/claude'),
    };
    const starts = () =>
      readLines(env.CLAUDE_STARTS)
        .map((line) => line.split(' '))
        .map(([pid, alone, flag, session]) => ({ pid: Number(pid), alone: alone === 'true', flag, session }));
    return { env, starts };
  }

  /** Variables that make the stand-in write down its command lines. */
  journal() {
    const file = write(this.fresh('journal'), '');
    const count = (...words) =>
      readLines(file).filter((line) => words.every((word, at) => JSON.parse(line).argv[at] === word)).length;
    return { env: { STAND_IN_JOURNAL: file }, count };
  }

  /** Holds the stand-in at a named point, or a shell command that runs `command`, until it is opened. */
  gate(point, content = '') {
    const file = join(this.env.STAND_IN_GATES, point);
    rmSync(`${file}.reached`, { force: true });
    write(file, content);
    return {
      command: `echo $$ >"$STAND_IN_GATES/${point}.reached"; while [ -e "$STAND_IN_GATES/${point}" ]; do sleep 0.05; done`,
      reached: () => until(`the gate ${point}`, () => Number(readLines(`${file}.reached`)[0])),
      open: () => rmSync(file, { force: true }),
    };
  }

  /** The arguments of a session that waits at a gate. */
  heldSession(name, project = this.repository()) {
    const gate = this.gate(name);
    return { gate, project, args: ['session', 'start', project, '--prompt', commandPrompt([gate.command])] };
  }

  runtime() {
    return this.ok(['runtime', 'status']);
  }

  executionFile(id, ...parts) {
    return join(this.home, 'executions', id, ...parts);
  }

  /** The pids of a job's keeper and child. */
  job(id, name) {
    const folder = this.executionFile(id, 'jobs', name);
    // A quick child may act before its keeper has written its record.
    for (let tries = 0; tries < 500 && !existsSync(join(folder, 'child.json')); tries += 1)
      execFileSync('sleep', ['0.02']);
    const pidOf = (file) => readJson(join(folder, file)).pid;
    return { keeper: pidOf('keeper.json'), child: pidOf('child.json') };
  }

  untilStep(id, pattern) {
    const file = this.executionFile(id, 'progress.json');
    return until(`the step ${pattern}`, () => existsSync(file) && pattern.test(readJson(file).step));
  }

  /** Gives `use` a client of the embedded server. */
  async temporal(use) {
    const { Client, Connection } = await import('@temporalio/client');
    const connection = await Connection.connect({ address: (await this.runtime()).server.address });
    try {
      return await use(new Client({ connection }));
    } finally {
      await connection.close();
    }
  }
}

const fenced = (kind, command) => `\`\`\`${kind}\n${command}\n\`\`\``;

/** A prompt on which the scripted model runs shell commands: `first` now, `woken` at each wake. */
export const commandPrompt = (first, woken = []) =>
  [
    'Run these.',
    ...first.map((command) => fenced('sh', command)),
    ...woken.map((command) => fenced('sh woken', command)),
  ].join('\n');

export const DETACHED_RUN = 'cd .claude/worktrees/adopt && .concorde/bin/concorde task-validation --detach';
