// Writes docs/reference.md anew, from the commands' declarations and the catalogue of error codes.
// `node scripts/reference.js [<file>]`
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { compileFunction } from 'node:vm';
import { build } from 'esbuild';

/** @typedef {import('commander').CommandUnknownOpts} Command */
/** @typedef {import('commander').Option | import('commander').Argument} Parameter */

const root = fileURLToPath(new URL('..', import.meta.url));

/**
 * Node 20 cannot import TypeScript.
 * @type {(entry: string) => Promise<unknown>}
 */
async function load(entry) {
  const { outputFiles } = await build({
    entryPoints: [join(root, entry)],
    bundle: true,
    write: false,
    platform: 'node',
    format: 'cjs',
    external: ['@temporalio/*', 'jsonc-parser', 'yaml', 'hyparquet', 'fzstd'],
    define: { 'import.meta.url': JSON.stringify(import.meta.url) },
  });
  const module = { exports: {} };
  compileFunction(outputFiles[0]?.text ?? '', ['module', 'require'])(module, createRequire(import.meta.url));
  return module.exports;
}

const { program } = /** @type {typeof import('../cli/program.js')} */ (await load('cli/program.ts'));
const { ERROR_MEANINGS, RELAYED_MEANINGS } = /** @type {typeof import('../domain/common/error-catalogue.js')} */ (
  await load('domain/common/error-catalogue.ts')
);

/** @type {(text: string) => string} */
const code = (text) => `\`${text}\``;

/**
 * Help text is written for a terminal. Outside a code span, Markdown would take `<name>` for a tag.
 * @type {(text: string) => string}
 */
const prose = (text) => text.replace(/`[^`]*`|[<*]/g, (found) => (found.length === 1 ? `\\${found}` : found));

/** @type {(head: string[], rows: string[][]) => string} */
const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

/** @type {(argument: import('commander').Argument) => string} */
function usageOf(argument) {
  const name = `${argument.name()}${argument.variadic ? '...' : ''}`;
  return argument.required ? `<${name}>` : `[${name}]`;
}

/**
 * A default that is worked out at run time stands in the help text, as "(default: …)".
 * @type {(parameter: Parameter) => string[]}
 */
function rowOf(parameter) {
  const { description, defaultValue, argChoices } = parameter;
  const [, meaning = description, described = ''] = /^(.*) \(default: (.*)\)$/.exec(description) ?? [];
  const choices = argChoices ? ` (${argChoices.map(code).join(' or ')})` : '';
  const value = String(defaultValue ?? '');
  const isFlag = 'flags' in parameter;
  return [
    code(isFlag ? parameter.flags : usageOf(parameter)),
    `${prose(meaning)}${choices}`,
    isFlag && parameter.mandatory ? 'required' : value ? code(value) : prose(described),
  ];
}

const HEAD = ['Argument or flag', 'Meaning', 'Default'];
const commonFlags = program.options.filter(({ long }) => long !== '--version');

/** @type {(command: Command, names: string[]) => { name: string, command: Command }[]} */
const leavesOf = (command, names) =>
  command.commands.length === 0
    ? [{ name: names.join(' '), command }]
    : command.commands.flatMap((one) => leavesOf(one, [...names, one.name()]));

/** @type {(name: string) => string} */
const slugOf = (name) => name.replaceAll(' ', '-');

/** @type {(leaf: { name: string, command: Command }) => string} */
function sectionOf({ name, command }) {
  const flags = command.options.filter(({ long, hidden }) => !hidden && !commonFlags.some((one) => one.long === long));
  const rows = [...command.registeredArguments.filter(({ description }) => description), ...flags].map(rowOf);
  const usage = ['concorde-e2e', name, ...command.registeredArguments.map(usageOf)].join(' ');
  return [
    `### ${name}`,
    `${code(usage)} ([result](../schemas/results/${slugOf(name)}.schema.json))`,
    ...(rows.length > 0 ? [table(HEAD, rows)] : []),
  ].join('\n\n');
}

/** @type {(meanings: Record<string, string>) => string} */
const codeTable = (meanings) =>
  table(
    ['Code', 'Meaning'],
    Object.entries(meanings).map(([name, meaning]) => [code(name), meaning]),
  );

const leaves = leavesOf(program, []);

const page = `# Reference

<!-- \`npm run reference\` writes this page from the code. Do not edit it. -->

Every command, flag and [error code](#error-codes). \`--help\` on a command shows the same flags, with an example.
[Output and settings](commands.md) has the exit statuses and the environment variables.

Each command's result has a JSON Schema in [\`schemas/results/\`](../schemas/results), which \`npm run schemas\` writes from
\`domain/results/\`. So do an [error](../schemas/results/error.schema.json) and the
[reply to \`--detach\`](../schemas/results/detach.schema.json). Later releases may add fields.

## Commands

${table(
  ['Command', 'Use it to'],
  leaves.map(({ name, command }) => [`[${code(name)}](#${slugOf(name)})`, prose(command.description())]),
)}

Every command takes these flags:

${table(['Flag', ...HEAD.slice(1)], commonFlags.map(rowOf))}

${leaves.map(sectionOf).join('\n\n')}

## Error codes

A command that fails exits 1 and prints \`{"error": {"code", "detail", …}}\`. Below, a name in brackets is a further field
of that error.

${codeTable(ERROR_MEANINGS)}

When Concorde refuses the workers' models, we pass on its own code, with the field \`model_map\`:

${codeTable(RELAYED_MEANINGS)}
`;

const PAGE = 'docs/reference.md';
const biome = join(root, 'node_modules/.bin/biome');
const formatted = execFileSync(biome, ['format', `--stdin-file-path=${PAGE}`], { cwd: root, input: page });
writeFileSync(process.argv[2] ?? join(root, PAGE), formatted);
