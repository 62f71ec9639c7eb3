// The instances that a `case` test names: one, or a dataset of them.

import { parse } from 'node:path';
import type { LeftOut } from '../../domain/campaign/left-out.js';
import type { Grading } from '../../domain/case/instance.js';
import { isPattern } from '../../domain/case/selection.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { CaseOptions, Resolver } from '../../domain/kinds/kind.js';
import { realPath } from '../../system/files/paths.js';
import { requireWorkable } from '../case/request.js';
import { readDataset } from '../grade/instances.js';
import { gradingOf, settingsOf } from '../grade/request.js';

const listOf = (given: string | string[] | undefined): string[] | undefined =>
  typeof given === 'string' ? [given] : given;

/** The paths in `options` are absolute. `leaveOut` is told of each row of a dataset that cannot be used. */
export async function casesOf(
  options: CaseOptions,
  timeout: number,
  caller: Environment,
  leaveOut?: (one: LeftOut) => void,
): ReturnType<Resolver['cases']> {
  const { name, id, repos, sample, seed, ...common } = options;
  if (seed !== undefined && sample === undefined)
    throw new E2eError('invalid_input', 'it has a `seed`, and no `sample`');
  const [instanceFile, isNarrowed] = [realPath(common.instance), repos !== undefined || sample !== undefined];
  if (typeof id === 'string' && !isPattern(id) && !isNarrowed) {
    const grading = await gradingOf({ ...common, id }, timeout, caller);
    requireWorkable(grading);
    return { gradings: [grading], instanceFile };
  }
  const settings = settingsOf(common, timeout, caller);
  const selection = { ids: listOf(id), repos: listOf(repos), sample, seed };
  const { total, instances, unusable } = await readDataset(common.instance, selection);
  const gradings = instances.flatMap((instance): Grading | [] => {
    try {
      requireWorkable({ instance, ...settings });
      return { instance, ...settings };
    } catch (error) {
      if (!(error instanceof E2eError)) throw error;
      unusable.push({ id: instance.id, error });
      return [];
    }
  });
  if (gradings.length === 0) throw unusable[0]?.error;
  if (total === 1 && id === undefined && !isNarrowed) return { gradings, instanceFile };
  const dataset = name ?? parse(common.instance).name;
  for (const { id: instance, error } of unusable)
    leaveOut?.({ dataset, instance, reason: 'unfit', cause: error.body.code, detail: error.message });
  return { gradings, instanceFile, dataset };
}
