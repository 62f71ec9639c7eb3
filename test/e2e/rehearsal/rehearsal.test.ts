/** @slow */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { findProgram } from '../../../system/processes/programs.js';
import { isRunning, processesOf } from '../../support/processes.js';
import { expectKnownResult } from '../../support/result-schemas.js';
import { baseEnvironment, commandPrompt, readJson, Stage, startCli, write } from '../../support/stage.js';
import { openTask } from '../../support/stand-in-workers.js';
import { useStage } from '../../support/use-stage.js';
import { realPi } from '../../support/workers.js';

const stage = useStage();

test('the demo plays every kind of test, and leaves its workflows readable in the UI', async () => {
  const dir = stage.fresh('demo');
  try {
    const { json, stderr } = await startCli(['demo', '--dir', dir], { env: baseEnvironment() }).done;
    expect(json).toMatchObject({
      rehearsal: true,
      claude: { status: 'ok' },
      driver: { status: 'ok' },
      runs: 16,
      owners: { status: 'passed' },
      dogfood: { passed: true },
      case: { resolved: true },
    });
    expect(stderr).toMatch(/^This is a rehearsal.*survey#driver +ok/s);
    const transcripts = readdirSync(json.project, { recursive: true, encoding: 'utf8' }).filter((path) =>
      path.endsWith('transcript.jsonl'),
    );
    expect(transcripts).toHaveLength(20);
    // Only the real pi has a system prompt.
    expect(readFileSync(join(json.project, transcripts[0]), 'utf8')).toContain('"role":"system"');
    const { executions } = await (await fetch(`${json.ui}/api/v1/namespaces/default/workflows`)).json();
    expect(executions.map(({ type }) => type.name)).toEqual(
      expect.arrayContaining([
        'prepare',
        'run',
        'headlessSession',
        'ownersPhase',
        'dogfoodRun',
        'caseRun',
        'repairSpecs',
        'grade',
      ]),
    );
  } finally {
    await stage.ok(['rehearsal', 'down', dir]);
  }
}, 400_000);

test('the demo of a campaign finds the worse revision, and writes its report', async () => {
  const dir = stage.fresh('demo');
  try {
    const { json } = await startCli(['demo', 'campaign', '--dir', dir], { env: baseEnvironment() }).done;
    expect(json).toMatchObject({ rehearsal: true, verdict: 'worse' });
    expect(readFileSync(json.report, 'utf8')).toMatch(/This is a rehearsal.*scaffold/s);
  } finally {
    await stage.ok(['rehearsal', 'down', dir]);
  }
}, 500_000);

test('the demo of a replay shows a recorded failure again, and then its fix, for nothing', async () => {
  const dir = stage.fresh('demo');
  try {
    const { json } = await startCli(['demo', 'replay', '--dir', dir], { env: baseEnvironment() }).done;
    const free = { recorded_verdict: 'failed', cost_usd: 0, workers_cost_usd: 0 };
    expect(json).toMatchObject({
      rehearsal: true,
      faulty: { ...free, replay: 'same', verdict: 'failed' },
      mended: { ...free, replay: 'changed', verdict: 'passed' },
    });
    expectKnownResult(['demo', 'replay'], json);
    expect(readFileSync(json.report, 'utf8')).toMatch(/from failed to passed.*delivery.*This is a rehearsal/s);
    expect(stage.git(join(dir, 'concorde'), 'diff', 'HEAD~2')).toBe('');
  } finally {
    await stage.ok(['rehearsal', 'down', dir]);
  }
}, 500_000);

test("its environment overrides the caller's own ways to a model, and `claude` itself runs in it", async () => {
  const own = {
    ...baseEnvironment(),
    ANTHROPIC_AUTH_TOKEN: 'own',
    CLAUDE_CODE_USE_BEDROCK: '1',
    ANTHROPIC_MODEL: 'own',
    CLAUDE_CONFIG_DIR: stage.fresh(),
    OPENAI_API_KEY: 'own',
    PI_CODING_AGENT_DIR: stage.fresh(),
    CONCORDE_PI: 'own',
    CONCORDE_CLAUDE: 'own',
  };
  const { env, repository, rev } = (await startCli(['rehearsal', 'up', stage.dir], { env: own }).done).json;
  expect({ repository, rev }).toEqual({ repository: 'demo/cart', rev: 'v1.0.0' });
  expect(env).toMatchObject({
    ANTHROPIC_BASE_URL: stage.env.ANTHROPIC_BASE_URL,
    CLAUDE_CODE_USE_BEDROCK: '',
    ANTHROPIC_MODEL: '',
    OPENAI_API_KEY: '',
    PI_CODING_AGENT_DIR: stage.path('home/.pi/agent'),
    CONCORDE_PI: stage.path('bin/pi'),
    CONCORDE_CLAUDE: stage.path('bin/worker-claude'),
  });
  const answer = execFileSync('claude', ['-p'], {
    cwd: stage.repository(),
    env: { ...own, ...env },
    input: 'Hello.',
    encoding: 'utf8',
  });
  expect(answer).toContain("the rehearsal's scripted model");
  expect(() => readdirSync(own.CLAUDE_CONFIG_DIR)).toThrow('ENOENT');
});

test("up gives an earlier rehearsal what workers need, and leads them to the model's new address", async () => {
  const again = await new Stage().up();
  try {
    const { project } = await again.prepare();
    await again.ok(['rehearsal', 'down', again.dir]);
    for (const path of ['bin/pi', 'bin/worker-claude']) rmSync(again.path(path));
    await again.ok(['rehearsal', 'up', again.dir]);
    for (const backend of ['pi', 'claude']) {
      const task = await openTask(again, project, { default: { backend } });
      expect(await task.run('survey', realPi(again))).toMatchObject({
        status: 'ok',
        workers: [{ status: { backend } }],
      });
    }
  } finally {
    await again.down();
  }
});

test('where no Node for pi can be had, it says so, and workers run on Claude Code', async () => {
  const [dir, bin] = [stage.fresh('bare'), stage.fresh('bin')];
  mkdirSync(bin);
  for (const name of ['git', 'python3', 'flock', 'sh']) symlinkSync(findProgram(name, stage.env), join(bin, name));
  const own = { ...baseEnvironment(), PATH: bin, XDG_CACHE_HOME: stage.fresh('cache') };
  const { json, stderr } = await startCli(['rehearsal', 'up', dir], { env: own }).done;
  try {
    expect(stderr).toMatch(/Workers will run on Claude Code.*Node 22\.19/);
    expect(existsSync(json.env.CONCORDE_PI)).toBe(false);
    const env = { ...own, ...json.env };
    const { project } = (await startCli(stage.prepareArgs(), { env }).done).json;
    const task = await openTask({ env }, project);
    expect(await task.run('survey')).toMatchObject({ status: 'ok', workers: [{ status: { backend: 'claude' } }] });
  } finally {
    await stage.ok(['rehearsal', 'down', dir]);
  }
});

test('a directory that holds something else is neither used nor ended', async () => {
  const directory = stage.fresh();
  write(`${directory}/mine`, '');
  for (const action of ['up', 'down'])
    expect((await stage.error(['rehearsal', action, directory])).code).toBe('invalid_input');
  expect(readdirSync(directory)).toEqual(['mine']);
});

test('down ends the model, the runtime and the work under way', async () => {
  const gate = stage.gate('held');
  const { id } = await stage.ok([
    'session',
    'start',
    stage.repository(),
    '--prompt',
    commandPrompt([gate.command]),
    '--detach',
  ]);
  await gate.reached();
  const pids = [...Object.values(await stage.runtime()), readJson(stage.path('model-process.json'))].map(
    ({ pid }) => pid,
  );
  expect((await stage.ok(['rehearsal', 'down', stage.dir])).cancelled).toEqual([id]);
  expect([...pids.filter(isRunning), ...processesOf(id)]).toEqual([]);
});
