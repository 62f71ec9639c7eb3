// What the headless session of each command is told, where it works and where its record is kept.

import { mainSessionBrief, plainBrief, workflowSessionBrief } from '../../adapters/concorde/briefs.js';
import { freshFolder, logsOf } from '../../adapters/concorde/logs.js';
import { folderStamp } from '../../domain/common/time.js';
import type { Brief } from '../../domain/session/brief.js';
import type { Limits } from '../../domain/session/limits.js';
import type { Execution } from '../../engine/executions/execution.js';
import { argsForRelaunch, runLog } from '../work/baseline.js';

export interface SessionPlan {
  project: string;
  cwd: string;
  limits: Limits;
  /** As a report names it. */
  title: string;
  /** The paths that its environment must not name. Undefined if it is not expected to find anything out. */
  hides?: string[];
  /** Its record is all that its command prints. */
  isAnswer?: boolean;
  /** `again`: for a later launch of the same work. */
  brief(launch: 'first' | 'again'): Brief;
  /** The folder for its record. */
  directory(startedAt: number): string;
}

const newFolderIn =
  (parent: string) =>
  (startedAt: number): string =>
    freshFolder(parent, 'sessions', folderStamp(startedAt));

export function sessionPlanOf(execution: Execution): SessionPlan {
  const request = execution.request('run', 'session start', 'session continue', 'dogfood run');
  const { project, limits } = request;
  const usual = { project, cwd: project, limits, title: 'session' };
  switch (request.command) {
    case 'run':
      return {
        ...usual,
        cwd: request.worktree,
        title: 'workflow session',
        hides: request.hides,
        brief: (launch) =>
          workflowSessionBrief(
            request.task,
            request.workflow,
            launch === 'first' ? request.args : argsForRelaunch(execution),
          ),
        directory: () => runLog(request),
      };
    case 'session start':
      return {
        ...usual,
        hides: request.hides,
        isAnswer: true,
        brief: () => (request.plain ? plainBrief : mainSessionBrief)(request.prompt),
        directory: newFolderIn(logsOf(project)),
      };
    case 'session continue':
      return {
        ...usual,
        hides: request.hides,
        isAnswer: true,
        brief: () => request.brief,
        directory: () => request.directory,
      };
    case 'dogfood run':
      return {
        ...usual,
        hides: [],
        brief: () => mainSessionBrief(request.scenario.prompt),
        directory: newFolderIn(request.directory),
      };
  }
}
