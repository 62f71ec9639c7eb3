// What a trial ran with, beside what its campaign's file says, and where trials differ in that.
import * as z from 'zod';

export const setupSchema = z.object({
  /** Those of its sessions' own conversations. */
  models: z.array(z.string()),
  /** The further ones of their subagents and step agents. The subject chooses these, so they are not compared. */
  agentModels: z.array(z.string()),
  /** By Operation and worker, since each may have its own. */
  workerModels: z.record(z.string(), z.array(z.string())),
  /** By program, for those that it ran. One that changed meanwhile reads `1.0 and 1.1`. */
  versions: z.record(z.string(), z.string()),
});
export type Setup = z.infer<typeof setupSchema>;

/** An arm, with the models that its campaign's file gives it, and the setups of its judged trials. */
export interface ArmSetups {
  name: string;
  model: string | null;
  workerModel: string | null;
  setups: Setup[];
}

/** One thing that trials should have in common. */
interface Aspect {
  subject: string;
  /** Each value that a trial had. A trial that did not come to use the thing has none. */
  values: string[];
  /** The field of an arm that sets it. */
  setBy?: 'model' | 'workerModel';
}

export const distinct = (values: string[]): string[] => [...new Set(values)].sort();

export function aspectsOf(setups: Setup[]): Map<string, Aspect> {
  const aspects = new Map<string, Aspect>();
  const note = (key: string, used: string[], aspect: Omit<Aspect, 'values'>): void => {
    const earlier = aspects.get(key)?.values ?? [];
    if (used.length > 0) aspects.set(key, { ...aspect, values: distinct([...earlier, used.join(' and ')]) });
  };
  for (const { models, workerModels, versions } of setups) {
    note('model', models, { subject: "the sessions' model", setBy: 'model' });
    for (const [role, used] of Object.entries(workerModels))
      note(`worker ${role}`, used, { subject: "the workers' model", setBy: 'workerModel' });
    for (const [program, used] of Object.entries(versions))
      note(`version ${program}`, [used], { subject: `the version of ${program}` });
  }
  return aspects;
}

const changesIn = ({ name, setups }: ArmSetups): string[] =>
  [...aspectsOf(setups).values()]
    .filter(({ values }) => values.length > 1)
    .map(({ subject, values }) => `The trials of ${name} differ in ${subject}: ${values.join(', ')}.`);

function differencesBetween(baseline: ArmSetups, candidate: ArmSetups): string[] {
  const others = aspectsOf(candidate.setups);
  return [...aspectsOf(baseline.setups)].flatMap(([key, { subject, values, setBy }]) => {
    const [ours, theirs] = [values.join(', '), others.get(key)?.values.join(', ')];
    const isIntended = setBy !== undefined && baseline[setBy] !== candidate[setBy];
    return theirs === undefined || theirs === ours || isIntended
      ? []
      : `${candidate.name} and ${baseline.name} differ in ${subject}: ${theirs} against ${ours}.`;
  });
}

/** Of what changed within an arm, and of what the sides of a pair differ in although no campaign file says so. */
export const setupWarnings = (arms: ArmSetups[], pairs: [baseline: ArmSetups, candidate: ArmSetups][]): string[] => [
  ...new Set([...arms.flatMap(changesIn), ...pairs.flatMap((pair) => differencesBetween(...pair))]),
];
