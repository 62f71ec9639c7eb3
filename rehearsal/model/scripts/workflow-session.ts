// A task session that is asked to run a saved workflow: launch it, wait for its end, and tell its report.
import { parseObject } from '../../../domain/common/json.js';
import { callTool, type Script, say } from '../script.js';
import { REPORT_COMMAND, type Report, withReport } from '../workflow-report.js';

const REQUEST = /Call the Workflow tool with the saved workflow `(concorde-[^`\n]+)` and these args:[ \t]*\r?\n(.+)/;

export const workflowSession: Script = ({ current }) => {
  const [, name, argsLine = ''] = REQUEST.exec(current.prompt) ?? [];
  const args = parseObject(argsLine);
  if (!name || !args) return undefined;

  const [launch, ...later] = current.calls;
  if (!launch) return callTool('Workflow', { name, args });
  if (current.answered && later.length > 0) return undefined;

  // A resumed session is also told of the workflow that died with its last process.
  const end = current.notifications.find(({ toolUseId }) => toolUseId === launch.id);
  if (!end && !launch.result.failed) return say(`The workflow ${name} is running. I will report when it ends.`);

  const opening = end
    ? `The workflow ${name} ended: ${end.status}.`
    : `The Workflow call for ${name} was refused: ${launch.result.text}`;
  return withReport(REPORT_COMMAND, later, (report) => say(opening, ...describe(report)));
};

function describe({ exitStatus, status, summary, problems }: Report): string[] {
  return [
    exitStatus === undefined ? 'The report command did not run.' : `The report command exited ${exitStatus}.`,
    `Status: ${status}`,
    `Summary: ${summary}`,
    ...describeProblems(problems),
  ];
}

function describeProblems(problems: string[] | undefined): string[] {
  if (!problems) return ['Problems: not known, the output was cut.'];
  return problems.length === 0 ? ['Problems: none.'] : ['Problems:', ...problems.map((problem) => `- ${problem}`)];
}
