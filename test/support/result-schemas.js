// Holds what a command printed against its published schema, with no room for further fields. Needs no Jest.
import { existsSync, readFileSync } from 'node:fs';
import * as z from 'zod';

const fileOf = (name) => new URL(`../../schemas/results/${name}.schema.json`, import.meta.url);

function commandOf(args) {
  const words = args.filter((arg, at) => !arg.startsWith('-') && args[at - 1] !== '--checkout');
  const name = [words.slice(0, 2).join('-'), words[0]].find((one) => /^[a-z-]+$/.test(one) && existsSync(fileOf(one)));
  if (name === undefined) throw new Error(`No result schema is published for: ${args.join(' ')}`);
  return name;
}

/** An object that is loose on purpose says so with `additionalProperties`. */
const closed = (_key, node) => (node?.type === 'object' ? { additionalProperties: false, ...node } : node);

function load(name, mayBeLoose) {
  const schema = JSON.parse(readFileSync(fileOf(name), 'utf8'), closed);
  if (!mayBeLoose) schema.anyOf = schema.anyOf.filter(({ additionalProperties }) => !additionalProperties);
  return z.fromJSONSchema(schema);
}

const loaded = new Map();

/** Throws unless `json` is an error, the reply to --detach, or the result of the command in `args`. */
export function expectKnownResult(args, json) {
  const keys = Object.keys(json);
  const isDetached = args.includes('--detach') && keys.includes('id');
  const name = keys.join() === 'error' ? 'error' : isDetached ? 'detach' : commandOf(args);
  // Of all that `resume` may print, a workflow's result is loose, and would let any other pass.
  const mayBeLoose = name !== 'resume' || keys.includes('workflow');
  const key = `${name} ${mayBeLoose}`;
  if (!loaded.has(key)) loaded.set(key, load(name, mayBeLoose));
  const { error } = loaded.get(key).safeParse(json);
  if (error) throw new Error(`${args.join(' ')} does not match ${name}.schema.json:\n${faultsOf(error).join('\n')}`);
}

/** Of a union, those of the form that comes nearest. */
function faultsOf({ issues }, path = []) {
  return issues.flatMap((issue) => {
    const at = [...path, ...issue.path];
    const forms = issue.errors?.map((issues) => faultsOf({ issues }, at)) ?? [];
    return forms.sort((a, b) => a.length - b.length)[0] ?? `${at.join('.') || '(top)'}: ${issue.message}`;
  });
}
