// Writes every file under schemas/ anew, from the zod schemas.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const folder = join(root, 'schemas');

// Node 20 cannot import TypeScript.
const { outputFiles } = await build({
  entryPoints: [join(root, 'domain/results/files.ts')],
  bundle: true,
  write: false,
  format: 'esm',
});
/** @type {typeof import('../domain/results/files.js')} */
const { schemaFiles } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0]?.text ?? '')}`);
const files = schemaFiles();

rmSync(folder, { recursive: true, force: true });
for (const [path, schema] of Object.entries(files)) {
  const file = join(folder, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(schema, null, 2));
}
execFileSync(join(root, 'node_modules/.bin/biome'), ['format', '--write', folder], { cwd: root, stdio: 'inherit' });
