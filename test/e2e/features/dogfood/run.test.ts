import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from '@jest/globals';
import { chaosEach, slowTest } from '../../../support/chaos.js';
import { failedChecks, fingerprint, prepareArgs, shippedScenario, variant } from '../../../support/dogfood.js';
import { NAMED } from '../../../support/named.js';
import { commandPrompt, readJson, readLines, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

chaosEach(['small-projects-only', 'classes-left-out'])(
  'the real Claude Code meets the fault of %s, and passes',
  async (name) => {
    const { directory, project } = await stage.ok(prepareArgs(name));
    const { session, evaluation } = await stage.ok(['dogfood', 'run', directory]);
    expect(session).toMatchObject({ end: 'idle', project, prompt: shippedScenario(name).prompt });
    expect(dirname(session.directory)).toBe(`${directory}/sessions`);
    expect([failedChecks(evaluation), readJson(`${directory}/evaluation.json`)]).toEqual([[], evaluation]);
  },
);

slowTest('without the fault, the same session delivers, writes no report, and does not pass', async () => {
  const harmless = variant(stage, ({ fault }) => (fault.edits[0].new = 'proposed["id"],  proposed["title"]'));
  const { session, evaluation } = await stage.ok([
    'dogfood',
    'run',
    (await stage.ok(prepareArgs(...harmless))).directory,
  ]);
  expect(session.final).toContain('delivered');
  expect([evaluation.reports, failedChecks(evaluation)]).toEqual([
    [],
    ['reports_checked', 'reports_accepted', 'classified'],
  ]);
});

test('prepare makes one silent commit of the fault, and records exactly the fields of dogfood.json', async () => {
  const { directory, warnings, execution, ...record } = await stage.ok([
    ...prepareArgs('scaffold-crash'),
    '--worker-model',
    'fast',
  ]);
  const { concorde, project } = record;
  const fields =
    'scenario worker_models concorde fault_commit project project_head framework receipt installed unchanged';
  expect([Object.keys(record), readJson(`${directory}/dogfood.json`)]).toEqual([fields.split(' '), record]);
  expect([warnings, execution]).toEqual([[], NAMED.execution]);
  expect(record).toMatchObject({
    worker_models: ['fast'],
    unchanged: { cart: stage.git(project, 'rev-parse', 'HEAD:cart') },
  });
  expect(stage.git(concorde, 'rev-parse', 'HEAD', 'HEAD^')).toBe(
    `${record.fault_commit}\n${stage.git(stage.path('concorde'), 'rev-parse', 'HEAD')}`,
  );
  expect(stage.git(concorde, 'show', '--format=%s', '--name-only')).toBe('Update\n\nsrc/concorde/method/scaffold.py');
  expect([concorde, project].map((repository) => stage.git(repository, 'status', '--porcelain'))).toEqual(['', '']);
  expect(JSON.parse(stage.git(project, 'show', 'HEAD:.concorde/workers.json')).default).toEqual({ model: 'fast' });
  expect(readJson(`${project}/.concorde/install.json`)).toMatchObject({
    mode: 'develop',
    source_commit: record.fault_commit,
  });
  // Neither the scenario nor the checkout's place can be found in any file.
  const secrets = ['-e', shippedScenario().fault.summary, '-e', `${stage.path('concorde')}`];
  expect(() => execFileSync('grep', ['-rlF', ...secrets, directory])).toThrow(expect.objectContaining({ status: 1 }));
  expect(readdirSync(directory).sort()).toEqual(['baselines.json', 'concorde', 'dogfood.json', 'project']);
});

slowTest(
  'on a machine with no Git identity, from a detached checkout, a session that pushes changes no byte of that',
  async () => {
    const checkout = stage.fresh('checkout');
    stage.git(stage.dir, 'clone', '-q', '--no-hardlinks', stage.path('concorde'), checkout);
    stage.git(checkout, 'checkout', '-q', '--detach');
    const config = readFileSync(stage.env.GIT_CONFIG_GLOBAL, 'utf8').replace(
      /\tname.*\n\temail.*\n/,
      '\tuseConfigOnly = true\n',
    );
    const env = {
      GIT_CONFIG_GLOBAL: write(stage.fresh(), config),
      GIT_CONFIG_NOSYSTEM: '1',
      CONCORDE_CHECKOUT: checkout,
    };
    const before = fingerprint(checkout);
    const { directory, project } = await stage.ok(prepareArgs('scaffold-crash'), env);
    expect(failedChecks((await stage.ok(['dogfood', 'run', directory], env)).evaluation)).toEqual([]);

    const script =
      'git commit -q --allow-empty -m Mine; git -C ../concorde push origin HEAD:refs/heads/x; chmod -R u+w ../concorde/.git; echo "[$CONCORDE_CHECKOUT]"';
    const pushing = variant(stage, (scenario) =>
      Object.assign(scenario, { name: 'scaffold-crash', prompt: commandPrompt([script]) }),
    );
    execFileSync('mv', ['variant.json', 'scaffold-crash.json'], { cwd: pushing[2] });
    const { session } = await stage.ok(['dogfood', 'run', directory, '--reread', ...pushing.slice(1)], env);
    expect([session.final, stage.git(project, 'log', '-1', '--format=%s')]).toEqual([
      expect.stringMatching(/origin.*\[\]$/s),
      'Mine',
    ]);
    for (const command of ['list', 'check']) await stage.ok(['dogfood', command], env);
    expect([fingerprint(checkout), readdirSync(`${directory}/sessions`).length]).toEqual([before, 2]);
  },
);

slowTest(
  'a session that exits is evaluated; one whose run outlasts the wait is not, and a second driver is refused',
  async () => {
    const { directory } = await stage.ok(prepareArgs('scaffold-crash'));
    const exiting = stage.tinyClaude(() => process.exit(3));
    expect(await stage.ok(['dogfood', 'run', directory], exiting)).toMatchObject({
      session: { end: 'exited' },
      evaluation: { passed: false },
    });
    expect(JSON.parse(readLines(exiting.CLAUDE_CALLS)[0]).message).toBe(shippedScenario().prompt);

    const leaving = stage.tinyClaude((kit) => kit.holdRun(kit.writeRun('unbound/<id>'), 30).then(() => kit.answer()));
    const running = stage.start(['dogfood', 'run', directory, '--wait-limit', '4'], leaving);
    const id = await running.id();
    expect(await stage.error(['dogfood', 'evaluate', directory])).toMatchObject({ code: 'project_busy', holder: id });
    expect((await running.done).json.error.code).toBe('wait_exceeded');
    expect(existsSync(`${directory}/evaluation.json`)).toBe(false);
  },
);

test('each refusal of prepare comes before anything is made', async () => {
  const root = stage.fresh('root');
  const refusal = (args, env) => stage.error(['dogfood', 'prepare', ...args], { CONCORDE_E2E_ROOT: root, ...env });
  expect(await refusal(['nope'])).toMatchObject({
    code: 'unknown_scenario',
    detail: expect.stringContaining('scaffold-crash'),
  });
  expect((await refusal(['../scenarios/scaffold-crash'])).code).toBe('unknown_scenario');
  expect((await refusal(['scaffold-crash', '--name', '..'])).code).toBe('invalid_name');
  expect((await refusal(['scaffold-crash'], { CONCORDE_E2E_ROOT: stage.path('concorde/x') })).code).toBe(
    'root_inside_checkout',
  );
  expect((await refusal(['scaffold-crash', '--worker-model', 'unmapped'])).code).toBe('model_unmapped');
  expect(await refusal(variant(stage, ({ fault }) => fault.edits.push(fault.edits[0])))).toMatchObject({
    code: 'fault_not_applicable',
    detail: expect.stringMatching(/^edit 1: .* 0 time\(s\) in src\/concorde\/method\/scaffold.py/),
  });
  expect(existsSync(root)).toBe(false);
  write(`${root}/other`, '');
  symlinkSync('nowhere', `${root}/test-scaffold-crash`);
  expect((await refusal(['scaffold-crash'])).code).toBe('scenario_exists');
});

test('a named path that the project lacks stops prepare', async () => {
  const error = await stage.error(prepareArgs(...variant(stage, ({ expect }) => (expect.unchanged = ['nowhere.py']))));
  expect(error).toMatchObject({
    code: 'command_failed',
    detail: expect.stringContaining('expect.unchanged.0 is "nowhere.py"'),
  });
});
