import type { JsonObject } from '../common/json.js';
import type { Turn } from './conversation.js';

/** A recorded turn as Claude Code would have printed it, which is how transcripts are read. */
export function asEvents({ told, answer, failure }: Turn): JsonObject[] {
  const content = told.flatMap(({ kind, id, text }) => {
    if (kind === 'context') return [];
    return kind === 'result' ? { type: 'tool_result', tool_use_id: id, content: text } : { type: 'text', text };
  });
  const said = failure ? [{ type: 'text', text: `API Error: ${failure.status} ${failure.message}` }] : answer;
  return [
    { type: 'user', message: { role: 'user', content } },
    { type: 'assistant', message: { role: 'assistant', content: said } },
  ];
}
