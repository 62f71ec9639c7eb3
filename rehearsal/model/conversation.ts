// Reads the messages of a request as a script needs them: what was asked last, and what has happened since.
import type { Message, Tool, ToolResultBlock } from './wire.js';

export interface ToolResult {
  text: string;
  failed: boolean;
}

export interface ToolCall {
  id: string;
  name: string;
  result: ToolResult;
}

/** Claude Code's news that a background command or a workflow has ended. */
export interface Notification {
  toolUseId: string | undefined;
  status: string;
}

/** A prompt and all that followed it before the next one. */
export interface Exchange {
  prompt: string;
  calls: ToolCall[];
  notifications: Notification[];
  /** Whether the model's latest move was to end its turn. Only a notification makes it speak again. */
  answered: boolean;
}

export interface Conversation {
  /** Whether this is the conversation of a workflow's agent or a subagent, not the session's own. */
  ofAgent: boolean;
  tools: Tool[];
  earlier: Exchange[];
  current: Exchange;
}

/** Text that Claude Code itself puts into user messages. */
const INJECTED = /^(<system-reminder>|<task-notification>|\[SYSTEM NOTIFICATION|\[Request interrupted by user)/;

/** What Claude Code appends to the error of a deferred tool, which the scripts call without loading its schema. */
const SCHEMA_HINT = /\n\nThis tool's input schema was not in your prompt.*/s;

const NO_RESULT: ToolResult = { text: 'The call has no result.', failed: true };

export function readConversation(messages: Message[], ofAgent: boolean, tools: Tool[] = []): Conversation {
  const earlier: Exchange[] = [];
  let current = newExchange('');
  for (const { role, content } of messages) {
    for (const block of content) {
      if (block.type === 'tool_use') {
        current.calls.push({ id: block.id, name: block.name, result: NO_RESULT });
        current.answered = false;
      } else if (block.type === 'tool_result') {
        recordResult(current, block);
      } else if (block.type === 'text') {
        if (role === 'assistant') {
          current.answered = true;
        } else if (role === 'system' || INJECTED.test(block.text)) {
          current.notifications.push(...notificationsIn(block.text));
        } else {
          if (current.prompt !== '') earlier.push(current);
          current = newExchange(block.text);
        }
      }
    }
  }
  return { ofAgent, tools, earlier, current };
}

function newExchange(prompt: string): Exchange {
  return { prompt, calls: [], notifications: [], answered: false };
}

function recordResult(exchange: Exchange, block: ToolResultBlock): void {
  const whole =
    typeof block.content === 'string'
      ? block.content
      : block.content.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n');
  // For a model that takes no system messages, Claude Code appends its reminders to the latest tool result.
  const [text = '', ...reminders] = whole.split(/\n\n?<system-reminder>\n/);
  exchange.notifications.push(...reminders.flatMap(notificationsIn));
  const call = exchange.calls.find(({ id }) => id === block.tool_use_id);
  if (call) call.result = { text: text.replace(SCHEMA_HINT, ''), failed: block.is_error };
}

function notificationsIn(text: string): Notification[] {
  return text
    .split('<task-notification>')
    .slice(1)
    .flatMap((body) => {
      const status = /<status>(.*?)<\/status>/.exec(body)?.[1];
      return status ? [{ toolUseId: /<tool-use-id>(.*?)<\/tool-use-id>/.exec(body)?.[1], status }] : [];
    });
}
