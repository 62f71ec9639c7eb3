// `node scripts/bytecode.js <file> <argument>…` runs the text on stdin as the program <file>, and at its exit writes V8's
// bytecode to descriptor 3. V8 compiles a function at its first call, so that holds just what a start needs.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { Script } from 'node:vm';

// Tracebacks take the name from the bytecode, so it must name no folder of this machine.
const [filename = ''] = process.argv.splice(2, 1);
const script = new Script(readFileSync(0, 'utf8'), { filename });
process.on('exit', () => writeFileSync(3, script.createCachedData()));
script.runInThisContext()(createRequire(resolve(filename)), resolve(filename));
