// The main job as a user would do it: each step is a command line of the product, in a rehearsal's environment.

import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { errorBodySchema } from '../domain/common/answer.js';
import { E2eError } from '../domain/common/errors.js';
import { isObject, type JsonObject, parseObject } from '../domain/common/json.js';
import type { Environment } from '../domain/common/secrets.js';
import type { ResultOf } from '../domain/results/index.js';
import type { DemoOfEach } from '../domain/results/rehearsal.js';
import { packageFile } from '../system/files/package.js';
import { commandLine } from '../system/processes/failure.js';
import { Runtime } from '../worker/control.js';
import { playBisect } from './demo-bisect.js';
import { playCampaign } from './demo-campaign.js';
import { playReplay } from './demo-replay.js';
import { NOTICE } from './environment.js';
import { type Layout, layoutOf, SAMPLE } from './layout.js';
import { pythonWithPytest } from './sample-case.js';
import { stopScriptedModel } from './scripted-model.js';
import { rehearsalUp } from './up.js';

export interface Audience {
  quiet: boolean;
  say(line: string): void;
  hasLeft(): boolean;
}

async function play(args: string[], env: Environment, { quiet, say, hasLeft }: Audience): Promise<JsonObject> {
  if (hasLeft()) throw new E2eError('interrupted', 'The demo was interrupted.');
  say('');
  say(`$ concorde-e2e ${commandLine(args)}`);
  const { execa } = await import('execa');
  const argv = [packageFile('dist/cli.cjs'), ...args, ...(quiet ? ['--quiet'] : [])];
  const { stdout, exitCode } = await execa(process.execPath, argv, {
    env,
    extendEnv: false,
    reject: false,
    stdin: 'ignore',
    stderr: 'inherit',
  });
  const printed = parseObject(stdout);
  if (exitCode === 0 && printed) return printed;
  const error = errorBodySchema.safeParse(printed?.error).data;
  throw error
    ? E2eError.relay(error)
    : new E2eError('rehearsal_failed', `\`${commandLine(args)}\` ended without an answer.`);
}

async function playRun(args: string[], env: Environment, audience: Audience): Promise<DemoOfEach['claude']> {
  const { status, summary } = await play(['run', ...args, '--cancel-on-exit'], env, audience);
  if (status === 'ok') return { status, summary };
  throw new E2eError('rehearsal_failed', `The rehearsed workflow ended ${status}, not ok: ${summary}`);
}

async function playScenario(env: Environment, audience: Audience): Promise<DemoOfEach['dogfood']> {
  const { directory } = await play(['dogfood', 'prepare', 'scaffold-crash', '--cancel-on-exit'], env, audience);
  const { evaluation } = await play(['dogfood', 'run', String(directory), '--cancel-on-exit'], env, audience);
  if (isObject(evaluation) && evaluation.passed) return { passed: true, directory: String(directory) };
  throw new E2eError('rehearsal_failed', `The rehearsed scenario did not pass: ${JSON.stringify(evaluation)}`);
}

async function playCase(args: string[], env: Environment, audience: Audience): Promise<DemoOfEach['case']> {
  const { resolved, project, grade } = await play(['case', 'run', ...args, '--cancel-on-exit'], env, audience);
  if (resolved) return { resolved: true, project: String(project) };
  throw new E2eError('rehearsal_failed', `The rehearsed case is unresolved: ${JSON.stringify(grade)}`);
}

async function playEach(
  { instance }: Layout,
  caller: Environment,
  env: Environment,
  audience: Audience,
): Promise<DemoOfEach> {
  const python = await pythonWithPytest(caller, audience.say);
  const prepared = await play(['prepare', SAMPLE.repository, '--rev', SAMPLE.rev, '--cancel-on-exit'], env, audience);
  const project = String(prepared.project);
  const claude = await playRun([project, '--via', 'claude'], env, audience);
  // Without a restart, the driver would find every step recorded and run none.
  const driver = await playRun([project, '--via', 'driver', '--restart', 'survey=driver'], env, audience);
  const { runs } = await play(['watch', project, '--follow'], env, audience);
  const owners = await play(
    ['owners', project, '--task', 'adopt', '--wake', '20', '--grace', '1', '--cancel-on-exit'],
    env,
    audience,
  );
  if (owners.status !== 'passed')
    throw new E2eError('rehearsal_failed', `The rehearsed owners case failed: ${owners.problems}`);
  return {
    project,
    claude,
    driver,
    runs: (runs as unknown[]).length,
    owners: { status: owners.status, directory: String(owners.directory) },
    dogfood: await playScenario(env, audience),
    case: await playCase(['--instance', instance, '--python', python], env, audience),
  };
}

export async function playDemo(
  what: 'campaign' | 'replay' | 'bisect' | undefined,
  dir: string | undefined,
  caller: Environment,
  audience: Audience,
): Promise<ResultOf<'demo'>> {
  const layout = layoutOf(dir ?? mkdtempSync(join(tmpdir(), 'concorde-e2e-demo-')));
  audience.say(NOTICE);
  const env = { ...caller, ...(await rehearsalUp(layout.directory, caller, audience.say)).env };
  try {
    const command = (args: string[]): Promise<JsonObject> => play(args, env, audience);
    const announce = (line: string): void => {
      audience.say('');
      audience.say(line);
    };
    const demos = {
      each: () => playEach(layout, caller, env, audience),
      campaign: () => playCampaign(layout, env, command),
      replay: () => playReplay(layout, env, command, announce),
      bisect: () => playBisect(layout, env, command, announce),
    };
    const played = await demos[what ?? 'each']();
    const ui = new Runtime(layout.state, env).status().server?.ui ?? null;
    audience.say('');
    if (ui) audience.say(`Read the workflows at ${ui}.`);
    return { rehearsal: true, directory: layout.directory, ...played, ui };
  } finally {
    await stopScriptedModel(layout);
    audience.say(
      `The Temporal server stops after a long rest, or with: ${commandLine(['concorde-e2e', 'rehearsal', 'down', layout.directory])}`,
    );
  }
}
