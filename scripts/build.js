// Builds dist/: a single file per process, which starts several times faster than its modules one by one.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));

/** @type {(entry: string) => Promise<string>} */
async function bundle(entry) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    write: false,
    platform: 'node',
    target: 'node20',
    // The SDK has native code and worker threads, which must be found where npm put them.
    // The others are large, and only some commands load them.
    external: ['@temporalio/*', 'jsonc-parser', 'yaml', 'hyparquet', 'fzstd'],
    // Node starts CommonJS sooner, and short text too. Names are kept, for tracebacks.
    format: 'cjs',
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    banner: {
      js: "#!/usr/bin/env node\n'use strict';\nconst __url = require('node:url').pathToFileURL(__filename).href;",
    },
    define: { 'import.meta.url': '__url' },
  });
  return outputFiles?.[0]?.text ?? '';
}

/**
 * The source map names its files from the package's root, so that a build is the same wherever it is made.
 * @type {() => Promise<string>}
 */
async function bundleWorkflows() {
  const workflowsPath = join(root, 'workflows/index.ts');
  const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('WARN') });
  const start = code.lastIndexOf('base64,') + 'base64,'.length;
  /** @type {{ sources: string[], sourcesContent: string[] }} */
  const map = JSON.parse(Buffer.from(code.slice(start), 'base64').toString());
  map.sources = map.sources.map((source) => source.replace(root, './'));
  map.sourcesContent = map.sourcesContent.map((text) => text.replace(workflowsPath, './workflows/index.ts'));
  return code.slice(0, start) + Buffer.from(JSON.stringify(map)).toString('base64');
}

/**
 * The report's script or its styles, which every report holds a copy of.
 * @type {(entry: string) => Promise<string>}
 */
async function bundleForPage(entry) {
  const options = {
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    minify: true,
    format: /** @type {const} */ ('esm'),
  };
  const { outputFiles } = await build({ ...options, write: false });
  return outputFiles[0]?.text ?? '';
}

const files = {
  'page.js': await bundleForPage('report/page/main.tsx'),
  'page.css': await bundleForPage('report/styles/index.css'),
  'workflows.js': await bundleWorkflows(),
  'worker.cjs': await bundle('worker/main.ts'),
  'host.cjs': await bundle('worker/hosts/main.ts'),
  'host-list.cjs': await bundle('worker/hosts/list.ts'),
  'supervisor.cjs': await bundle('worker/supervisor.ts'),
  'keeper.cjs': await bundle('engine/jobs/keeper.ts'),
  'holder.cjs': await bundle('adapters/concorde/lock-holder.ts'),
  'chore.cjs': await bundle('worker/chore.ts'),
  'download.cjs': await bundle('worker/download-main.ts'),
  'model.cjs': await bundle('rehearsal/model/server/main.ts'),
  'recorded-model.cjs': await bundle('features/replay/recorded-model.ts'),
  'cli.cjs': await bundle('cli/main.ts'),
};

/**
 * A runtime of the last build may be starting these files meanwhile, so each is replaced in one step.
 * @type {(name: string, text: string) => void}
 */
function emit(name, text) {
  const file = join(root, 'dist', name);
  writeFileSync(`${file}.${process.pid}`, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  renameSync(`${file}.${process.pid}`, file);
}

mkdirSync(join(root, 'dist'), { recursive: true });
const hash = createHash('sha256').update(readFileSync(join(root, 'package.json')));
for (const [name, code] of Object.entries(files)) {
  emit(name, code);
  hash.update(code);
}

/**
 * In an archive that Git made, such as npm fetches from a Git URL, Git has filled it into a file.
 * @type {() => number | null}
 */
function committedAt() {
  const seconds = existsSync(join(root, '.git'))
    ? spawnSync('git', ['log', '-1', '--format=%ct'], { cwd: root, encoding: 'utf8' }).stdout
    : readFileSync(join(root, 'scripts/commit-time.txt'), 'utf8');
  return Number(seconds) * 1000 || null;
}

// See worker/build.ts.
const stamp = join(root, 'dist/build.json');
const id = hash.digest('hex').slice(0, 16);
if (!existsSync(stamp) || JSON.parse(readFileSync(stamp, 'utf8')).id !== id) {
  const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const rank = { version, committedAt: committedAt(), builtAt: Date.now() };
  emit('build.json', JSON.stringify({ id, at: Number.MAX_SAFE_INTEGER, rank }));
}
