// All that `dist/<name>.cjs` holds for a program that must start fast. It runs `<name>.main.cjs` with the bytecode that
// the build left in `<name>.cache`. V8 refuses the bytecode of another Node, and then compiles as usual.
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';

const stem = __filename.replace(/\.cjs$/, '');
const filename = `${stem}.main.cjs`;
const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData: readFileSync(`${stem}.cache`) });
script.runInThisContext()(require, filename);
