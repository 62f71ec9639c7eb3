// A failure of the stand-in is recorded and replayed. Then the stand-in is mended, and a second replay shows the fix.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BUILD_COMMAND } from '../adapters/concorde/setup.js';
import { git } from '../adapters/git/git.js';
import { E2eError } from '../domain/common/errors.js';
import type { JsonObject } from '../domain/common/json.js';
import type { Environment } from '../domain/common/secrets.js';
import { replayText } from '../domain/replay/result.js';
import type { ResultOf } from '../domain/results/index.js';
import type { DemoOfReplay } from '../domain/results/rehearsal.js';
import { runCommand } from '../system/processes/command.js';
import { type Layout, SAMPLE } from './layout.js';
import { stopScriptedModel } from './scripted-model.js';

// Delivery is the last step, so the recording has every answer that the mended run needs.
const FILE = 'src/concorde/method/delivery.py';
const [RIGHT, WRONG] = ['git(root, "add", "-A")', 'git(root, "add", "A")'];

const failure = (why: string): E2eError => new E2eError('rehearsal_failed', why);

async function commitEdit(
  checkout: string,
  from: string,
  to: string,
  subject: string,
  env: Environment,
): Promise<void> {
  const file = join(checkout, FILE);
  const text = readFileSync(file, 'utf8');
  if (!text.includes(from)) throw failure(`${file} does not hold ${from}.`);
  writeFileSync(file, text.replace(from, to));
  await git(['commit', '-qm', subject, '--', FILE], checkout, env);
  await runCommand(BUILD_COMMAND, { cwd: checkout, env });
}

export async function playReplay(
  layout: Layout,
  env: Environment,
  play: (args: string[]) => Promise<JsonObject>,
  announce: (line: string) => void,
): Promise<DemoOfReplay> {
  const { checkout, directory } = layout;
  const replay = async (target: string, word: string, verdict: string): Promise<ResultOf<'replay'>> => {
    const result = (await play(['replay', target, '--cancel-on-exit'])) as ResultOf<'replay'>;
    if (result.replay === word && result.verdict === verdict) return result;
    throw failure(`The rehearsed replay should be ${word} and ${verdict}. ${replayText(result)}`);
  };

  async function recordFailure(): Promise<{ project: string; recorded: ResultOf<'replay'> }> {
    const project = String(
      (await play(['prepare', SAMPLE.repository, '--rev', SAMPLE.rev, '--cancel-on-exit'])).project,
    );
    await play(['run', project, '--cancel-on-exit']);
    await stopScriptedModel(layout);
    announce('The scripted model is stopped. From here on, every answer comes from the recording.');
    return { project, recorded: await replay(project, 'same', 'failed') };
  }

  announce(`A typing mistake goes into the stand-in's ${FILE}: ${WRONG}.`);
  await commitEdit(checkout, RIGHT, WRONG, 'Tidy the delivery', env);
  // Also after an interruption, so that the rehearsal is left without the fault.
  const { project, recorded } = await recordFailure().finally(() =>
    commitEdit(checkout, WRONG, RIGHT, 'Mend the delivery', env),
  );
  announce(`The stand-in is mended: ${RIGHT}.`);
  const mended = await replay(project, 'changed', 'passed');
  const { html } = await play(['report', String(mended.execution), '--out', join(directory, 'report.html')]);
  const brief = (result: ResultOf<'replay'>): DemoOfReplay['faulty'] => {
    const { execution, replay: word, verdict, recorded_verdict, answers, cost_usd, workers_cost_usd } = result;
    return { execution, replay: word, verdict, recorded_verdict, answers, cost_usd, workers_cost_usd };
  };
  return { project, faulty: brief(recorded), mended: brief(mended), report: String(html) };
}
