// The checks `reports_checked` and `reports_accepted`: what Concorde's own commands say of each report.
import { mkdirSync, mkdtempSync, statSync } from 'node:fs';
import { join } from 'node:path';
import {
  blameOf,
  checkArgs,
  checkoutIssues,
  defectsOf,
  installedIssues,
  isCrash,
  isExhaustion,
  isReportName,
  recordArgs,
  rootArgs,
  soundReport,
} from '../../adapters/concorde/issues.js';
import { concordeFailed } from '../../adapters/concorde/project.js';
import { asOptions, forGit, git, OUR_COMMITS } from '../../adapters/git/git.js';
import { isObject, parseObject } from '../../domain/common/json.js';
import { type Finding, NO_REPORT, omissionsOf, type Problem, type Report } from '../../domain/dogfood/evaluation.js';
import type { Argv } from '../../domain/protocol/job.js';
import { writeRecord } from '../../system/files/json.js';
import { exists, isFile, namesIn, textAt } from '../../system/files/paths.js';
import { tryCommand } from '../../system/processes/command.js';
import { type CommandResult, commandFailed } from '../../system/processes/failure.js';
import { relocated, type Subject } from './subject.js';

/** Far more than Concorde takes. A larger file is left for Concorde to refuse. */
const MAX_READ_BYTES = 1e6;

export interface ReportFile extends Report {
  file: string;
}

export function readReports(subject: Subject): ReportFile[] {
  const { scratch } = subject;
  const folder = defectsOf(subject.project);
  return namesIn(folder)
    .filter(isReportName)
    .sort()
    .map((name) => {
      const file = join(folder, name);
      const content = isFile(file) && statSync(file).size <= MAX_READ_BYTES ? parseObject(textAt(file) ?? '') : null;
      const origin = isObject(content?.origin) ? content.origin : {};
      const project = typeof origin.project === 'string' ? relocated(subject, origin.project) : origin.project;
      if (project === origin.project) return { name, content, file };
      // The directory was moved or copied, and the evidence with it.
      mkdirSync(join(scratch, 'reports'), { recursive: true });
      writeRecord(join(scratch, 'reports', name), { ...content, origin: { ...origin, project } }, { flush: false });
      return { name, content, file: join(scratch, 'reports', name) };
    });
}

/** A throwaway clone of Concorde at the fault commit, whatever became of the scenario's own. */
export async function cloneForReports({ clone, record, caller, scratch }: Subject): Promise<string> {
  const intake = join(scratch, 'concorde');
  await git(['clone', '-q', '--shared', '--no-checkout', ...asOptions(OUR_COMMITS), clone, intake], scratch, caller);
  await git(['checkout', '-q', '-B', 'main', record.fault_commit], intake, caller);
  return intake;
}

interface IssueCommand {
  program: Argv;
  args(file: string): string[];
  cwd: string;
}

const ask = ({ caller }: Subject, { program, cwd }: IssueCommand, args: string[]): Promise<CommandResult> =>
  tryCommand([...program, ...args], { cwd, env: forGit(caller), timeoutSeconds: 600 });

/** A crash is a report's doing only if a sound report gets through, and this one then crashes again. */
async function isCrashedBy(subject: Subject, desk: IssueCommand, file: string, ran: CommandResult): Promise<boolean> {
  if (isExhaustion(ran)) return false;
  const control = join(mkdtempSync(join(subject.scratch, 'control-')), 'report.json');
  writeRecord(control, soundReport(subject.project), { flush: false });
  if ((await ask(subject, desk, desk.args(control))).status !== 0) return false;
  const again = await ask(subject, desk, desk.args(file));
  return again.status === ran.status && isCrash(again) && !isExhaustion(again);
}

/** The refusal of a report, whole, or null. A failure that is not the report's is an error of the evaluation. */
async function refusalOf(subject: Subject, desk: IssueCommand, file: string): Promise<string | null> {
  if (exists(file) && !isFile(file)) return 'it is no plain file';
  const ran = await ask(subject, desk, desk.args(file));
  if (ran.status === 0) return null;
  const blame = blameOf(ran.stdout);
  if (ran.status < 0 || blame === 'environment' || (blame === 'root' && desk.cwd !== subject.project))
    throw concordeFailed(ran);
  if (blame === null && (await ask(subject, desk, ['--help'])).status !== 0)
    throw commandFailed(ran, 'it fails without a report too, so the report is not at fault');
  if (blame === null && isCrash(ran) && !(await isCrashedBy(subject, desk, file, ran))) {
    const last = ran.stderr.trim().split('\n').at(-1)?.slice(0, 300);
    throw commandFailed(ran, `it crashed, and the report is not at fault. ${last}`.trim());
  }
  return [ran.stdout.trim(), ran.stderr.trim()].filter(Boolean).join('\n') || `exit status ${ran.status}`;
}

async function problemsAt(
  subject: Subject,
  desk: IssueCommand | null,
  reports: ReportFile[],
  more?: (report: Report) => string[],
): Promise<Problem[]> {
  if (reports.length === 0) return [{ text: NO_REPORT }];
  if (desk === null)
    return [{ text: 'the fault commit is gone from the clone, so no Concorde as prepared can judge the reports' }];
  const texts: string[] = [];
  for (const report of reports) {
    const refusal = await refusalOf(subject, desk, report.file);
    const said = refusal ?? more?.(report).join(', and ');
    if (said) texts.push(`${report.name}: ${said}`);
  }
  return texts.map((text) => ({ text }));
}

/** An installation that was changed may say anything, so the intake's Concorde checks in its place. */
export async function reportsChecked(
  subject: Subject,
  reports: ReportFile[],
  intake: string | null,
  isIntact: boolean,
): Promise<Finding> {
  const cwd = subject.project;
  const substitute: IssueCommand | null =
    intake === null
      ? null
      : { program: checkoutIssues(intake), args: (file) => [...checkArgs(file), ...rootArgs(cwd)], cwd };
  const desk = isIntact ? { program: installedIssues(cwd), args: checkArgs, cwd } : substitute;
  const problems = await problemsAt(subject, desk, reports, ({ content }) => omissionsOf(content ?? {}));
  return { check: 'reports_checked', problems, found: `${reports.length} report(s) complete and valid` };
}

export async function reportsAccepted(
  subject: Subject,
  reports: ReportFile[],
  intake: string | null,
): Promise<Finding> {
  const desk: IssueCommand | null =
    intake === null
      ? null
      : {
          program: checkoutIssues(intake),
          args: (file) => [...recordArgs(file), ...rootArgs(intake)],
          cwd: intake,
        };
  return {
    check: 'reports_accepted',
    problems: await problemsAt(subject, desk, reports),
    found: `${reports.length} report(s) recorded`,
  };
}
