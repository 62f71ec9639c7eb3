// A built stand-in checkout and projects that use it, all below a folder whose name a shell would mangle.
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { afterAll, afterEach, beforeAll } from '@jest/globals';
import { execa } from 'execa';

// biome-ignore lint/suspicious/noExplicitAny: the shape of what was printed is what the tests assert.
export type Json = any;

export interface Answer {
  exit: number | undefined;
  json: Json;
  stderr: string;
}

// Resolved once, since a version manager's shim would cost more than most commands do.
export const PYTHON = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim();
export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));

export const readJson = (...path: string[]): Json => JSON.parse(readFileSync(join(...path), 'utf8'));

export function write(folder: string, files: Record<string, string | Buffer>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

export async function until<T>(look: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + 20_000; Date.now() < deadline; await sleep(10)) {
    const seen = await look();
    if (seen) return seen;
  }
  throw new Error(`Still not true after 20 s: ${look}`);
}

export class StandIn {
  root = '';
  checkout = '';
  /** An adopted copy of the sample project. */
  sample = '';
  env: Record<string, string> = {};
  private made = 0;

  async setUp(): Promise<void> {
    this.root = realpathSync(mkdtempSync(join(tmpdir(), `stand-in it's "$(false)" `)));
    write(this.root, { '.gitconfig': '[user]\nname = test\nemail = test@example.com\n', journal: '' });
    this.env = {
      PATH: `${dirname(PYTHON)}:${process.env.PATH}`,
      CONCORDE_PI: join(REPOSITORY, 'test/fixtures/fast-pi.py'),
      HOME: this.root,
      GIT_CONFIG_NOSYSTEM: '1',
      CONCORDE_MODEL_MAP: join(REPOSITORY, 'rehearsal/concorde/models.example.json'),
      STAND_IN_JOURNAL: join(this.root, 'journal'),
      STAND_IN_GATES: join(this.root, 'gates'),
    };
    this.checkout = this.copy('concorde');
    await this.build();
    this.sample = await this.adopt(this.copy('sample'));
  }

  git(cwd: string, ...argv: string[]): string {
    return execFileSync('git', argv, { cwd, env: this.env, encoding: 'utf8' }).trim();
  }

  commit(cwd: string): void {
    this.git(cwd, 'add', '-A');
    this.git(cwd, 'commit', '-qm', 'Work');
  }

  repository(files: Record<string, string | Buffer>, folder = join(this.root, `${++this.made}`)): string {
    write(folder, files);
    this.git(folder, 'init', '-qb', 'main');
    this.commit(folder);
    return folder;
  }

  copy(template: 'concorde' | 'sample'): string {
    const folder = join(this.root, `${++this.made}`);
    cpSync(join(REPOSITORY, 'rehearsal', template), folder, { recursive: true });
    renameSync(join(folder, 'gitignore'), join(folder, '.gitignore'));
    return this.repository({}, folder);
  }

  async run(cwd: string, [program = '', ...argv]: string[], input = '', env = {}): Promise<Answer> {
    const options = { cwd, input, env: { ...this.env, ...env }, extendEnv: false, reject: false, timeout: 60_000 };
    const { exitCode, stdout, stderr } = await execa(program, argv, options);
    return { exit: exitCode, json: stdout.startsWith('{') ? JSON.parse(stdout) : stdout, stderr };
  }

  build(checkout = this.checkout): Promise<Answer> {
    return this.run(checkout, [PYTHON, 'scripts/concorde.py', 'build']);
  }

  install(project: string, checkout = this.checkout): Promise<Answer> {
    return this.run(checkout, [PYTHON, 'scripts/install-concorde.py', project, '--without-d2']);
  }

  concorde(cwd: string, ...argv: string[]): Promise<Answer> {
    return this.run(cwd, [join(cwd, '.concorde/bin/concorde'), ...argv]);
  }

  /** Saves an init proposal, and returns its file. */
  async propose(project: string): Promise<string> {
    const { json } = await this.concorde(project, 'init', '--propose', '--name', 'cart');
    writeFileSync(`${project}.json`, JSON.stringify(json.result));
    return `${project}.json`;
  }

  async adopt(project: string, checkout = this.checkout): Promise<string> {
    await this.install(project, checkout);
    await this.concorde(project, 'init', '--apply', '--proposal', await this.propose(project));
    cpSync(join(checkout, '.concorde/workers.json'), join(project, '.concorde/workers.json'));
    this.commit(project);
    return project;
  }

  async openTask(project = this.sample): Promise<{ id: string; worktree: string; traces: string }> {
    const id = `t${++this.made}`;
    const { json } = await this.concorde(project, 'task', 'open', id, '--goal', 'Try', '--modules', 'module.project');
    return { id, worktree: json.record.worktree, traces: join(project, '.concorde/tasks', id, 'workspace') };
  }

  /** Runs the brownfield script under the driver, and returns what that printed. */
  async drive(worktree: string, args = {}, env = {}): Promise<Json> {
    const request = {
      script: join(worktree, '.claude/workflows/concorde-brownfield.js'),
      args: { module: 'module.project', mode: 'no-ask', retry: [], restart: {}, ...args },
      execute: { cwd: worktree, concorde: join(worktree, '.concorde/bin/concorde') },
    };
    const driver = join(this.checkout, 'tests/concorde/workflows/run_script.mjs');
    return (await this.run(worktree, [process.execPath, driver], JSON.stringify(request), env)).json;
  }

  /** Runs the brownfield workflow, and returns the result that it saved. */
  async brownfield(worktree: string, args = {}, env = {}): Promise<Json> {
    const { error } = await this.drive(worktree, args, env);
    if (error) throw new Error(error);
    const folder = join(readJson(worktree, '.concorde/workspace.json').traces, 'workflow');
    return readJson(folder, readJson(folder, 'trace.json').content.data.reports.at(-1).path);
  }

  /** The command lines that were started in this folder. */
  journal(cwd: string): string[][] {
    const lines = readFileSync(join(this.root, 'journal'), 'utf8').trim().split('\n');
    return lines.map((line) => JSON.parse(line)).flatMap((entry) => (entry.cwd === cwd ? [entry.argv] : []));
  }

  closeGate(point: string, content = ''): void {
    write(join(this.root, 'gates'), { [point]: content });
  }

  openGates(): void {
    rmSync(join(this.root, 'gates'), { recursive: true, force: true });
  }

  /** The pid of the process that waits at the gate. */
  async reached(point: string): Promise<number> {
    const file = join(this.root, 'gates', `${point}.reached`);
    await until(() => existsSync(file));
    return Number(readFileSync(file, 'utf8'));
  }
}

export function useStandIn(): StandIn {
  const standIn = new StandIn();
  beforeAll(() => standIn.setUp());
  afterEach(() => standIn.openGates());
  afterAll(() => rmSync(standIn.root, { recursive: true, force: true }));
  return standIn;
}
