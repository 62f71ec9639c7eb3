// What a bisection has found, in figures and in a sentence.

import type { BisectedCommit, Bisection, BisectionPlan } from '../bisect/schema.js';
import { firstOf } from '../common/text.js';
import { sum } from '../statistics/statistics.js';
import { type Search, searchOf } from './bisection-search.js';
import type { Outline } from './campaign.js';
import type { Ledger } from './ledger.js';

export const shortCommit = (commit: string): string => commit.slice(0, 10);

const titleOf = ({ commit, subject }: BisectedCommit): string => `${shortCommit(commit)} (${subject})`;

function commitsOf({ arms }: Outline, plan: BisectionPlan, { evidence, chances, skipped }: Search): BisectedCommit[] {
  return plan.commits.map(({ subject, sameFiles }, place) => {
    const passed = sum(evidence.map((counts) => counts[place]?.passed ?? 0));
    return {
      ...{ commit: arms[place]?.commit ?? '', subject, probability: place === 0 ? 0 : (chances[place] ?? 0) },
      ...{ passed, failed: sum(evidence.map((counts) => counts[place]?.judged ?? 0)) - passed },
      ...{ skipped: skipped.has(place), same_files: sameFiles },
    };
  });
}

/** Equally likely ones are all kept. */
function likeliest(commits: BisectedCommit[], wanted: number): BisectedCommit[] {
  const ranked = commits.filter(({ probability }) => probability > 0).sort((a, b) => b.probability - a.probability);
  let total = 0;
  const last = ranked.find(({ probability }) => {
    total += probability;
    return total >= wanted;
  });
  return ranked.filter(({ probability }) => probability >= (last?.probability ?? 0));
}

function passes(commits: BisectedCommit[]): string {
  const passed = sum(commits.map((one) => one.passed));
  return `${passed} of ${passed + sum(commits.map((one) => one.failed))}`;
}

function foundText(commits: BisectedCommit[], place: number, isReplay: boolean): string {
  const title = titleOf(commits[place] as BisectedCommit);
  return isReplay
    ? `The replay first changes at ${title}.`
    : `The first bad commit is ${title}. Before it, ${passes(commits.slice(0, place))} trials passed. From it on, ${passes(commits.slice(place))} did.`;
}

function sameText(commits: BisectedCommit[], isReplay: boolean): string {
  if (commits.length === 1) return 'The two ends install the same files.';
  if (isReplay) return 'No recording tells the two ends apart: each has the same result and verdict on both.';
  const [passed, failed] = [sum(commits.map((one) => one.passed)), sum(commits.map((one) => one.failed))];
  if (passed === 0)
    return `All ${failed} trials failed, so the good end is no better. Try an earlier --good, or check the test.`;
  return `The bad end is no worse than the good one, or only a little: ${passes(commits)} trials passed.`;
}

function openText(commits: BisectedCommit[], candidates: BisectedCommit[], answer: number[] | null): string {
  const names = firstOf(candidates.map(titleOf), 5);
  if (answer === null) return `It is not known yet which commit is the first bad one. The likeliest: ${names}.`;
  const skipped = firstOf(commits.flatMap((one) => (one.skipped ? shortCommit(one.commit) : [])));
  const doubt = answer.includes(0) ? 'The ends do not differ, or the' : 'The';
  return `${doubt} first bad commit is one of: ${names}. Only skipped commits could tell more (${skipped}). They do not build, or could not be judged.`;
}

export function bisectionOf(outline: Outline, plan: BisectionPlan, ledger: Ledger): Bisection {
  const search = searchOf(outline, plan, ledger);
  const {
    chances: [none = 0],
    answer,
  } = search;
  const commits = commitsOf(outline, plan, search);
  const isReplay = outline.tests[0]?.type === 'replay';
  const place = answer?.length === 1 && search.next() === null ? answer[0] : undefined;
  const candidates =
    place === 0 ? [] : likeliest(commits, answer?.includes(0) ? plan.confidence - none : plan.confidence);
  const facts = {
    candidates,
    trials: plan.chosen.length,
    good: plan.good,
    bad: plan.bad,
    no_difference: none,
    commits,
  };
  const confidence = candidates[0]?.probability ?? none;
  if (place === 0)
    return { state: 'no_difference', commit: null, confidence, detail: sameText(commits, isReplay), ...facts };
  if (place !== undefined) {
    const commit = commits[place]?.commit ?? null;
    return { state: 'found', commit, confidence, detail: foundText(commits, place, isReplay), ...facts };
  }
  const detail = openText(commits, candidates, answer?.length === 1 ? null : answer);
  return { state: ledger.endedAt === null ? 'running' : 'stopped', commit: null, confidence, detail, ...facts };
}
