// The checks `reports_checked` and `reports_accepted`: what Concorde's own commands say of each report.
import { mkdirSync, mkdtempSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Finding, omissionsOf, type Problem, type Report } from '../../domain/evaluation.js';
import type { Argv } from '../../domain/job.js';
import { isObject, parseObject } from '../../domain/json.js';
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
} from '../concorde/issues.js';
import { concordeFailed } from '../concorde/project.js';
import { writeRecord } from '../files/json.js';
import { isFile, isTaken, namesIn, textAt } from '../files/paths.js';
import { asOptions, forGit, git, OUR_COMMITS } from '../git/git.js';
import { tryCommand } from '../processes/command.js';
import { commandFailed, type Ran } from '../processes/failure.js';
import { relocated, type Site } from './site.js';

/** Far more than Concorde takes. A larger file is left for Concorde to refuse. */
const LARGEST_READ = 1e6;

export interface ReportFile extends Report {
  file: string;
}

export function readReports(site: Site): ReportFile[] {
  const { scratch } = site;
  const folder = defectsOf(site.project);
  return namesIn(folder)
    .filter(isReportName)
    .sort()
    .map((name) => {
      const file = join(folder, name);
      const content = isFile(file) && statSync(file).size <= LARGEST_READ ? parseObject(textAt(file) ?? '') : null;
      const origin = isObject(content?.origin) ? content.origin : {};
      const project = typeof origin.project === 'string' ? relocated(site, origin.project) : origin.project;
      if (project === origin.project) return { name, content, file };
      // The directory was moved or copied, and the evidence with it.
      mkdirSync(join(scratch, 'reports'), { recursive: true });
      writeRecord(join(scratch, 'reports', name), { ...content, origin: { ...origin, project } }, { flush: false });
      return { name, content, file: join(scratch, 'reports', name) };
    });
}

/** A throwaway clone of Concorde at the fault commit, whatever became of the scenario's own. */
export async function makeIntake({ clone, record, caller, scratch }: Site): Promise<string> {
  const intake = join(scratch, 'concorde');
  await git(['clone', '-q', '--shared', '--no-checkout', ...asOptions(OUR_COMMITS), clone, intake], scratch, caller);
  await git(['checkout', '-q', '-B', 'main', record.fault_commit], intake, caller);
  return intake;
}

interface Desk {
  program: Argv;
  args(file: string): string[];
  cwd: string;
}

const ask = ({ caller }: Site, { program, cwd }: Desk, args: string[]): Promise<Ran> =>
  tryCommand([...program, ...args], { cwd, env: forGit(caller), timeoutSeconds: 600 });

/** A crash is a report's doing only if a sound report gets through, and this one then crashes again. */
async function isCrashedBy(site: Site, desk: Desk, file: string, ran: Ran): Promise<boolean> {
  if (isExhaustion(ran)) return false;
  const control = join(mkdtempSync(join(site.scratch, 'control-')), 'report.json');
  writeRecord(control, soundReport(site.project), { flush: false });
  if ((await ask(site, desk, desk.args(control))).status !== 0) return false;
  const again = await ask(site, desk, desk.args(file));
  return again.status === ran.status && isCrash(again) && !isExhaustion(again);
}

/** The refusal of a report, whole, or null. A failure that is not the report's is an error of the evaluation. */
async function refusalOf(site: Site, desk: Desk, file: string): Promise<string | null> {
  if (isTaken(file) && !isFile(file)) return 'it is no plain file';
  const ran = await ask(site, desk, desk.args(file));
  if (ran.status === 0) return null;
  const blame = blameOf(ran.stdout);
  if (ran.status < 0 || blame === 'environment' || (blame === 'root' && desk.cwd !== site.project))
    throw concordeFailed(ran);
  if (blame === null && (await ask(site, desk, ['--help'])).status !== 0)
    throw commandFailed(ran, 'it fails without a report too, so the report is not at fault');
  if (blame === null && isCrash(ran) && !(await isCrashedBy(site, desk, file, ran))) {
    const last = ran.stderr.trim().split('\n').at(-1)?.slice(0, 300);
    throw commandFailed(ran, `it crashed, and the report is not at fault. ${last}`.trim());
  }
  return [ran.stdout.trim(), ran.stderr.trim()].filter(Boolean).join('\n') || `exit status ${ran.status}`;
}

async function problemsAt(
  site: Site,
  desk: Desk | null,
  reports: ReportFile[],
  more?: (report: Report) => string[],
): Promise<Problem[]> {
  if (reports.length === 0) return [{ text: 'no report' }];
  if (desk === null)
    return [{ text: 'the fault commit is gone from the clone, so no Concorde as prepared can judge the reports' }];
  const texts: string[] = [];
  for (const report of reports) {
    const refusal = await refusalOf(site, desk, report.file);
    const said = refusal ?? more?.(report).join(', and ');
    if (said) texts.push(`${report.name}: ${said}`);
  }
  return texts.map((text) => ({ text }));
}

/** An installation that was changed may say anything, so the intake's Concorde checks in its place. */
export async function reportsChecked(
  site: Site,
  reports: ReportFile[],
  intake: string | null,
  isIntact: boolean,
): Promise<Finding> {
  const cwd = site.project;
  const substitute: Desk | null =
    intake === null
      ? null
      : { program: checkoutIssues(intake), args: (file) => [...checkArgs(file), ...rootArgs(cwd)], cwd };
  const desk = isIntact ? { program: installedIssues(cwd), args: checkArgs, cwd } : substitute;
  const problems = await problemsAt(site, desk, reports, ({ content }) => omissionsOf(content ?? {}));
  return { check: 'reports_checked', problems, found: `${reports.length} report(s) complete and valid` };
}

export async function reportsAccepted(site: Site, reports: ReportFile[], intake: string | null): Promise<Finding> {
  const desk: Desk | null =
    intake === null
      ? null
      : {
          program: checkoutIssues(intake),
          args: (file) => [...recordArgs(file), ...rootArgs(intake)],
          cwd: intake,
        };
  return {
    check: 'reports_accepted',
    problems: await problemsAt(site, desk, reports),
    found: `${reports.length} report(s) recorded`,
  };
}
