// The parts of `grade --predictions`: for each prediction a clone, unless a project is given, and a grade.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { predictionParts } from '../../domain/protocol/protocol.js';
import type { Execution } from '../../engine/executions/execution.js';
import type { Part } from '../../engine/lifecycle/hooks.js';
import { runnableOf } from './files.js';

function partsOfOne(execution: Execution, number: number): [string, Part][] {
  const { project, count } = execution.request('grade --predictions');
  const [names, clone] = [predictionParts(number), join(execution.scratch, `project-${number}`)];
  const doing = `Prediction ${number} of ${count}`;
  const fetch: Part = {
    doing,
    request() {
      const { repository, baseCommit } = runnableOf(execution, number).grading.instance;
      return { command: 'clone', project: clone, repository: repository ?? '', revision: baseCommit };
    },
    take: (answer) => 'value' in answer,
  };
  const grade: Part = {
    doing,
    request() {
      const { grading, patch } = runnableOf(execution, number);
      const subject = { patch: Buffer.from(patch).toString('base64') };
      return { command: 'grade', project: project ?? clone, grading, subject, confirms: true };
    },
    async take() {
      await rm(clone, { recursive: true, force: true });
      return true;
    },
  };
  return [
    [names.fetch, fetch],
    [names.grade, grade],
  ];
}

export function predictionsParts(execution: Execution): Record<string, Part> {
  const { count } = execution.request('grade --predictions');
  return Object.fromEntries(Array.from({ length: count }, (_, index) => partsOfOne(execution, index + 1)).flat());
}
