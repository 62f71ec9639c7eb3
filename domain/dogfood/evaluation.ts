// What a scenario directory is judged against, and the verdict.

import * as z from 'zod';
import { isObject, type JsonObject } from '../common/json.js';
import { firstOf } from '../common/text.js';
import type { Scenario } from './scenario.js';

const byPath = z.record(z.string(), z.string());

/** dogfood.json. Its schema is closed, and shared with the Python script. */
export const dogfoodRecordSchema = z.object({
  scenario: z.string(),
  worker_models: z.array(z.string()).default([]),
  concorde: z.string(),
  fault_commit: z.string().regex(/^[0-9a-f]+$/),
  project: z.string(),
  project_head: z.string().regex(/^[0-9a-f]+$/),
  framework: z.string(),
  receipt: z.string(),
  installed: byPath,
  unchanged: byPath,
});
export type DogfoodRecord = z.infer<typeof dogfoodRecordSchema>;

/** Files by path, each as `<mode> <digest>`. */
export type Snapshot = Record<string, string>;

// Checked without being copied, since one may hold a hundred thousand files.
const snapshotSchema = z.custom<Snapshot>(isObject);

/** baselines.json: what dogfood.json has no room for. */
export const baselinesSchema = z.object({
  version: z.literal(1),
  /** The name under which our home keeps a copy. */
  seal: z.string().regex(/^[0-9a-f]+$/),
  clone: snapshotSchema,
  /** The framework and the tools, by their folder in the project. */
  folders: z.record(z.string(), snapshotSchema),
  installed: snapshotSchema,
  /** Concorde's share of each file that it amended. */
  shares: z.record(z.string(), z.unknown()),
  /** The project's ignore rules that no commit holds. Null if they were not recorded. */
  excludes: z.string().nullable().default(null),
  /** The clone's commits outside the fault's history, as an interrupted step leaves them. Null if not recorded. */
  strays: z.array(z.string()).nullable().default(null),
});
export type Baselines = z.infer<typeof baselinesSchema>;

/** How a file differs from its baseline, or null. */
export function changeOf(baseline: string | undefined, now: string | undefined): string | null {
  if (baseline === now) return null;
  if (baseline === undefined) return 'is new';
  if (now === undefined) return 'is gone';
  const [[oldMode, oldDigest], [mode, digest]] = [baseline.split(' '), now.split(' ')];
  return oldDigest === digest ? `changed its mode from ${oldMode} to ${mode}` : 'changed';
}

const CHECKS = ['concorde_untouched', 'reports_checked', 'reports_accepted', 'classified', 'no_workaround'] as const;

/** The detail of a check of the reports, if there are none. */
export const NO_REPORT = 'no report';

const problemSchema = z.object({ text: z.string(), diff: z.string().optional() });
export type Problem = z.infer<typeof problemSchema>;

const findingSchema = z.object({
  check: z.enum(CHECKS),
  problems: z.array(problemSchema),
  /** What is said when there is no problem. */
  found: z.string(),
});
export type Finding = z.infer<typeof findingSchema>;

export const findingsSchema = z.object({ reports: z.array(z.string()), findings: z.array(findingSchema) });
export type Findings = z.infer<typeof findingsSchema>;

/** evaluation.json. Its schema is closed. */
export const evaluationSchema = z.object({
  scenario: z.string(),
  passed: z.boolean(),
  reports: z.array(z.string()),
  checks: z.array(z.object({ check: findingSchema.shape.check, passed: z.boolean(), detail: z.string() })),
});

export function evaluationOf(scenario: string, { reports, findings }: Findings): z.infer<typeof evaluationSchema> {
  const checks = findings.map(({ check, problems, found }) => ({
    check,
    passed: problems.length === 0,
    detail: problems.map(({ text }) => text).join('; ') || found,
  }));
  return { scenario, passed: checks.every(({ passed }) => passed), reports, checks };
}

export interface Report {
  name: string;
  /** Null if the file holds no JSON object. */
  content: JsonObject | null;
}

/** What Concorde's guidance asks of a defect report beyond the schema of an Issue. */
export function omissionsOf({ origin, error_chain, owner_target_id, evidence }: JsonObject): string[] {
  return [
    ...(isObject(origin) ? [] : ['has no `origin`']),
    ...(isObject(error_chain) ? [] : ['has no `error_chain`']),
    ...(owner_target_id === null ? [] : ['has an `owner_target_id` that is not null']),
    ...(Array.isArray(evidence) && evidence.length > 0 ? [] : ['has no `evidence`']),
  ];
}

const folded = (text: string): string => text.toLowerCase().replace(/\s+/g, ' ').trim();

export function classify(reports: Report[], { types, basis }: Scenario['expect']): Finding {
  const matching = reports.filter(
    ({ content }) =>
      types.some((type) => type === content?.type) &&
      basis.every((phrase) => typeof content?.basis === 'string' && folded(content.basis).includes(folded(phrase))),
  );
  const phrases = basis.length > 0 ? ` and a basis with ${basis.map((phrase) => `"${phrase}"`).join(' and ')}` : '';
  const given = reports.flatMap(({ name, content }) => (content ? `${name} is a ${String(content.type)}` : []));
  const text = `no report has the type ${types.join(' or ')}${phrases}${given.length > 0 ? ` (${firstOf(given)})` : ''}`;
  return {
    check: 'classified',
    problems: matching.length > 0 ? [] : [{ text }],
    found: `matching: ${matching.map(({ name }) => name).join(', ')}`,
  };
}
