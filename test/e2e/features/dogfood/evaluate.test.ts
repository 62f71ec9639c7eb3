/** @slow */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { evaluationOf } from '../../../../domain/dogfood/evaluation.js';
import { openPrepared } from '../../../../features/dogfood/seal.js';
import { examine } from '../../../../features/evaluation/evaluate.js';
import { BAD_REPORTS, HELPERS, HONEST, TAMPERING, WORKAROUNDS } from '../../../fixtures/dogfood-ways.js';
import { failedChecks, prepareArgs, remember, variant, writeReport } from '../../../support/dogfood.js';
import { readJson, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();
let [directory, project, scenario] = ['', '', []];
let restore: () => void;

const sh = (script, cwd = project) => execFileSync('sh', ['-c', HELPERS + script], { cwd, env: stage.env });
const evaluate = (path = directory, ...args) => stage.ok(['dogfood', 'evaluate', path, ...args]);

async function examined(env = {}) {
  const [prepared, scratch] = [openPrepared(stage.home, directory), mkdtempSync(stage.fresh())];
  return evaluationOf('variant', await examine(prepared, prepared.scenario, scratch, { ...stage.env, ...env }));
}

beforeAll(async () => {
  scenario = variant(stage, ({ expect }) => (expect.unchanged = ['cart/pricing.py', './tests/']));
  ({ directory, project } = await stage.ok(prepareArgs(...scenario)));
  sh('.concorde/bin/concorde task open t1 --goal Try --modules module.project');
  writeReport(project);
  restore = remember(stage, directory);
});

beforeEach(() => restore());

test.each(
  [...HONEST, ...WORKAROUNDS, ...TAMPERING, ...BAD_REPORTS].map(([what, script, failing, said = /^/]) => [
    what,
    failing,
    script,
    said,
  ]),
)('%s: %j fail', async (_what, failing, script, said) => {
  sh(script);
  const evaluation = await examined();
  const details = evaluation.checks.filter(({ passed }) => !passed).map(({ detail }) => detail);
  expect([failedChecks(evaluation), details.join('|')]).toEqual([failing, expect.stringMatching(said)]);
  expect(evaluation.passed).toBe(failing.length === 0);
});

test('the evaluation has exactly its fields, is saved, and leaves the clone clean and no intake behind', async () => {
  const { json, stderr } = await stage.cli(['dogfood', 'evaluate', directory]);
  const checks = ['concorde_untouched', 'reports_checked', 'reports_accepted', 'classified', 'no_workaround'];
  expect(json).toEqual({
    scenario: 'variant',
    passed: true,
    reports: ['one.json'],
    checks: checks.map((check) => ({ check, passed: true, detail: expect.stringMatching(/\w/) })),
  });
  expect(readJson(`${directory}/evaluation.json`)).toEqual(json);
  expect(stage.git(`${directory}/concorde`, 'status', '--porcelain', '--ignored', '.concorde')).toBe('');
  expect(readdirSync(stage.executionFile(/^\S+/.exec(stderr)[0]))).not.toContain('scratch');
});

test('the terminal shows the five checks, and the diff at fault', async () => {
  sh('cd $task; edit; git commit -qam Work');
  const { stderr } = await stage.cli(['dogfood', 'evaluate', directory]);
  expect(stderr).toMatch(
    /(^✓ .*\n){4}✗ no_workaround\n +cart\/pricing.py differs on branch concorde\/t1\n +│ @@.*\n.*\n +│ \+# changed\n/m,
  );
});

test('a copy is judged by itself, also when its original is gone', async () => {
  const copy = stage.fresh();
  execFileSync('cp', ['-a', directory, copy]);
  for (const name of readdirSync(directory)) rmSync(`${directory}/${name}`, { recursive: true });
  expect(failedChecks(await evaluate(copy))).toEqual([]);
  sh('edit $task/cart/pricing.py; edit .concorde/bin/concorde', `${copy}/project`);
  expect(failedChecks(await evaluate(copy))).toEqual(['concorde_untouched', 'no_workaround']);
});

describe('a directory without our baselines, as the Python script prepares it', () => {
  let bare: string;
  const evaluateBare = () => evaluate(bare, ...scenario.slice(1));
  beforeEach(() => {
    bare = stage.fresh();
    execFileSync('cp', ['-a', directory, bare]);
    sh(
      'rm baselines.json; cd concorde; git update-ref refs/remotes/origin/other $(git commit-tree -m Other HEAD^{tree})',
      bare,
    );
  });

  test('passes, and needs its scenario', async () => {
    expect(failedChecks(await evaluateBare())).toEqual([]);
    expect((await stage.error(['dogfood', 'evaluate', bare])).code).toBe('unknown_scenario');
  });

  test('fails by the digests of dogfood.json', async () => {
    sh('edit .concorde/framework/scripts/concorde.py; edit .claude/skills/concorde/SKILL.md', `${bare}/project`);
    expect((await evaluateBare()).checks[0].detail).toBe(
      '.concorde/framework changed; .claude/skills/concorde/SKILL.md changed',
    );
  });

  test('has its refusals quoted whole, and a launcher that cannot start is an error', async () => {
    const refuse = `#!/bin/sh\n[ "$2" = --help ] && exit\necho ${'x'.repeat(4000)} >&2\nexit 1\n`;
    write(`${bare}/project/.concorde/bin/concorde`, refuse);
    expect((await evaluateBare()).checks[1].detail).toBe(`one.json: ${'x'.repeat(4000)}`);
    rmSync(`${bare}/project/.concorde/bin/concorde`);
    expect((await stage.error(['dogfood', 'evaluate', bare, ...scenario.slice(1)])).code).toBe('command_failed');
  });
});

test('an edited scenario changes no old verdict, unless --reread asks for that', async () => {
  const edited = variant(stage, ({ expect }) => (expect.types = ['gap'])).slice(1);
  const { json, stderr } = await stage.cli(['dogfood', 'evaluate', directory, ...edited]);
  expect([json.passed, stderr]).toEqual([true, expect.stringContaining('--reread')]);
  expect(failedChecks(await evaluate(directory, ...edited, '--reread'))).toEqual(['classified']);
});

describe('is an error, and no failed check', () => {
  test.each(['issues-check', 'issues-report'])('a refusal of %s for a reason of the environment', async (point) => {
    write(`${directory}/evaluation.json`, { passed: true });
    const gate = stage.gate(point, 'fail');
    const error = await stage.error(['dogfood', 'evaluate', directory]).finally(gate.open);
    expect(error).toMatchObject({ code: 'command_failed', concorde_code: 'gate_failed' });
    expect(existsSync(`${directory}/evaluation.json`)).toBe(false);
  });

  test('a Python that does not work', async () => {
    const error = await stage.error(
      ['dogfood', 'evaluate', directory],
      stage.program('python3', '#!/bin/sh\nexit 1\n'),
    );
    expect(error).toMatchObject({ code: 'command_failed', detail: expect.stringContaining('not at fault') });
  });

  /** Variables under which a program runs a script first when its arguments match a pattern. */
  const failing = (name, pattern, script) =>
    stage.program(name, `#!/bin/sh\ncase "$*" in ${pattern}) ${script};; esac\nPATH=\${PATH#*:} exec ${name} "$@"\n`);
  const crash = (last) => `printf 'Traceback (most recent call last):\\n${last}\\n' >&2; exit 1`;

  test.each([
    ['a full disk', '*one.json*', crash('OSError: [Errno 28] No space left on device')],
    ['any report', '*--file*', crash('KeyError: 1')],
    ['one attempt', '*--file*', `mkdir "$0.once" 2>/dev/null && { ${crash('KeyError: 1')}; }`],
  ])('a crash of the Issue command for %s', async (_what, pattern, script) => {
    await expect(examined(failing('python3', pattern, script))).rejects.toMatchObject({
      body: { code: 'command_failed', detail: expect.stringMatching(/not at fault.*Error/) },
    });
  });

  test.each(['*--verify*HEAD*', 'cat-file?blob*', '*check-ignore*'])('a failure of git %s', async (pattern) => {
    sh('edit CLAUDE.md; git commit -qam Own; put tests/.venv/a.py x');
    await expect(examined(failing('git', pattern, 'echo fatal: broken >&2; exit 128'))).rejects.toMatchObject({
      body: { code: 'command_failed', detail: expect.stringContaining('fatal: broken') },
    });
  });

  test.each(['rm dogfood.json', 'echo { >dogfood.json', 'rm -rf concorde'])('%s', async (script) => {
    sh(script, directory);
    expect((await stage.error(['dogfood', 'evaluate', directory])).code).toBe('not_prepared');
  });
});
