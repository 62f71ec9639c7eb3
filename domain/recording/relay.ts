// A step agent makes one call and passes its result on. Where no recorded one fits, a replay does that itself.
import { isObject, type JsonObject, parseObject } from '../common/json.js';
import type { Block } from '../model/answer.js';
import { type Conversation, ofKind, type Told, type Turn } from './conversation.js';

const STEP_TOOL = 'mcp__concorde__workflow_step';
const OUTPUT_TOOL = 'StructuredOutput';
const REPORT = /^\S*concorde workflow report\b/;

export interface Relay {
  conversation: Conversation;
  call: { name: string; input: JsonObject };
}

/** Null for the prompt of any other agent. */
export function relayFor(prompt: string): Relay | null {
  const lines = prompt.split('\n').map((line) => line.trim());
  const input = lines
    .map((line) => (line.startsWith('{') ? parseObject(line) : null))
    .find((one) => isObject(one?.request));
  if (input && prompt.includes(STEP_TOOL)) {
    const step = String((input.request as JsonObject).key);
    return {
      conversation: { agent: 'relay', role: `the agent of step ${step}`, step },
      call: { name: STEP_TOOL, input },
    };
  }
  const command = prompt.startsWith('[Workflow harness') && lines.find((line) => REPORT.test(line));
  if (!command) return null;
  return {
    conversation: { agent: 'relay', role: "the report's agent", step: null },
    call: { name: 'Bash', input: { command } },
  };
}

/** A step that takes long is asked for again and again. How often depends on timing alone. */
export const isStillRunning = (told: Told[]): boolean =>
  ofKind(told, 'result').some(({ text }) => parseObject(text)?.state === 'running');

/** Only the first call for a step asks for a retry. A replay has no run to retry that an earlier command or a crash left. */
export const withoutRetry = (text: string): string =>
  text
    .replace(/,"retry":true/, '')
    .replace(/(?<="retry":\[)[^\]]+/, '')
    .replace(/^( *)"superseded": \[\n.*?^\1\]/ms, '$1"superseded": []');

/** The recorded call may be that of a poll, which asks for no retry. */
export const withOwnCall = ({ call }: Relay, answer: Block[]): Block[] =>
  answer.map((block) => (block.type === 'tool_use' && block.name === STEP_TOOL ? { ...block, ...call } : block));

/** Whether a step agent's conversation tells anything: it is no poll, and was not cut short. */
export function isWorthKeeping(turns: Turn[]): boolean {
  const last = turns.at(-1);
  const hasEnded = !last?.answer.some((block) => block.type === 'tool_use' && block.name !== OUTPUT_TOOL);
  return hasEnded && !turns.some(({ told }) => isStillRunning(told));
}

/** A long report reaches the agent cut short, and its first fields are all that is asked for. */
function outputOf({ call }: Relay, result: string): JsonObject {
  if (call.name === STEP_TOOL) return parseObject(result) ?? { error: { code: 'step_failed', detail: result } };
  const field = (name: string): unknown =>
    JSON.parse(new RegExp(`"${name}": ?("(?:[^"\\\\]|\\\\.)*")`).exec(result)?.[1] ?? '""');
  return { status: field('status'), summary: field('summary') };
}

/** The next move of a faithful agent. `result` is what its call has returned, if it has made that. */
export function relayed(relay: Relay, result: string | null, hasAnswered: boolean, id: string): Block[] {
  if (hasAnswered) return [{ type: 'text', text: 'Relayed.' }];
  if (result === null) return [{ type: 'tool_use', id, ...relay.call }];
  return [{ type: 'tool_use', id, name: OUTPUT_TOOL, input: outputOf(relay, result.replace(/^\[error\] /, '')) }];
}

/** How far an agent has come, by all the messages of its request. */
export function progressOf(
  { call }: Relay,
  calls: { name: unknown; result: string | null }[],
): [result: string | null, hasAnswered: boolean] {
  return [
    calls.findLast(({ name }) => name === call.name)?.result ?? null,
    calls.some(({ name }) => name === OUTPUT_TOOL),
  ];
}
