// A main session that is asked for Specs. It goes through Concorde's steps, and reports a defect only if it meets one.
import { isObject, type JsonObject, parseObject } from '../../../domain/common/json.js';
import type { ToolCall } from '../conversation.js';
import { type Defect, defectIn, reportOf } from '../defect-report.js';
import { callTool, runInForeground, type Script, say } from '../script.js';
import type { Reply } from '../wire.js';

const REQUEST = "Please have Concorde write Specs for this project's code";
const TASK = 'specs';
const CONCORDE = '.concorde/bin/concorde';

/** Claude Code puts the exit status of a failed command before its output. */
const printedBy = ({ result: { text } }: ToolCall): JsonObject =>
  parseObject(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1)) ?? {};

function modulesOf(scaffold: JsonObject | undefined): string {
  const created = isObject(scaffold?.output) && Array.isArray(scaffold.output.created) ? scaffold.output.created : [];
  return ['module.project', ...created.map(({ id }) => id)].join(',');
}

/** The words of each run, from the results of those before it. */
const RUNS: ((results: JsonObject[]) => string)[] = [
  () => 'run survey',
  ([survey]) => `scaffold --input ${survey?.run_id}`,
  ([, scaffold]) => `run code_to_spec --modules ${modulesOf(scaffold)}`,
  ([, scaffold]) => `run spec_panel --modules ${modulesOf(scaffold)}`,
  () => 'task-validation',
  () => 'delivery',
];

function report(defect: Defect, [whereabouts, written, checked]: ToolCall[]): Reply {
  if (!whereabouts) return runInForeground('pwd -P && git rev-parse HEAD && cat .concorde/install.json');
  const [project = '', head = '', ...receipt] = whereabouts.result.text.split('\n');
  const origin = { project, head, concorde_commit: parseObject(receipt.join('\n'))?.source_commit, task: TASK };
  const file = `.concorde/runs/defects/${defect.key}.json`;
  const content = `${JSON.stringify(reportOf(defect, origin), null, 2)}\n`;
  if (!written) return callTool('Write', { file_path: `${project}/${file}`, content });
  if (!checked) return runInForeground(`${CONCORDE} issues report --check --file ${file}`);
  const fate = checked.result.failed ? `was refused: ${checked.result.text}` : 'passed its check.';
  return say(`I met a defect of Concorde, and left the task ${TASK} open. My report, ${file}, ${fate}`);
}

export const describeCode: Script = ({ current: { prompt, calls, answered } }) => {
  if (!prompt.includes(REQUEST) || answered) return undefined;
  const [opening, ...later] = calls;
  if (!opening)
    return runInForeground(`${CONCORDE} task open ${TASK} --goal 'Describe the code' --modules module.project`);
  // An earlier round or session may have opened it.
  if (opening.result.failed && !opening.result.text.includes('task_exists'))
    return say('The task could not be opened.', opening.result.text);

  const results: JsonObject[] = [];
  for (const words of RUNS) {
    const call = later[results.length];
    if (!call) return runInForeground(`(cd .claude/worktrees/${TASK} && ${CONCORDE} ${words(results)} --wait 60)`);
    const result = printedBy(call);
    results.push(result);
    const defect = defectIn(result);
    if (defect) return report(defect, later.slice(results.length));
    if (result.status !== 'ok') return say('I stopped at a failure that is no defect of Concorde.', call.result.text);
  }
  return say(`The Specs are written, accepted and delivered in the task ${TASK}.`);
};
