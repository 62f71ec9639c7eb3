// A bisection's probabilities as text.

import type { BisectedCommit, Bisection } from '../domain/bisect/schema.js';
import { shortCommit } from '../domain/campaign/bisection-result.js';
import { sum } from '../domain/statistics/statistics.js';
import { count } from './shared/words.js';
import { visible } from './text.js';
import { percent } from './wording.js';

const [BAR_WIDTH, SPARK_WIDTH] = [20, 32];
const LEVELS = '▁▂▃▄▅▆▇█';

export interface Row {
  /** Null for a stretch of unlikely commits that were not tried. */
  commit: BisectedCommit | null;
  label: string;
  probability: number;
  trials: string;
}

function trialsText({ passed, failed, skipped }: BisectedCommit): string {
  if (skipped) return 'skipped';
  return passed + failed === 0 ? '' : `${passed}/${passed + failed} passed`;
}

/** A row for each commit that is an end, has trials or is likely. The others are folded, so that a thousand still fit. */
export function rowsOfBisection({ commits }: Bisection): Row[] {
  const stretches: BisectedCommit[][] = [];
  const isShown = (commit?: BisectedCommit): boolean =>
    commit === undefined ||
    [commits[0], commits.at(-1)].includes(commit) ||
    commit.probability >= 0.02 ||
    trialsText(commit) !== '';
  for (const [place, commit] of commits.entries()) {
    if (isShown(commit) || isShown(commits[place - 1])) stretches.push([commit]);
    else stretches.at(-1)?.push(commit);
  }
  return stretches.map((stretch) => {
    const [commit] = stretch.length === 1 ? stretch : [];
    const probability = sum(stretch.map((one) => one.probability));
    if (!commit) return { commit: null, label: count(stretch.length, 'commit'), probability, trials: '' };
    return { commit, label: shortCommit(commit.commit), probability, trials: trialsText(commit) };
  });
}

export const confidenceText = ({ state, confidence, trials }: Bisection): string =>
  `${percent(confidence)} ${state === 'found' || state === 'no_difference' ? 'likely' : 'for the likeliest'}, after ${count(trials, 'trial')}`;

/** From the good end down to the bad one. */
export function bisectionLines(bisection: Bisection): string[] {
  const rows = rowsOfBisection(bisection).map(({ commit, label, probability, trials }, place) => {
    const bar = '█'.repeat(Math.round(probability * BAR_WIDTH)).padEnd(BAR_WIDTH, '·');
    const chance = place === 0 ? 'good' : percent(probability);
    const subject = visible(commit?.subject ?? '').slice(0, 60);
    return `${label.padEnd(11)} ${bar} ${chance.padStart(4)}  ${trials.padEnd(12)}  ${subject}`.trimEnd();
  });
  return [...rows, `${visible(bisection.detail)} (${confidenceText(bisection)})`];
}

/** One line for the progress view, as "▁▁▂█▁▁ 3f2a9c01d4 at 63%". */
export function standingText({ commits, candidates: [likeliest], no_difference }: Bisection): string {
  const chances = commits.slice(1).map(({ probability }) => probability);
  const step = Math.max(1, Math.ceil(chances.length / SPARK_WIDTH));
  const spark = Array.from({ length: Math.ceil(chances.length / step) }, (_, at) => {
    const chance = sum(chances.slice(at * step, (at + 1) * step));
    return LEVELS[Math.round(Math.sqrt(chance) * (LEVELS.length - 1))];
  }).join('');
  return likeliest && likeliest.probability >= no_difference
    ? `${spark} ${shortCommit(likeliest.commit)} at ${percent(likeliest.probability)}`
    : `${spark} no difference at ${percent(no_difference)}`;
}
