// Concorde's error chains. Each link says what failed at one level, and its causes say why.
import * as z from 'zod';

export const linkEvidenceSchema = z.array(z.object({ kind: z.string(), ref: z.string(), detail: z.string() }));

export interface Link {
  /** Who says it, such as `operation`, `workers` for the harness, or `worker` for the model. */
  level?: string;
  code: string;
  detail: string;
  /** For an exception, `raised-at` gives its file and line, and `traceback` a file that holds that. */
  evidence?: z.infer<typeof linkEvidenceSchema>;
  causes: Link[];
}

/** Leaves out the fields that nothing of ours reads. */
export const linkSchema: z.ZodType<Link> = z
  .object({
    level: z.string().optional().catch(undefined),
    code: z.string(),
    detail: z.string().catch(''),
    evidence: linkEvidenceSchema.min(1).optional().catch(undefined),
    get causes() {
      return z.array(linkSchema).catch([]);
    },
  })
  .meta({ id: 'link' });

/** Null for anything that is no link. */
export const linkOf = (value: unknown): Link | null => linkSchema.safeParse(value).data ?? null;

/** Each way from a link down to one that has no cause. */
export const pathsOf = (link: Link): Link[][] =>
  link.causes.length === 0 ? [[link]] : link.causes.flatMap(pathsOf).map((path) => [link, ...path]);

export const deepestOf = (link: Link): Link => (link.causes[0] ? deepestOf(link.causes[0]) : link);

export const tracebacksOf = (link: Link): string[] =>
  (link.evidence ?? []).flatMap(({ kind, ref }) => (kind === 'traceback' ? ref : []));
