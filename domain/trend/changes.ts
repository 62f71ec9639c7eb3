// What changed from campaign to campaign, apart from the commit.
import { firstOf } from '../common/text.js';
import type { Observation } from './observations.js';
import type { Change } from './trend-schema.js';

const ARM_MODELS = { model: "the arm's model", workerModel: "the arm's worker_model" } as const;

/** Notes a value, and gives the last one known if that was another. */
type Replace = (key: string, value: string) => string | undefined;

function setupChanges({ aspects, arm }: Observation, replace: Replace): Change[] {
  const changed = (kind: Change['kind'], key: string, subject: string, value: string): Change[] => {
    const old = replace(key, value);
    return old === undefined ? [] : [{ kind, detail: `${subject} changed from ${old} to ${value}` }];
  };
  const seen = [...aspects].flatMap(([key, { subject, values, setBy }]) =>
    changed(setBy ? 'model' : 'version', key, subject, values.join(', ')),
  );
  // Attempts of earlier releases have no setup.
  const written = (['model', 'workerModel'] as const).flatMap((field) =>
    changed('model', `arm ${field}`, ARM_MODELS[field], arm[field] ?? 'the default'),
  );
  const all = seen.some(({ kind }) => kind === 'model') ? seen : [...written, ...seen];
  return [...new Map(all.map((change) => [change.detail, change])).values()];
}

function testChanges({ definitions, isDataset, outline }: Observation, replace: Replace): Change[] {
  const edited = [...definitions].flatMap(([name, digest]) => (digest && replace(`test ${name}`, digest) ? name : []));
  const changes: (Change | false)[] = [
    edited.length > 0 && {
      kind: 'test',
      detail: isDataset ? `the definition of ${firstOf(edited, 3)} changed` : "the test's definition changed",
    },
    replace('instances', JSON.stringify([...definitions.keys()].sort())) !== undefined && {
      kind: 'instances',
      detail: `the choice of instances changed, to ${definitions.size}`,
    },
    replace('limits', JSON.stringify({ ...outline.limits, unrecorded: undefined })) !== undefined && {
      kind: 'limits',
      detail: "the campaign's limits or user_config changed",
    },
  ];
  return changes.flatMap((change) => change || []);
}

/** For each observation of a series. A campaign that does not show a value, such as a version, changes nothing. */
export function changesAlong(observations: Observation[]): Change[][] {
  const known = new Map<string, string>();
  const replace: Replace = (key, value) => {
    const old = known.get(key);
    known.set(key, value);
    return old === value ? undefined : old;
  };
  return observations.map((one) => [...setupChanges(one, replace), ...testChanges(one, replace)]);
}
