// A replay gives the same result every time, so one trial halves the commits that are left.
import type { Probe } from './schema.js';

export interface Halving {
  /** As those of a posterior. */
  chances: number[];
  /** The trials whose results it needs now. */
  needed: Probe[];
}

/** It has passed if it is the same as its recording. `replayPassed` is the verdict of the command that it replays. */
type Outcome = { status: string; replayPassed?: boolean };

type OutcomeOf = (probe: Probe) => Outcome | undefined;

/** A harmless commit may change a replay too, so a change of the replayed command's verdict is looked for first. */
const TRAITS = [({ replayPassed }: Outcome) => replayPassed, ({ status }: Outcome) => status === 'passed'];

const evenOver = (commits: number, isPossible: (first: number) => boolean): number[] => {
  const possible = Array.from({ length: commits }, (_, first) => isPossible(first));
  return possible.map((is) => Number(is) / possible.filter(Boolean).length);
};

function halve(commits: number, usable: Probe[], isAsBefore: (probe: Probe) => boolean | undefined): Halving {
  const bad = usable.find((probe) => isAsBefore(probe) === false)?.commit ?? commits;
  const good = usable.findLast((probe) => probe.commit < bad && isAsBefore(probe))?.commit ?? 0;
  const distance = ({ commit }: Probe): number => Math.abs(commit - (good + bad) / 2);
  const between = usable.filter(({ commit }) => commit > good && commit < bad);
  return {
    chances: evenOver(commits, (first) => first > good && first <= bad),
    needed: between.sort((a, b) => distance(a) - distance(b)).slice(0, 1),
  };
}

/** `usable` has each recording's possible trials, from the good end on. The first that tells its ends apart is followed. */
export function halvingOf(commits: number, usable: Probe[][], outcomeOf: OutcomeOf): Halving {
  const ends = usable.flatMap((own) => (own.length > 1 ? [own[0], own.at(-1)] : []) as Probe[]);
  const needed = ends.filter((probe) => outcomeOf(probe) === undefined);
  if (needed.length > 0) return { chances: evenOver(commits, () => true), needed };
  for (const traitOf of TRAITS)
    for (const own of usable) {
      const traitAt = (probe: Probe | undefined): boolean | undefined => {
        const outcome = probe && outcomeOf(probe);
        return outcome && Boolean(traitOf(outcome));
      };
      const before = traitAt(own[0]);
      if (traitAt(own.at(-1)) === before) continue;
      return halve(commits, own, (probe) => (outcomeOf(probe) ? traitAt(probe) === before : undefined));
    }
  const places = ends.map(({ commit }) => commit);
  const [first, last] = [Math.min(...places), Math.max(...places)];
  return { chances: evenOver(commits, (commit) => commit <= first || commit > last), needed: [] };
}
