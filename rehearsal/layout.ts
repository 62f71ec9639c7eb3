import { join } from 'node:path';
import { realPath } from '../system/files/paths.js';

export const SAMPLE = { repository: 'demo/cart', rev: 'v1.0.0' };

const PLACES = {
  /** It marks the directory as a rehearsal. */
  record: 'rehearsal.json',
  checkout: 'concorde',
  sample: 'cart',
  instance: 'demo__cart-1.json',
  bin: 'bin',
  userHome: 'home',
  claudeConfig: 'home/.claude',
  piConfig: 'home/.pi/agent',
  pi: 'bin/pi',
  workerClaude: 'bin/worker-claude',
  gitConfig: 'gitconfig',
  modelMap: 'models.json',
  modelAddress: 'model.json',
  modelProcess: 'model-process.json',
  modelLog: 'model.log',
  projects: 'projects',
  state: 'state',
};

export type Layout = Record<keyof typeof PLACES | 'directory', string>;

/** Where the files of a rehearsal lie. */
export function layoutOf(path: string): Layout {
  const directory = realPath(path);
  const places = Object.entries(PLACES).map(([name, place]) => [name, join(directory, place)]);
  return { directory, ...Object.fromEntries(places) };
}
