// What a model is told, less what Claude Code adds by itself. Session files and requests are both read here.
import { isObject, type JsonObject } from '../common/json.js';
import type { Told } from './conversation.js';

const REMINDER = /<system-reminder>\n[\s\S]*?<\/system-reminder>/g;
const OWN_WORDS =
  /^(<task-notification>|\[SYSTEM NOTIFICATION|\[Request interrupted by user|This session is being continued from|(Continue from where you left off|Tool loaded)\.$)/;

const INSTRUCTIONS =
  /Contents of (.+) \(project instructions, checked into the codebase\):\n\n([\s\S]*?)(?=\n+Contents of .+:\n\n|\n*<\/system-reminder>|$)/g;

/** The tools by which an agent gives its result. Concorde writes their schemas. */
const RESULT_TOOLS = ['concorde_result', 'StructuredOutput'];

export const blocksOf = (content: unknown): JsonObject[] =>
  typeof content === 'string'
    ? [{ type: 'text', text: content }]
    : Array.isArray(content)
      ? content.filter(isObject)
      : [];

const textOf = (content: unknown): string =>
  blocksOf(content)
    .map(({ type, text }) => (type === 'text' ? String(text) : `[${type}]`))
    .join('\n');

/** Of tasks that came to their own end. One that was stopped with its process is of that process alone. */
function noticesIn(text: string): Told[] {
  return Array.from(text.matchAll(/<task-notification>([\s\S]*?)<\/task-notification>/g)).flatMap(([, body = '']) => {
    const field = (name: string): string => new RegExp(`<${name}>(.*?)</${name}>`, 's').exec(body)?.[1] ?? '';
    const shown = ['status', 'summary', 'result', 'task-id', 'output-file']
      .flatMap((name) => (field(name) ? `${name}: ${field(name)}` : []))
      .join('\n');
    return ['completed', 'failed'].includes(field('status'))
      ? { kind: 'notice', id: field('tool-use-id'), text: shown }
      : [];
  });
}

/** What is of Concorde's making, or tells of its runs, among Claude Code's own additions. */
export const toldInReminder = (text: string): Told[] => [
  ...Array.from(text.matchAll(INSTRUCTIONS), ([, id, said = '']): Told => ({ kind: 'context', id, text: said.trim() })),
  ...noticesIn(text),
];

/** Some providers' ids have characters that the Messages API does not take. */
export const callId = (id: unknown): string =>
  String(id)
    .replace(/[^\w-]/g, '_')
    .slice(0, 64);

export function toldInResult(id: unknown, content: unknown, isError: unknown): Told[] {
  const whole = textOf(content);
  const text = `${isError ? '[error] ' : ''}${whole.replace(REMINDER, '').trim()}`;
  return [{ kind: 'result', id: callId(id), text }, ...(whole.match(REMINDER) ?? []).flatMap(toldInReminder)];
}

function toldInText(whole: string): Told[] {
  const text = whole.replace(REMINDER, '').trim();
  if (OWN_WORDS.test(text)) return noticesIn(whole);
  const reminded = (whole.match(REMINDER) ?? []).flatMap(toldInReminder);
  return text === '' ? reminded : [...reminded, { kind: 'prompt', text }];
}

export function toldInMessage({ role, content }: JsonObject): Told[] {
  if (role === 'system') return toldInReminder(textOf(content));
  return blocksOf(content).flatMap((block) => {
    if (block.type === 'tool_result') return toldInResult(block.tool_use_id, block.content, block.is_error);
    return block.type === 'text' ? toldInText(String(block.text)) : [];
  });
}

/** The JSON Schema of the result that an agent is to give. Each program has its own name for the field. */
export function resultSchemaIn(tools: unknown): JsonObject | null {
  const tool = blocksOf(tools).find(({ name }) => RESULT_TOOLS.includes(String(name)));
  return [tool?.input_schema, tool?.parameters].find(isObject) ?? null;
}

/** Concorde chooses a worker's tools, and the fields of its result. */
export function toldInTools(tools: unknown): Told[] {
  const names = blocksOf(tools).map(({ name }) => String(name));
  const { properties = {}, required = [] } = resultSchemaIn(tools) ?? {};
  return [
    { kind: 'context', id: 'its tools', text: names.sort().join('\n') },
    { kind: 'context', id: "its result's schema", text: JSON.stringify({ properties, required }, null, 1) },
  ];
}
