// Each test with each arm over the campaigns, and where its rate dropped.

import { groupBy } from '../common/lists.js';
import { type ChangePoint, changePoints, pooled } from '../statistics/change-points.js';
import { LEVEL } from '../statistics/statistics.js';
import { changesAlong } from './changes.js';
import type { Observation } from './observations.js';
import type { Change, Drop, Point, Series } from './trend-schema.js';

/** A drop before it is put into words. */
export type FoundDrop = Omit<Drop, 'bisect' | 'detail'>;

export interface FoundSeries extends Omit<Series, 'drops'> {
  drops: FoundDrop[];
  /** The file that it was last read from, and whether that had several arms. */
  source: { file: string | undefined; hasArms: boolean };
}

/** While a campaign runs, the trials that end early, as failures often do, are overrepresented. */
const counts = ({ sample, point }: Observation): boolean => sample.size > 0 && point.state !== 'running';

/** Arms go by name. One that is always its campaign's only arm may change its name, as when that is a commit. */
function groupSeries(observations: Observation[]): [Observation, ...Observation[]][] {
  const named = new Set(observations.flatMap(({ arm, outline }) => (outline.arms.length > 1 ? arm.name : [])));
  const keyOf = ({ test, isDataset, arm }: Observation): string =>
    JSON.stringify([test, isDataset, named.has(arm.name) ? arm.name : null, arm.commit === null]);
  return [...groupBy(observations, keyOf).values()];
}

function causeOf(good: Point, bad: Point, changes: Change[]): Drop['cause'] {
  if (changes.length > 0) return 'other_change';
  if (bad.commit === null) return 'no_concorde';
  if (good.commit === bad.commit) return 'same_commit';
  return good.working_tree || bad.working_tree ? 'working_tree' : 'commit';
}

function dropsIn(observations: Observation[], points: Point[], searched: number): FoundDrop[] {
  const places = observations.flatMap((one, place) => (counts(one) ? place : []));
  const samples = observations.filter(counts).map(({ sample }) => sample);
  const pointAt = (index: number): Point => points[places[index] as number] as Point;
  const sideOf = (from: number, to: number): Drop['before'] => ({
    ...pooled(samples.slice(from, to)),
    campaigns: to - from,
  });
  const found = changePoints(samples, LEVEL / searched);
  const dropOf = ({ at, earliest, latest, p }: ChangePoint, index: number): FoundDrop => {
    const [from, to] = [found[index - 1]?.at ?? 0, found[index + 1]?.at ?? samples.length];
    const [good, bad] = [pointAt(earliest - 1), pointAt(latest)];
    const changes = points
      .slice(points.indexOf(good) + 1, points.indexOf(bad) + 1)
      .flatMap((point) => point.changes)
      // Each instance is compared only with itself.
      .filter(({ kind }) => kind !== 'instances');
    const rise = found.slice(index).find(({ isDrop }) => !isDrop);
    return {
      campaign: pointAt(at).campaign,
      before: sideOf(from, at),
      after: sideOf(at, to),
      adjusted_p: p * searched,
      good: { campaign: good.campaign, commit: good.commit },
      bad: { campaign: bad.campaign, commit: bad.commit },
      cause: causeOf(good, bad, changes),
      changes,
      rose_again: rise ? pointAt(rise.at).campaign : null,
    };
  };
  return found.flatMap((change, index) => (change.isDrop ? dropOf(change, index) : []));
}

/** The observations come oldest first. The series share one level, so pass all that will be read together. */
export function seriesOf(observations: Observation[]): FoundSeries[] {
  const groups = groupSeries(observations);
  const searched = groups.filter((group) => group.filter(counts).length > 1).length;
  return groups.map((group) => {
    const changes = changesAlong(group);
    const points = group.map(({ point }, index) => ({ ...point, changes: changes[index] ?? [] }));
    const { test, arm, isDataset, outline } = group.at(-1) as Observation;
    const file = group.findLast((one) => one.outline.file !== undefined)?.outline.file;
    return {
      ...{ test, arm: arm.name, dataset: isDataset, points, drops: dropsIn(group, points, searched) },
      source: { file, hasArms: outline.arms.length > 1 },
    };
  });
}
