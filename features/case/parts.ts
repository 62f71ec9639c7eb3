// The commands that `case run` is made of.

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { casePrompt } from '../../adapters/concorde/briefs.js';
import { ADOPTION_TASK, ROOT_MODULE, taskWorktree } from '../../adapters/concorde/project.js';
import { registeredModules } from '../../adapters/concorde/tasks.js';
import { removeRemotes } from '../../adapters/git/git.js';
import { invalidCase } from '../../domain/case/instance.js';
import { sessionPython } from '../../domain/case/session-python.js';
import type { Answer } from '../../domain/common/answer.js';
import { E2eError } from '../../domain/common/errors.js';
import type { JsonObject } from '../../domain/common/json.js';
import { firstOf } from '../../domain/common/text.js';
import type { Request, RequestOf } from '../../domain/executions/request.js';
import { ADOPTION_RULE } from '../../domain/kinds/case.js';
import { sessionCapOf } from '../../domain/session/limits.js';
import { verdictBy } from '../../domain/verdicts/answer.js';
import type { Execution } from '../../engine/executions/execution.js';
import type { Part } from '../../engine/lifecycle/hooks.js';
import { totalLimitsLeft } from '../limits/total-limits.js';
import { admitRepair } from '../repair/task.js';
import { admitRun } from '../run/admit.js';
import { commitChange, noteStart } from './change.js';
import { costOf } from './record.js';
import { cloneRequest, projectRequest } from './request.js';

function adoptionRequest({ project, concorde, limits }: RequestOf<'case run'>): RequestOf<'run'> {
  const via = concorde?.via ?? 'claude';
  return {
    command: 'run',
    project,
    via,
    checkout: via === 'driver' ? (concorde?.checkout ?? null) : null,
    workflow: 'brownfield',
    task: ADOPTION_TASK,
    worktree: taskWorktree(project, ADOPTION_TASK),
    args: { module: ROOT_MODULE, mode: 'no-ask', retry: [], restart: {} },
    limits,
  };
}

/** A session or a workflow was held and did not get to its end. That is part of the case's record, and no error of the case. */
const endedBadly = (answer: Answer): boolean =>
  'error' in answer && ['run_failed', 'no_result', 'wait_exceeded', 'budget_spent'].includes(answer.error.code);

/** Also in a replay, since the part starts no agent and may need the network. */
const AS_CALLER = { confinement: null };

export function caseParts(execution: Execution): Record<string, Part> {
  const request = execution.request('case run');
  const { project, grading, concorde, limits } = request;
  const caller = execution.environment();
  const elsewhere = join(execution.scratch, 'validation');
  const hides = [request.instanceFile, execution.home, ...(request.campaigns ? [request.campaigns] : [])];

  const printed = (answer: Answer): JsonObject => {
    if ('value' in answer) return answer.value;
    throw E2eError.relay(answer.error);
  };
  const required = (answer: Answer): boolean => Boolean(printed(answer));
  const admitted = async <R extends Request>(part: R, admit: (part: R, env: typeof caller) => unknown): Promise<R> => {
    await admit(part, caller);
    return part;
  };

  return {
    fetch: { ...AS_CALLER, doing: 'Validate', request: () => cloneRequest(request, elsewhere), take: required },
    validate: {
      ...AS_CALLER,
      doing: 'Validate',
      request: () => ({ command: 'grade', project: elsewhere, grading, subject: 'validate' }),
      async take(answer) {
        await rm(elsewhere, { recursive: true, force: true });
        const problems = z.array(z.string()).parse(printed(answer).problems);
        if (problems.length > 0)
          throw invalidCase(grading.instance.id, firstOf(problems), { validation: printed(answer) });
        return true;
      },
    },
    prepare: {
      ...AS_CALLER,
      doing: 'Prepare',
      request: () => projectRequest(request),
      async take(answer) {
        required(answer);
        // The fix is among its origin's later commits.
        if (!request.keepsRemote) await removeRemotes(project, caller);
        return true;
      },
    },
    adopt: {
      doing: 'Adopt',
      request: () => admitted({ ...adoptionRequest(request), hides }, admitRun),
      take: (answer) => !endedBadly(answer) && required(answer) && verdictBy(ADOPTION_RULE, answer).status === 'passed',
    },
    repair: {
      doing: 'Repair',
      request: () =>
        admitted(
          {
            command: 'repair-specs',
            project,
            task: 'repair-specs',
            modules: registeredModules(project),
            retry: false,
            limits: totalLimitsLeft(execution),
          },
          admitRepair,
        ),
      take: required,
    },
    work: {
      doing: 'Work',
      async request() {
        await noteStart(execution);
        const left = {
          maxCost: limits.maxCost && limits.maxCost - (costOf(execution) ?? 0),
          ...totalLimitsLeft(execution),
        };
        const prompt = casePrompt(grading.instance.statement ?? '', sessionPython(project, grading));
        return {
          command: 'session start',
          project,
          prompt,
          limits: { ...limits, ...left, maxCost: sessionCapOf(left) },
          plain: concorde === null,
          hides,
        };
      },
      take: (answer) => endedBadly(answer) || required(answer),
    },
    grade: {
      ...AS_CALLER,
      doing: 'Grade',
      async request() {
        await commitChange(execution);
        return { command: 'grade', project, grading, subject: { ref: 'main' } };
      },
      // The session's change is kept as a prediction, whatever became of its grade.
      take: () => true,
    },
  };
}
