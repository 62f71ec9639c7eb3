import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { FIX, toyCase } from '../../support/cases.js';
import { baseEnvironment, ROOT, readJson, Stage, write } from '../../support/stage.js';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'concorde-e2e-test-')));
const installed = join(scratch, 'package');
const { scripts: _scripts, ...manifest } = readJson(join(ROOT, 'package.json'));

/** What working in a clone leaves in the folders that are shipped. */
const LITTER = [
  'features/grade/runners/__pycache__/events.pyc',
  'rehearsal/concorde/src/concorde/__pycache__/cli.pyc',
  'rehearsal/concorde/.mypy_cache/cache.json',
  'rehearsal/sample/.pytest_cache/README.md',
  'dist/cli.cjs.123',
];

/** Packs a copy that has no scripts, since some versions of npm run `prepare` despite --ignore-scripts. */
function pack(): string {
  const clone = join(scratch, 'clone');
  for (const name of readdirSync(ROOT).filter((one) => !/^(node_modules|\.git|\.tools|\..*_cache)$/.test(one)))
    cpSync(join(ROOT, name), join(clone, name), { recursive: true });
  write(join(clone, 'package.json'), manifest);
  for (const path of LITTER) write(join(clone, path), '');
  const options = { cwd: clone, env: baseEnvironment(), encoding: 'utf8' } as const;
  return join(clone, execFileSync('npm', ['pack', '--offline', '--silent'], options).trim());
}

class InstalledStage extends Stage {
  override async ok(args: string[]) {
    const options = { cwd: scratch, env: this.env, encoding: 'utf8' } as const;
    return JSON.parse(execFileSync(join(installed, manifest.bin['concorde-e2e']), [...args, '--quiet'], options));
  }
}

const stage = new InstalledStage();
let shipped: string[];

beforeAll(async () => {
  const listing = execFileSync('tar', ['-xvzf', pack()], { cwd: scratch, encoding: 'utf8' });
  shipped = listing
    .trim()
    .replaceAll(/^package\//gm, '')
    .split('\n');
  // With Claude Code at hand, the rehearsal fetches nothing.
  for (const name of [...Object.keys(manifest.dependencies), '@anthropic-ai']) {
    const link = join(installed, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name), link);
  }
  await stage.up();
});

afterAll(async () => {
  await stage.down();
  rmSync(scratch, { recursive: true });
});

test('it ships the whole build, and no source, test or cache', () => {
  const built = readdirSync(join(ROOT, 'dist')).filter((name) => !/\.\d+$/.test(name));
  expect(shipped).toEqual(expect.arrayContaining(built.map((name) => `dist/${name}`)));
  const unwanted = /\.ts$|^(test|bench|scripts|docs|docker|examples)\/|__pycache__|_cache\//;
  expect(shipped.filter((path) => unwanted.test(path) || LITTER.includes(path))).toEqual([]);
});

test("the workflows' source map names no folder of the machine that built it", () => {
  const [, encoded] = readFileSync(join(installed, 'dist/workflows.js'), 'utf8').match(/base64,(\S+)\s*$/);
  const { sources } = JSON.parse(Buffer.from(encoded, 'base64').toString());
  expect(sources).toContain('./workflows/session.ts');
  expect(sources.filter((source) => /(^|\|)\//.test(source))).toEqual([]);
});

test('every package that the build loads is a dependency', () => {
  const loaded = shipped
    .filter((path) => path.endsWith('.cjs'))
    .flatMap((path) => [...readFileSync(join(installed, path), 'utf8').matchAll(/\b(?:require|import)\(\s*"(.+?)"/g)])
    .map(([, name = '']) => name)
    .filter((name) => !isBuiltin(name));
  expect(loaded).toContain('@temporalio/worker');
  expect(loaded.filter((name) => !(name in manifest.dependencies))).toEqual([]);
});

test("the rehearsal's templates, the scenarios and the model check are enough to plan a campaign", async () => {
  const file = write(stage.fresh('campaign'), 'tests:\n  - type: dogfood\n    scenario: scaffold-crash\n');
  expect(await stage.ok(['campaign', 'run', file, '--dry-run'])).toMatchObject({
    trials: 1,
    tests: [{ name: 'scaffold-crash' }],
  });
  expect(readJson(stage.path('demo__cart-1.json')).patch).toContain('cart/pricing.py');
  expect(readJson(join(installed, 'schemas/campaign.schema.json')).title).toBe('A campaign');
});

/** SymPy's runner is the one that needs nothing installed. */
const SYMPY = {
  'sympy/__init__.py': '',
  'sympy/testing/runtests.py': `class PyTestReporter:
    entering_filename = entering_test = import_error = test_pass = test_fail = lambda *_: None
    test_exception = test_skip = test_xfail = test_xpass = test_pass
`,
  'bin/test': `import runpy, sys
from sympy.testing.runtests import PyTestReporter
reporter, function = PyTestReporter(), runpy.run_path(sys.argv[-1])["test_three"]
reporter.entering_filename(sys.argv[-1])
reporter.entering_test(function)
function()
reporter.test_pass()
`,
};

test("the runtime, the test runners and the report's page are enough to grade and report", async () => {
  const toy = toyCase(stage, stage.path('bin/python3'), {
    base: SYMPY,
    FAIL_TO_PASS: ['test_three'],
    PASS_TO_PASS: [],
  });
  toy.commit(FIX);
  expect(await stage.ok(toy.args())).toMatchObject({ resolved: true, fail_to_pass: { passed: 1 } });
  const [id = ''] = readdirSync(join(stage.home, 'executions'));
  const { html } = await stage.ok(['report', id]);
  expect(readFileSync(html, 'utf8')).toContain(readFileSync(join(ROOT, 'dist/page.css'), 'utf8').trim());
});
