import * as z from 'zod';

const text = z.string().regex(/\S/, 'must not be empty');

/** Relative, and with no part that could lead out of a repository or into its Git folder. */
const INNER_PATH = /^(?!\/)(?!(.*\/)?(\.\.|\.[gG][iI][tT])(\/|$))[^\0\r\n]*$/;
const innerPath = text.regex(INNER_PATH, 'must be a relative path without ".." or ".git"');

export const withPlainLineEnds = (value: string): string => value.replaceAll('\r\n', '\n');

const editSchema = z
  .object({
    file: innerPath.describe("A file of Concorde, from the checkout's root."),
    old: text.describe('Text that occurs in the file exactly once.'),
    new: z.string().describe('What replaces it. It must not contain the old text.'),
  })
  .refine((edit) => !withPlainLineEnds(edit.new).includes(withPlainLineEnds(edit.old)), {
    path: ['new'],
    error: 'must not contain `old`, or the fault could be injected twice',
  });
export type Edit = z.infer<typeof editSchema>;

export const scenarioSchema = z
  .object({
    name: text.describe("The file's name without .json."),
    description: text,
    project: z.object({
      repository: text.describe('owner/name on GitHub.'),
      rev: text.describe('A tag, a branch or a commit.'),
    }),
    fault: z.object({
      summary: text,
      edits: z
        .array(editSchema)
        .min(1, 'must hold an edit')
        .describe('Applied in order, each to the result of the last.'),
    }),
    prompt: text.describe("A developer's ordinary request, which leads the session into the fault."),
    expect: z.object({
      types: z.array(z.enum(['bug', 'gap', 'limitation'])).min(1, 'must hold a type'),
      basis: z.array(text).describe("Phrases that one report's basis must all contain, in any case."),
      unchanged: z.array(innerPath).describe('Files and folders of the project that only a workaround would change.'),
    }),
  })
  .meta({ title: 'A dogfood scenario' });
export type Scenario = z.infer<typeof scenarioSchema>;

export const scenarioJsonSchema = (): unknown => z.toJSONSchema(scenarioSchema, { io: 'input', target: 'draft-7' });

/** A field's name as errors give it, such as `project.rev` or `edit 0: old`. */
export function fieldName(path: PropertyKey[]): string {
  const [first, second, index, ...rest] = path.map(String);
  if (first === 'fault' && second === 'edits' && index) return [`edit ${index}`, ...rest].join(': ');
  return path.join('.') || 'the whole file';
}

export const TODO = 'TODO:';

/** The fields that `dogfood new` left to fill in, and that no session can do without. */
export function unfinishedFields({ project, prompt }: Scenario): string[] {
  const fields = { 'project.repository': project.repository, 'project.rev': project.rev, prompt };
  return Object.entries(fields).flatMap(([name, value]) => (value.trimStart().startsWith(TODO) ? name : []));
}

/** Those, and every other field with the mark. An edit may well quote one from the code. */
export function leftoverFields(scenario: Scenario): string[] {
  const { description, fault, expect } = scenario;
  const lists = (['basis', 'unchanged'] as const).flatMap((name) =>
    expect[name].map((value, index) => [`expect.${name}.${index}`, value] as const),
  );
  const others = [['description', description], ['fault.summary', fault.summary], ...lists] as const;
  return [...unfinishedFields(scenario), ...others.flatMap(([name, value]) => (value.includes(TODO) ? name : []))];
}
