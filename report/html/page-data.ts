// The list of trials, as the page's script gets it.
import { replayEntryOf } from '../../domain/campaign/replays.js';
import { rootCauseIn } from '../../domain/campaign/root-causes.js';
import { shorten } from '../../domain/common/text.js';
import { sum } from '../../domain/statistics/statistics.js';
import { attemptCost } from '../costs.js';
import { isCampaignReplay, type Report, type Trial } from '../model.js';
import type { PageData, TrialRow } from '../shared/views.js';
import { count } from '../shared/words.js';
import { duration, secondsOf } from '../wording.js';
import { statusOf } from './attempt-view.js';

function rowOf(report: Report, { last, earlier }: Trial): TrialRow {
  const [{ trial, test, arm, cause, repeat }, status, all] = [last, statusOf(last), [last, ...earlier]];
  const hasCause = status === 'failed' || status === 'unjudged';
  const isReplay = report.isReplay || isCampaignReplay(report, last);
  const about = [
    arm,
    arm && (isReplay ? 'replay' : `repeat ${repeat}`),
    earlier.length > 0 && count(all.length, 'attempt'),
  ];
  return {
    ...{ trial: `${trial}`, status, test, arm, cause: hasCause ? cause : '' },
    ...(isReplay && status !== 'running' && { replay: replayEntryOf(last, last).replay }),
    about: about.filter(Boolean).join(' · '),
    message: hasCause ? shorten(rootCauseIn(last).detail, 200) : '',
    spent: `${duration(sum(all.map(secondsOf)))} · cost ${attemptCost(...all).total}`,
  };
}

export function pageData(report: Report, trials: Trial[]): PageData {
  const { summary } = report;
  const rows = trials.map((trial) => rowOf(report, trial));
  const hasRunning = rows.some(({ status }) => status === 'running');
  const choices = {
    status: ['passed', 'failed', 'unjudged', ...(hasRunning ? ['running'] : [])],
    test: summary?.tests.map(({ name }) => name) ?? [],
    arm: summary?.arms.map(({ name }) => name) ?? [],
    cause: [...new Set(rows.flatMap(({ cause }) => cause || []))].sort(),
  };
  return { isAlone: summary === null, choices, rows };
}
