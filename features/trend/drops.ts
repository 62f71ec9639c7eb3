// A drop in words, with the command that looks for its commit.
import type { FoundDrop, FoundSeries } from '../../domain/trend/series.js';
import type { Drop } from '../../domain/trend/trend-schema.js';
import { count } from '../../report/shared/words.js';
import { commitText } from '../../report/trend.js';
import { chance } from '../../report/wording.js';
import { commandLine } from '../../system/processes/failure.js';

const bisectOf = ({ good, bad }: FoundDrop, { test, arm, source }: FoundSeries, file: string): string =>
  commandLine([
    ...['concorde-e2e', 'bisect', file, '--good', good.commit ?? '', '--bad', bad.commit ?? '', '--only', test],
    ...(source.hasArms ? ['--arm', arm] : []),
  ]);

function causeText(drop: FoundDrop, series: FoundSeries): string {
  const [good, bad] = [commitText(drop.good.commit), commitText(drop.bad.commit)];
  switch (drop.cause) {
    case 'other_change': {
      const commit =
        drop.good.commit === drop.bad.commit
          ? ''
          : ` So did the commit, from ${good} to ${bad}, but the drop cannot be put down to it.`;
      return `At about that time ${drop.changes.map(({ detail }) => detail).join(', and ')}.${commit}`;
    }
    case 'no_concorde':
      return 'The arm has no Concorde, so no commit is the cause.';
    case 'same_commit':
      return `The commit was ${bad} before and after, so no commit is the cause. Look at the provider, the hosts and the project.`;
    case 'working_tree':
      return `The files changed from ${good} to ${bad}, but a snapshot of the working tree cannot be bisected.`;
    case 'commit': {
      const advice =
        series.source.file === undefined
          ? ` These campaigns name no file. With one that has the test, run: ${bisectOf(drop, series, 'FILE')}`
          : '';
      return `The commit changed from ${good} to ${bad}.${advice}`;
    }
  }
}

const sideText = ({ passed, judged, campaigns }: Drop['before']): string =>
  `${passed} of ${judged} in ${count(campaigns, 'campaign')}`;

export function explained(drop: FoundDrop, series: FoundSeries): Drop {
  const { before, after, good, bad, adjusted_p, rose_again, cause } = drop;
  const { test, arm, source } = series;
  const sentences = [
    `${test} with ${arm} dropped from ${sideText(before)} to ${sideText(after)} (${chance(adjusted_p)}), between ${good.campaign} and ${bad.campaign}.`,
    causeText(drop, series),
    ...(rose_again === null ? [] : [`It rose again with ${rose_again}.`]),
  ];
  const bisect = cause === 'commit' && source.file !== undefined ? bisectOf(drop, series, source.file) : null;
  return { ...drop, bisect, detail: sentences.join(' ') };
}
