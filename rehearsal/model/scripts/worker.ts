// A worker of Concorde, on pi or Claude Code. It follows the draft in the stand-in's brief, and is blocked by any other.
import * as z from 'zod';
import { isObject, parseObject } from '../../../domain/common/json.js';
import type { Conversation } from '../conversation.js';
import { callTool, say } from '../script.js';
import { smallestValue } from '../smallest-value.js';
import type { Reply, Tool } from '../wire.js';

const draftSchema = z.object({
  read: z.array(z.string()),
  write: z.record(z.string(), z.string()),
  output: z.record(z.string(), z.unknown()),
});

/** What each backend calls its file tools and their path, by the tool that takes its answer. */
const BACKENDS = new Map([
  ['concorde_result', { read: 'read', write: 'write', path: 'path' }],
  ['StructuredOutput', { read: 'Read', write: 'Write', path: 'file_path' }],
]);

const fieldsOf = ({ input_schema: { properties } }: Tool) => (isObject(properties) ? properties : {});

/** A workflow's step has `StructuredOutput` too, with other fields. */
const takesResult = (tool: Tool): boolean => BACKENDS.has(tool.name) && 'proposed_deletions' in fieldsOf(tool);

function blocked(tool: Tool, code: string, detail: string): Reply {
  const unhandled = { reason: 'capability', explanation: 'A scripted model only follows its scripts.' };
  return callTool(tool.name, {
    status: 'blocked',
    summary: detail,
    error: { code, detail, evidence: [], attempts: [], unhandled, options: [], recommendation: '' },
    proposed_deletions: [],
    // Concorde holds even a blocked result to the Operation's schema.
    output: smallestValue(fieldsOf(tool).output) ?? {},
  });
}

export function worker({ tools, earlier, current: { prompt, calls } }: Conversation): Reply | undefined {
  const tool = tools.find(takesResult);
  const backend = BACKENDS.get(tool?.name ?? '');
  if (!tool || !backend) return undefined;
  if (calls.some(({ name }) => name === tool.name)) return say('I have given my result.');

  // A round that repairs or retries does the whole task again.
  const brief = earlier[0]?.prompt ?? prompt;
  const draft = draftSchema.safeParse(parseObject(/^```json draft\n(.*?)\n```$/ms.exec(brief)?.[1] ?? '')).data;
  if (!draft)
    return blocked(tool, 'unknown_task', "This is the rehearsal's scripted model. It does not know this task.");
  const refused = calls.find(({ name, result }) => name === backend.write && result.failed);
  if (refused) return blocked(tool, 'write_refused', refused.result.text);

  // Claude Code overwrites only a file that it has read.
  const read = new Set([...draft.read, ...Object.keys(draft.write)]);
  const moves = [
    ...[...read].map((path) => callTool(backend.read, { [backend.path]: path })),
    ...Object.entries(draft.write).map(([path, content]) => callTool(backend.write, { [backend.path]: path, content })),
  ];
  const result = {
    status: 'ok',
    summary: 'Done as drafted.',
    error: null,
    proposed_deletions: [],
    output: draft.output,
  };
  return moves[calls.length] ?? callTool(tool.name, result);
}
