// What each step of `dogfood prepare` runs.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SPOILERS } from '../../adapters/concorde/checkout.js';
import { BUILD_COMMAND, installCommand } from '../../adapters/concorde/setup.js';
import { askGit, asOptions, configure, OUR_COMMITS } from '../../adapters/git/git.js';
import { objectFormatFor } from '../../adapters/git/new-repository.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { RequestOf } from '../../domain/executions/request.js';
import type { FaultStep, ScenarioStep } from '../../domain/protocol/protocol.js';
import type { Execution } from '../../engine/executions/execution.js';
import type { Preparation } from '../prepare/run-step.js';
import { projectSteps, type Step } from '../prepare/steps.js';
import { noteStopped } from '../prepare/stopped.js';
import { CLONE } from './directory.js';
import { faultyFiles } from './fault.js';

/** The session can read the clone's log, which must not tell it the answer. */
const FAULT_SUBJECT = 'Update';

const ourCommit = (subject: string): Step['argv'] => ['git', ...asOptions(OUR_COMMITS), 'commit', '-qam', subject];

type Fault = Pick<RequestOf<'dogfood prepare'>, 'scenario' | 'checkout' | 'commit' | 'scenarioPath'>;

/** From an empty folder to a faulty Concorde, built. */
export function faultSteps(
  { scenario, checkout, commit, scenarioPath }: Fault,
  cwd: string,
  caller: Environment,
): Record<FaultStep, Step> {
  const hideScenarios = async (): Promise<void> => {
    const hidden = [...SPOILERS, ...(scenarioPath ? [scenarioPath] : [])].map(
      (path) => `!/${path.replace(/[*?[\\]/g, '\\$&')}\n`,
    );
    mkdirSync(join(cwd, '.git/info'), { recursive: true });
    writeFileSync(join(cwd, '.git/info/sparse-checkout'), `/*\n${hidden.join('')}`);
    await configure({ 'core.sparseCheckout': 'true', 'core.sparseCheckoutCone': 'false' }, cwd, caller);
  };

  return {
    'clone-init': { cwd, argv: ['git', 'init', '-q', objectFormatFor(commit)] },
    // Unlike `git clone`, this leaves no remote to push to, no file shared with the checkout, and no word of where that is.
    'clone-fetch': {
      cwd,
      argv: ['git', 'fetch', '-q', '--no-tags', '--no-write-fetch-head', '--update-shallow', checkout, commit],
    },
    'clone-checkout': { cwd, argv: ['git', 'checkout', '-q', '-f', '-B', 'main', commit], before: hideScenarios },
    inject: {
      cwd,
      argv: ourCommit(FAULT_SUBJECT),
      // Made from the commit and not from the files, so a second attempt writes the same bytes.
      before: async () => {
        for (const [path, bytes] of await faultyFiles(scenario.fault.edits, commit, cwd, caller))
          writeFileSync(join(cwd, path), bytes);
      },
      isDone: async () => (await askGit(['rev-parse', '-q', '--verify', 'HEAD^'], cwd, caller)) === commit,
    },
    build: { cwd, argv: BUILD_COMMAND },
  };
}

/** Null for a step that is not needed. */
function scenarioSteps(request: RequestOf<'dogfood prepare'>, caller: Environment): Record<ScenarioStep, Step | null> {
  const { directory, project, scenario, workers, stock } = request;
  const cwd = join(directory, CLONE);
  const { repository, rev: revision } = scenario.project;
  const common = projectSteps(
    { project, checkout: cwd, repository, revision, ...stock, python: null, workers },
    caller,
  );
  const copy = (clone: string): Record<FaultStep, Step | null> => ({
    'clone-init': { cwd, argv: ['cp', '-af', `${clone}/.`, cwd] },
    'clone-fetch': null,
    'clone-checkout': null,
    inject: null,
    build: null,
  });
  return {
    ...common,
    ...(stock?.clone ? copy(stock.clone) : faultSteps(request, cwd, caller)),
    install: { cwd, argv: installCommand(cwd, project, true) },
    commit: { ...common.commit, argv: ourCommit('Adopt Concorde (develop install)') },
  };
}

export function scenarioPreparation(execution: Execution): Preparation {
  const request = execution.request('dogfood prepare');
  return {
    project: request.project,
    steps: scenarioSteps(request, execution.environment()),
    onStopped: () => noteStopped(request.directory),
  };
}
