// A request of the Messages API, as far as a replay reads it.
import { isObject, type JsonObject } from '../common/json.js';
import { redactAll } from '../common/redaction.js';
import { firstPrompt, type Told } from '../recording/conversation.js';
import { blocksOf, toldInMessage, toldInResult, toldInTools } from '../recording/told.js';

export interface Asked {
  /** Since its last answer, with the places' names for their paths. */
  told: Told[];
  /** How many answers it holds. */
  answers: number;
  /** Its first, as it was sent. */
  prompt(): string;
  /** All its tool calls so far, with their results as they were sent. */
  calls(): { name: unknown; result: string | null }[];
}

const SUMMARY = /Your task is to create a detailed summary of/;

const messagesOf = (body: JsonObject): JsonObject[] =>
  Array.isArray(body.messages) ? body.messages.filter(isObject) : [];

/** Claude Code asks for one when it compacts a conversation. */
export const asksForSummary = (body: JsonObject): boolean =>
  blocksOf(messagesOf(body).findLast(({ role }) => role === 'user')?.content).some(
    ({ type, text }) => type === 'text' && SUMMARY.test(String(text).slice(0, 1500)),
  );

/** One without tools is no turn of a conversation, but a question of the agent's own, as for a title. */
export const isSideRequest = (body: JsonObject): boolean => blocksOf(body.tools).length === 0;

/** The scratch folder of a worker, which is named after the end of its id. Its agent tells the model where it works. */
export function scratchIn(body: JsonObject): { folder: string; idEnd: string } | null {
  const text = JSON.stringify([body.system, messagesOf(body).slice(0, 3)]);
  const [, folder, idEnd] =
    /(?:<cwd>\\n|working directory: )(\/[^"\\]*?\/concorde-([0-9a-f]{6})-[^/"\\]+)\/work\b/i.exec(text) ?? [];
  return folder && idEnd ? { folder, idEnd } : null;
}

/** Claude Code puts it between a tool's result and the prompt with which it is resumed. No model has said it. */
const isFiller = ({ role, content }: JsonObject): boolean =>
  role === 'assistant' && blocksOf(content)[0]?.text === 'No response requested.';

export function readRequest(body: JsonObject, name: (text: string) => string, withTools: boolean): Asked {
  const messages = messagesOf(body).filter((message) => !isFiller(message));
  const isAnswer = ({ role }: JsonObject): boolean => role === 'assistant';
  const answers = messages.filter(isAnswer).length;
  const told = [
    ...(withTools && answers === 0 ? toldInTools(body.tools) : []),
    ...messages.slice(messages.findLastIndex(isAnswer) + 1).flatMap(toldInMessage),
  ];
  const calls: Asked['calls'] = () => {
    const blocks = messages.flatMap(({ content }) => blocksOf(content));
    return blocks
      .filter(({ type }) => type === 'tool_use')
      .map(({ id, name: tool }) => {
        const result = blocks.find((block) => block.tool_use_id === id);
        return { name: tool, result: (result && toldInResult(id, result.content, result.is_error)[0]?.text) ?? null };
      });
  };
  return {
    told: redactAll(told, name),
    answers,
    prompt: () => firstPrompt(messages.slice(0, 2).flatMap(toldInMessage)),
    calls,
  };
}
