// Which workflow does a request's work, and the few values that it decides by.

import type { Assignment } from '../campaign/campaign.js';
import { DEFAULT_LEASE_SECONDS } from '../protocol/hosts.js';
import type { Launch, TrialInput } from '../protocol/protocol.js';
import type { Request } from './request.js';

/** The UI shows summaries as Markdown, in which a user's text must stay text. */
export const code = (text: string): string => `\`${text.replace(/[`\p{Cc}]/gu, '?').slice(-100)}\``;

export const trialSummary = ({ trial, attempt, test, arm }: Assignment): string =>
  `Trial ${trial}${attempt > 1 ? `, attempt ${attempt}` : ''}: ${code(test.name)} with ${code(arm.name)}`;

export function trialLaunch(
  id: string,
  assignment: Assignment,
  host: string | null,
  msLeft: number | null,
): Launch & { input: TrialInput & Record<string, unknown> } {
  const { test, arm } = assignment;
  const withConcorde = arm.commit !== null;
  const input = {
    id,
    isRemote: host !== null,
    withConcorde,
    prepares: withConcorde && test.type !== 'case' && test.type !== 'replay',
    hasJudge: test.judge !== undefined,
    isScenario: test.type === 'dogfood',
    msLeft,
  };
  return { type: 'trial', input, summary: `${trialSummary(assignment)}${host === null ? '' : ` on ${code(host)}`}` };
}

export function launchOf(id: string, request: Request): Launch & { input: Record<string, unknown> } {
  switch (request.command) {
    case 'prepare':
      return {
        type: 'prepare',
        input: { id },
        summary: `Prepare ${code(request.repository)} at ${code(request.revision)}`,
      };
    case 'trust':
      return { type: 'trust', input: { id }, summary: `Trust ${request.directories.length} project(s)` };
    case 'run': {
      const { via, limits, workflow, task, reinstall } = request;
      const summary = `Run ${code(workflow)} in the task ${code(task)} through ${via === 'claude' ? 'Claude Code' : 'the driver'}`;
      return {
        type: 'run',
        input: { id, via, rounds: limits.rounds, ...(reinstall && { reinstalls: true }) },
        summary,
      };
    }
    case 'owners': {
      const { sessions, task } = request;
      return {
        type: 'owners',
        input: { id, sessions },
        summary: `The owners case, with ${sessions} sessions in the task ${code(task)}`,
      };
    }
    case 'dogfood prepare':
      return { type: 'dogfoodPrepare', input: { id }, summary: `Prepare the scenario ${code(request.scenario.name)}` };
    case 'dogfood run':
      return {
        type: 'dogfoodRun',
        input: { id, rounds: request.limits.rounds },
        summary: `Run the scenario ${code(request.scenario.name)}`,
      };
    case 'dogfood evaluate':
      return {
        type: 'dogfoodEvaluate',
        input: { id },
        summary: `Evaluate the scenario ${code(request.scenario.name)}`,
      };
    case 'clone':
      return {
        type: 'clone',
        input: { id },
        summary: `Fetch ${code(request.repository)} at ${code(request.revision)}`,
      };
    case 'repair-specs':
      return { type: 'repairSpecs', input: { id }, summary: `Repair the Specs in the task ${code(request.task)}` };
    case 'grade': {
      const verb = request.subject === 'validate' ? 'Validate' : 'Grade';
      const input = { id, ...(request.grading.python === null && { builds: true }) };
      return { type: 'grade', input, summary: `${verb} ${code(request.grading.instance.id ?? 'a case')}` };
    }
    case 'grade --predictions': {
      const { project, count, lanes, file } = request;
      const input = { id, fetches: project === null, count, lanes };
      return { type: 'gradePredictions', input, summary: `Grade the predictions of ${code(file)}` };
    }
    case 'case run': {
      const withConcorde = request.concorde !== null;
      const summary = `Work ${code(request.grading.instance.id ?? 'a case')} ${withConcorde ? 'with' : 'without'} Concorde`;
      return {
        type: 'caseRun',
        input: {
          id,
          withConcorde,
          validated: request.validated,
          hasEnvironmentStep: true,
          configuresChecks: request.checks !== undefined,
        },
        summary,
      };
    }
    case 'replay':
      return { type: 'replay', input: { id }, summary: `Replay ${code(request.file)}` };
    case 'campaign run':
      return {
        type: 'campaignRun',
        input: { id, lanes: request.lanes, validation: request.validation },
        summary: `A ${request.bisects ? 'bisection' : 'campaign'}, ${request.lanes} trial(s) at a time`,
      };
    case 'campaign rejudge':
      return { type: 'campaignRejudge', input: { id }, summary: `Judge ${code(request.folder)} again` };
    case 'trial':
      return trialLaunch(id, request, null, null);
    case 'worker': {
      const { name = id, leaseSeconds = DEFAULT_LEASE_SECONDS } = request;
      return { type: 'host', input: { id, leaseSeconds }, summary: `The host ${code(name)}` };
    }
    case 'diagnose':
      return {
        type: 'diagnose',
        input: { id },
        summary: `Rerun ${code(request.step ?? 'the workflow')} through the driver`,
      };
    case 'doctor':
      return { type: 'doctor', input: { id }, summary: `Check what we assume of ${code(request.checkout)}` };
    case 'session start':
    case 'session continue':
      return {
        type: 'sessionStart',
        input: { id, rounds: request.limits.rounds },
        summary: `A headless session in ${code(request.project)}`,
      };
  }
}
