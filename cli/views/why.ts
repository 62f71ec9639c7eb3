// A failure's cause, for people.

import { unlessDamaged } from '../../adapters/concorde/work.js';
import { CANCELLED } from '../../domain/campaign/ledger.js';
import { causeGroupsOf, lastAttempts } from '../../domain/campaign/root-causes.js';
import { firstOf, shorten } from '../../domain/common/text.js';
import type { Replay } from '../../domain/replay/result.js';
import type { Why } from '../../domain/results/why.js';
import { evidenceLines, type RootCause } from '../../domain/verdicts/verdict.js';
import type { Execution } from '../../engine/executions/execution.js';
import { Campaign } from '../../features/campaign/store.js';
import { trialId } from '../../features/campaign/trials.js';
import { recordingProblem } from '../../features/recording/record.js';
import { verdictOfExecution } from '../../features/targets/attempts.js';
import { indented } from '../context/screen.js';
import { replayEnding, replayLines } from './replay.js';

const MAX_CAUSES = 3;

const causeText = ({ code, detail, step }: Pick<RootCause, 'code' | 'detail' | 'step'>): string =>
  `${step === null ? '' : ` in ${step}`}: ${code}: ${shorten(detail, 1000)}`;

function campaignLines(campaign: Campaign): string[] {
  const groups = causeGroupsOf(lastAttempts(campaign.attempts()).filter(({ cause }) => cause !== CANCELLED));
  const first = groups[0]?.results[0];
  if (first === undefined) return [];
  const lines = groups.slice(0, MAX_CAUSES).map(({ rootCause, results }) => {
    const trials = firstOf(
      results.map(({ trial }) => String(trial)),
      5,
    );
    return `Root cause of ${results[0].status} trial${results.length > 1 ? 's' : ''} ${trials}${causeText(rootCause)}`;
  });
  return [
    `For more: concorde-e2e why ${groups.length > MAX_CAUSES ? campaign.id : trialId(campaign, first.trial)}`,
    ...lines,
  ];
}

function commandLines(execution: Execution): string[] {
  const { status, cause, rootCause } = verdictOfExecution(execution);
  if (rootCause === undefined || cause === CANCELLED || cause === 'not_a_test') return [];
  return [`The verdict is ${status}. For more: concorde-e2e why ${execution.id}`, `Root cause${causeText(rootCause)}`];
}

/** The last lines of a command. None if nothing went wrong. */
export function rootCauseLines(execution: Execution): string[] {
  const answer = execution.result()?.answer;
  if (answer && 'value' in answer && execution.record.request.command === 'replay')
    return replayEnding(answer.value as Replay, execution.id);
  const isSummary = answer !== undefined && 'value' in answer && 'cells' in answer.value;
  const problem = recordingProblem(execution);
  return [
    ...(problem === null ? [] : [`It is not recorded, so it cannot be replayed: ${problem}.`]),
    ...unlessDamaged(() => (isSummary ? campaignLines(Campaign.of(execution)) : commandLines(execution)), []),
  ];
}

const titled = (title: string, lines: string[]): string[] => (lines.length > 0 ? ['', title, ...lines] : []);

export function whyLines({
  target,
  verdict,
  cause,
  detail,
  root_cause,
  chain,
  traceback,
  evidence,
  next,
  replay,
  causes = [],
}: Why): string[] {
  const links = chain.flatMap((link, depth) => {
    const said = `${link.code}${link.level === null ? '' : ` (${link.level})`}: ${link.detail}`;
    return indented([said, ...evidenceLines(link).map((line) => `  ${line}`)].join('\n'), '  '.repeat(depth + 1));
  });
  const groups = causes.map(
    ({ verdict: status, root_cause: shared, trials }) =>
      `  ${trials.length} ${status}, as ${trials[0]}${causeText(shared)}`,
  );
  // A fix fails a replay too, so its own word says more than its verdict.
  const word = replay && (replay.replay === cause || replay.replay === 'same') ? replay.replay : null;
  return [
    `${target}: ${word ?? verdict}`,
    root_cause && word === null ? `Root cause${causeText(root_cause)}` : detail,
    ...titled('Beside its recording', replay ? replayLines(replay) : []),
    ...titled('The error chain', links.length > 1 ? links : []),
    ...titled('The traceback', traceback === null ? [] : indented(traceback, '  ')),
    ...titled(
      'Evidence',
      evidence.flatMap(({ what, file, last }) => [
        `  ${what}: ${file}`,
        ...last.flatMap((text) => indented(text, '    │ ')),
      ]),
    ),
    ...titled("The campaign's root causes", groups),
    ...titled(
      'Next',
      next.map((command) => `  ${command}`),
    ),
  ];
}
