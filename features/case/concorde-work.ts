// What a case's record says of Concorde's part in it: the adoption's problems, the checks and the Operations.

import { basename } from 'node:path';
import * as z from 'zod';
import { checksOfRun } from '../../adapters/concorde/checks.js';
import { unlessDamaged } from '../../adapters/concorde/work.js';
import { firstOf, shorten } from '../../domain/common/text.js';
import { deepestOf, linkSchema } from '../../domain/concorde/error-chain.js';
import type { CaseResult } from '../../domain/results/cases.js';
import type { Execution } from '../../engine/executions/execution.js';
import { runsIn } from '../work/runs.js';
import { findChecks, remainingChecks } from './checks-task.js';

type Fields = Required<Pick<CaseResult, 'adoption_problems' | 'checks' | 'operations'>>;

const problemsSchema = z.array(z.object({ step: z.string(), error: linkSchema })).catch([]);

export function adoptionProblems(execution: Execution): Fields['adoption_problems'] {
  const answer = execution.part('adopt')?.result()?.answer;
  return problemsSchema.parse(answer && 'value' in answer ? answer.value.problems : []).map(({ step, error }) => {
    const { code, detail } = deepestOf(error);
    return { step, code, detail: shorten(detail, 1000) };
  });
}

/** Null until the step has ended. */
export function checksOutcome(execution: Execution): 'configured' | 'none' | null {
  const state = findChecks(execution);
  return state?.isDelivered ? 'configured' : state && remainingChecks(state).length === 0 ? 'none' : null;
}

/** One row for each step and name, in the order in which they first ran. */
function counted(runs: { step: string; name: string; isOk: boolean }[]): Fields['operations'] {
  const rows = new Map<string, Fields['operations'][number]>();
  for (const { step, name, isOk } of runs) {
    const row = rows.get(`${step} ${name}`) ?? { step, name, runs: 0, ok: 0 };
    rows.set(`${step} ${name}`, { ...row, runs: row.runs + 1, ok: row.ok + Number(isOk) });
  }
  return [...rows.values()];
}

export function concordeWork(execution: Execution): Fields {
  const steps = new Map(execution.parts().flatMap((part) => runsIn(part).map(({ id }) => [id, basename(part.id)])));
  // Only that step has runs and is no part.
  const runs = runsIn(execution).map((run) => ({ ...run, step: steps.get(run.id) ?? 'checks' }));
  const checkRuns = runs.flatMap(({ step, folder }) =>
    unlessDamaged(() => checksOfRun(folder), []).map(({ id, status }) => ({
      step,
      name: id,
      isOk: status === 'passed',
    })),
  );
  const state = findChecks(execution);
  return {
    adoption_problems: adoptionProblems(execution),
    checks: state && {
      source: execution.request('case run').checks === 'proposed' ? 'proposed' : 'file',
      configured: remainingChecks(state).map(({ id, module, argv }) => ({ id, module, argv })),
      rejected: state.rejected.map(({ id, why }) => ({ id, why })),
      ran: counted(checkRuns),
    },
    operations: counted(
      runs
        .filter(({ kind }) => kind === 'operation')
        .map(({ step, name, status }) => ({ step, name: name ?? '', isOk: status === 'ok' })),
    ),
  };
}

export function concordeNotes({ adoption_problems: problems, checks }: Fields): string[] {
  const named = problems.map(({ step, code }) => `${step} (${code})`);
  return [
    ...(named.length > 0 ? [`The adoption had problems: ${firstOf(named)}.`] : []),
    ...(checks?.rejected ?? []).map(({ id, why }) => `The check ${id} was not configured. ${why}`),
    ...(checks?.configured.length === 0 ? ['The project had no checks, so Concorde ran no tests.'] : []),
  ];
}
