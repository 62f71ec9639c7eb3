// Defect reports, and the commands of Concorde's Issue system.
import { constants } from 'node:os';
import { join } from 'node:path';
import { isObject, type JsonObject, parseObject } from '../../domain/common/json.js';
import type { Argv } from '../../domain/protocol/job.js';
import type { CommandResult } from '../../system/processes/failure.js';
import { launcherOf } from './project.js';

export const defectsOf = (project: string): string => join(project, '.concorde/runs/defects');

/** An `.error.json` is a bare error chain, by which a session tells of a defect of the Issue system itself. */
export const isReportName = (name: string): boolean => name.endsWith('.json') && !name.endsWith('.error.json');

export const installedIssues = (project: string): Argv => [launcherOf(project), 'issues'];

/** It needs no build. */
export const checkoutIssues = (checkout: string): Argv => ['python3', '-B', join(checkout, 'scripts/issues.py')];

export const checkArgs = (file: string): string[] => ['report', '--check', '--file', file];

export const recordArgs = (file: string): string[] => ['report', '--file', file];

export const rootArgs = (root: string): string[] => ['--root', root];

/** The least report that both commands take. */
export const soundReport = (project: string): JsonObject => ({
  report_key: 'control',
  tier: 'suggestion',
  severity: 'low',
  type: 'bug',
  subtype: null,
  ...Object.fromEntries(['title', 'description', 'impact', 'basis'].map((field) => [field, 'A control.'])),
  owner_target_id: null,
  evidence: [],
  origin: { project, head: null, concorde_commit: null, task: null },
});

/** From 126 on, a status is the shell's word for a program that could not start or was killed. */
export const isCrash = ({ status, stderr }: CommandResult): boolean =>
  status >= 126 || /^(Traceback \(most recent call last\)|Fatal Python error):/m.test(stderr);

const { EIO, ENOMEM, ENFILE, EMFILE, ENOSPC, EROFS, EDQUOT } = constants.errno;

/** Whether a traceback tells of a machine that ran out of something, which a smaller report might just get past. */
export const isExhaustion = ({ stderr }: CommandResult): boolean =>
  /^MemoryError\b/m.test(stderr) ||
  [EIO, ENOMEM, ENFILE, EMFILE, ENOSPC, EROFS, EDQUOT].some((errno) => stderr.includes(`\nOSError: [Errno ${errno}]`));

/** These speak of the root that was to record a report, and not of the report. */
const UNFIT_ROOT = ['not_a_project', 'unreadable_registry', 'no_reporting_module'];

/** Whose fault a refusal says it is. Null if the output is no refusal of Concorde's. */
export function blameOf(stdout: string): 'environment' | 'root' | 'report' | null {
  const link = parseObject(stdout)?.error;
  if (!isObject(link)) return null;
  if (isObject(link.unhandled) && link.unhandled.reason === 'environment') return 'environment';
  return UNFIT_ROOT.includes(String(link.code)) ? 'root' : 'report';
}
