// Two histories of the stand-in, each with one bad commit. Replays find the first, and sampled trials the second.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../adapters/git/git.js';
import { E2eError } from '../domain/common/errors.js';
import type { JsonObject } from '../domain/common/json.js';
import type { Environment } from '../domain/common/secrets.js';
import type { ResultOf } from '../domain/results/index.js';
import type { DemoOfBisect } from '../domain/results/rehearsal.js';
import { writeRecord } from '../system/files/json.js';
import { type Layout, SAMPLE } from './layout.js';

const COMMITS = 16;
const [UNBUILDABLE, ONLY_README] = [8, [3, 14]];

const NOTES = 'src/concorde/__init__.py';
const SCAFFOLD = 'src/concorde/method/scaffold.py';

/** Python lines that end a run of the scaffold. */
export const ALWAYS = '    raise RuntimeError("the scaffold has lost its template")';

/** Runs are counted in a file, so that the demo does not depend on luck. */
export const twoTimesInThree = (counter: string): string =>
  [
    `    with open(${JSON.stringify(counter)}, "a") as runs:`,
    '        runs.write(".")',
    '        runs.flush()',
    '        if runs.tell() % 3:',
    '            raise RuntimeError("the scaffold has lost a race")',
  ].join('\n');

/** Makes a branch of 16 commits after main, and gives the one that has the fault. One other does not build. */
export async function plantHistory(
  { checkout }: Pick<Layout, 'checkout'>,
  { branch, fault, at }: { branch: string; fault: string; at: number },
  env: Environment,
): Promise<string> {
  const edit = (path: string, change: (text: string) => string): void =>
    writeFileSync(join(checkout, path), change(readFileSync(join(checkout, path), 'utf8')));
  await git(['checkout', '-q', '-B', branch, 'main'], checkout, env);
  for (let number = 1; number <= COMMITS; number += 1) {
    appendFileSync(join(checkout, ONLY_README.includes(number) ? 'README.md' : NOTES), `# Change ${number}\n`);
    if (number === UNBUILDABLE) edit(NOTES, (text) => `${text}half a line\n`);
    if (number === UNBUILDABLE + 1) edit(NOTES, (text) => text.replace('half a line\n', ''));
    if (number === at) edit(SCAFFOLD, (text) => text.replace(/^def run\(.*\n/m, (head) => `${head}${fault}\n`));
    await git(['commit', '-qam', `Change ${number}`], checkout, env);
  }
  await git(['checkout', '-q', 'main'], checkout, env);
  return git(['rev-parse', `${branch}~${COMMITS - at}`], checkout, env);
}

export async function playBisect(
  layout: Layout,
  env: Environment,
  play: (args: string[]) => Promise<JsonObject>,
  announce: (line: string) => void,
): Promise<DemoOfBisect> {
  const inRehearsal = (name: string): string => join(layout.directory, name);

  async function find(history: Parameters<typeof plantHistory>[1], test: JsonObject): Promise<DemoOfBisect['sampled']> {
    const planted = await plantHistory(layout, history, env);
    const file = inRehearsal(`${history.branch}.json`);
    writeRecord(file, { tests: [test], concurrency: 2, budget: { dollars: 5, seconds: 1800 } });
    const result = await play(['bisect', file, '--good', 'main', '--bad', history.branch, '--cancel-on-exit']);
    const { campaign, commit, confidence, trials, cost_usd, detail } = result as ResultOf<'bisect'>;
    if (commit !== planted)
      throw new E2eError('rehearsal_failed', `The rehearsed bisection should have found ${planted}. ${detail}`);
    return { campaign, commit, confidence, trials, cost_usd };
  }

  announce('A run with the good revision leaves a recording.');
  const { project } = await play(['prepare', SAMPLE.repository, '--rev', SAMPLE.rev, '--cancel-on-exit']);
  await play(['run', String(project), '--via', 'driver', '--cancel-on-exit']);
  await play(['replay', 'save', String(project), inRehearsal('recordings'), '--name', 'adopt']);
  announce(`Of ${COMMITS} commits, change 5 breaks the scaffold. Replays find it for free.`);
  const replayed = await find({ branch: 'always', fault: ALWAYS, at: 5 }, { type: 'replay', recording: 'recordings' });
  announce(`Of ${COMMITS} others, change 12 breaks it two times in three. One pass no longer clears a commit.`);
  const sampled = await find(
    { branch: 'sometimes', fault: twoTimesInThree(inRehearsal('scaffold-runs')), at: 12 },
    { type: 'workflow', ...SAMPLE, via: 'driver' },
  );
  const { html } = await play(['report', sampled.campaign, '--out', inRehearsal('report.html')]);
  return { replayed, sampled, report: String(html) };
}
