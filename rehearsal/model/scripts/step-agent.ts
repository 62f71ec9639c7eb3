// An agent of a Concorde workflow: it relays one step, or the report, to the workflow's script.

import { type JsonObject, parseObject } from '../../../domain/common/json.js';
import type { ToolCall } from '../conversation.js';
import { callTool, type Script, say } from '../script.js';
import type { Reply } from '../wire.js';
import { REPORT_COMMAND, withReport } from '../workflow-report.js';

const STEP_TOOL = 'mcp__concorde__workflow_step';
const OUTPUT_TOOL = 'StructuredOutput';

export const stepAgent: Script = ({ ofAgent, earlier, current }) => {
  if (!ofAgent) return undefined;
  // Claude Code's reminder to give an output arrives as a further prompt, so the task may be in an earlier one.
  const exchanges = [current, ...earlier.toReversed()];
  const lines = exchanges.flatMap(({ prompt }) => prompt.split('\n').map((line) => line.trim()));
  const calls = exchanges.flatMap((exchange) => exchange.calls);

  const output = calls.find(({ name }) => name === OUTPUT_TOOL)?.result;
  if (output) return say(output.failed ? `My output was refused: ${output.text}` : 'Relayed.');

  const step = lines.map(parseObject).find((json) => json && 'request' in json && 'wait' in json);
  if (step) return relayStep(step, calls);

  const command = lines.find((line) => line.startsWith(REPORT_COMMAND));
  if (!command) return undefined;
  return withReport(command, calls, ({ status, summary }) => callTool(OUTPUT_TOOL, { status, summary }));
};

function relayStep(step: JsonObject, calls: ToolCall[]): Reply {
  const answer = calls.find(({ name }) => name === STEP_TOOL)?.result;
  if (!answer) return callTool(STEP_TOOL, step);
  return callTool(OUTPUT_TOOL, parseObject(answer.text) ?? { error: { code: 'step_failed', detail: answer.text } });
}
