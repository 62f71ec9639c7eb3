// Runs `concorde workflow report` and reads what it printed, for the scripts that end with it.
import * as z from 'zod';
import { parseObject } from '../../domain/common/json.js';
import type { ToolCall } from './conversation.js';
import { callTool, runInForeground } from './script.js';
import type { Reply } from './wire.js';

export const REPORT_COMMAND = '.concorde/bin/concorde workflow report';

const errorLink = z.object({ code: z.string().optional(), detail: z.string().optional() });
const problem = z.object({ step: z.string(), status: z.string().nullish(), error: errorLink.nullish() });
const printedReport = z.object({ status: z.string(), summary: z.string(), problems: z.array(problem).optional() });

export interface Report {
  exitStatus: number | undefined;
  status: string;
  summary: string;
  /** One line each; `undefined` when they were not in the part of the output that the model was shown. */
  problems: string[] | undefined;
}

/** Gives `conclude` the report once `calls` hold it. Until then, the reply is the next call that gets it. */
export function withReport(command: string, calls: ToolCall[], conclude: (report: Report) => Reply): Reply {
  const run = calls.find(({ name }) => name === 'Bash')?.result;
  if (!run) return runInForeground(command);

  const exit = /^Exit code (\d+)\n?/.exec(run.text);
  const exitStatus = run.failed ? exit?.[1] : '0';
  const shown = [run.text.slice(exit?.[0].length)];

  const savedTo = /^<persisted-output>\n.*saved to: (.+)/.exec(run.text)?.[1];
  if (savedTo) {
    const read = calls.find(({ name }) => name === 'Read')?.result;
    if (!read) return callTool('Read', { file_path: savedTo });
    if (!read.failed) shown.unshift(read.text.replace(/^ *\d+\t/gm, ''));
  }

  const report = shown.map(readWhole).find(Boolean) ?? shown.map(readCut).find(Boolean) ?? unreadable(shown.join('\n'));
  return conclude({ ...report, exitStatus: exitStatus === undefined ? undefined : Number(exitStatus) });
}

type Printed = Omit<Report, 'exitStatus'>;

function readWhole(output: string): Printed | undefined {
  // The tool result holds stderr too.
  const json = parseObject(output.slice(output.search(/^\{/m), output.lastIndexOf('}') + 1));
  if (!json) return undefined;
  const report = printedReport.safeParse(json).data;
  if (!report) {
    const refusal = errorLink.safeParse(json.error).data;
    return unreadable(refusal ? describeError(refusal) : output);
  }
  const problems = (report.problems ?? []).map(
    ({ step, status, error }) => `${step} (${status ?? 'no status'})${error ? `: ${describeError(error)}` : ''}`,
  );
  return { status: report.status, summary: report.summary, problems };
}

/** Claude Code shows only the two ends of a failed command's long output, and only the start of a very long file. */
function readCut(output: string): Printed | undefined {
  const status = outermostString(output, 'status');
  const summary = outermostString(output, 'summary');
  if (status === undefined) return undefined;
  return { status, summary: summary ?? 'The summary was cut from the output.', problems: undefined };
}

/** Steps have a `status` and a `summary` too. The report's own are the least indented, or on one line the first. */
function outermostString(output: string, key: string): string | undefined {
  const indent = /^\{\n( +)"/m.exec(output)?.[1];
  const literal = new RegExp(`${indent ? `^${indent}` : ''}"${key}": ?("(?:[^"\\\\\\n]|\\\\.)*")`, 'm').exec(
    output,
  )?.[1];
  return z.string().safeParse(parseObject(`{"value": ${literal}}`)?.value).data;
}

function unreadable(output: string): Printed {
  return { status: 'failed', summary: `The command gave no report: ${output.slice(0, 2000).trim()}`, problems: [] };
}

function describeError({ code, detail }: z.infer<typeof errorLink>): string {
  return [code, detail].filter(Boolean).join(': ');
}
