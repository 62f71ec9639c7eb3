import { killNow } from './processes.js';

export const VICTIMS = {
  'the command': ['cli'],
  'the worker': ['worker'],
  'the server': ['server'],
  'all of them with the supervisor': ['supervisor', 'cli', 'worker', 'server'],
};

/** A command line that is followed through crashes as a user would: by `resume`, whenever it was killed itself. */
export class Crashing {
  constructor(stage, args, env) {
    this.stage = stage;
    this.cli = stage.start(args, env);
    this.id = this.cli.id();
  }

  /** Kills the parts with SIGKILL, and does `meanwhile` before anything is resumed. */
  async crash(parts, meanwhile = () => {}) {
    const id = await this.id;
    const pids = { ...(await this.stage.runtime()), cli: this.cli };
    await killNow(...parts.flatMap((part) => pids[part]?.pid ?? []));
    await meanwhile();
    if (parts.includes('cli')) this.cli = this.stage.start(['resume', id]);
  }

  async result() {
    const { status, json, stdout } = await this.cli.done;
    if (status !== 0) throw new Error(`exited ${status}: ${stdout}`);
    return json;
  }
}

/** JSON without what differs between any two runs: run and session ids, commits, times and the project's name. */
export const essence = (value) =>
  JSON.parse(
    JSON.stringify(value)
      .replace(/w-\d{8}T\d{6}-[0-9a-f]{6}/g, '<worker>')
      .replace(/r-\d{8}T\d{6}-([a-z_]+)-[0-9a-f]{8}/g, '<$1 run>')
      .replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{40}|[a-z]+-\d{8}-\d{6}-[0-9a-f]{6}/g, '<id>')
      .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, '<time>')
      .replace(/test-cart \d+/g, '<project>'),
  );
