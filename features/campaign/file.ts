import { closest, distance } from 'fastest-levenshtein';
import type * as Yaml from 'yaml';
import type * as z from 'zod';
import { type CampaignFile, campaignFileSchema, keysAt } from '../../domain/campaign/campaign-file.js';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import { readUserText } from '../../system/files/user-files.js';
import { isMergeKey, type RefuseNode, resolveAliases } from './aliases.js';

const MAX_MB = 2;
const MAX_FAULTS = 10;

export type Path = PropertyKey[];

export interface ParsedCampaign {
  content: CampaignFile;
  /** The error for a fault of one field. */
  refusal(path: Path, why: string, extras?: Record<string, unknown>): E2eError;
}

const fieldOf = (path: Path): string =>
  path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`))
    .join('')
    .slice(1) || 'the whole file';

function faultsOf(issue: z.core.$ZodIssue, typeAt: (path: Path) => unknown): [Path, string][] {
  if (issue.code !== 'unrecognized_keys') return [[issue.path, issue.message]];
  const known = keysAt(issue.path, typeAt(issue.path));
  return issue.keys.slice(0, MAX_FAULTS).map((key) => {
    const near = closest(key.toLowerCase(), known);
    const isNear = distance(key.toLowerCase(), near) <= Math.max(2, near.length / 3);
    return [
      [...issue.path, key],
      `is no key here. ${isNear ? `Did you mean "${near}"?` : `There are: ${known.join(', ')}`}`,
    ];
  });
}

/** The parser speaks to programmers of some slips that people often make. */
function syntaxFault({ code, message }: Yaml.YAMLError, lineText = ''): string {
  if (lineText.startsWith('```')) return "Markdown's ``` is no part of YAML. Remove the fence around the text";
  if (lineText.startsWith('//')) return 'a comment begins with "#"';
  if (/^[^:]*:\u00a0/.test(lineText)) return 'the colon is followed by a no-break space. Type a plain one';
  if (code === 'MULTIPLE_DOCS') return 'a second document begins here, and a file holds one campaign';
  if (code === 'BLOCK_AS_IMPLICIT_KEY')
    return 'a value runs into another key. Put text that holds ": " in quotes, or mend the indentation';
  if (message.startsWith('Implicit'))
    return 'expected "key: value", with a space after the colon. Text of several lines begins with "|" and is indented';
  return message;
}

/** The parser's own check compares each key with all before it, and does not say which key it means. */
function requireUniqueKeys({ isScalar, visit }: typeof Yaml, document: Yaml.Document, refuse: RefuseNode): void {
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const key of items.map((item) => item.key).filter(isScalar)) {
        if (seen.has(key.value)) refuse(key, `the key "${key.source}" is given twice`);
        seen.add(key.value);
      }
    },
  });
}

export async function readCampaignFile(file: string): Promise<ParsedCampaign> {
  const yaml = await import('yaml');
  const { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } = yaml;
  const invalid = (why: string, extras = {}): E2eError =>
    new E2eError('invalid_campaign', `${file} is no valid campaign: ${why}`, { ...extras, file });
  const lineCounter = new LineCounter();
  let document: ReturnType<typeof parseDocument>;
  let value: unknown;
  let line: number | undefined;
  const refuseAt = (offset: number, why: string): never => {
    line = lineCounter.linePos(offset).line;
    throw new Error(`line ${line}: ${why}`);
  };
  try {
    const text = readUserText(file, MAX_MB).replace(/\r\n?/g, '\n');
    document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, uniqueKeys: false });
    const [error] = document.errors;
    if (error) {
      const [offset] = error.pos;
      refuseAt(offset, syntaxFault(error, text.split('\n')[lineCounter.linePos(offset).line - 1]));
    }
    const refuseNode: RefuseNode = (node, why) => refuseAt(node.range?.[0] ?? 0, why);
    requireUniqueKeys(yaml, document, refuseNode);
    resolveAliases(yaml, document, refuseNode);
    value = document.toJS();
  } catch (error) {
    throw invalid(messageOf(error), { line });
  }

  // A map's own key comes before those that it merges.
  const pairIn = (node: unknown, name: PropertyKey): Yaml.Pair | undefined => {
    if (!isMap(node)) return undefined;
    const own = node.items.find(({ key }) => isScalar(key) && key.value === name);
    if (own) return own;
    const merged = node.items.flatMap(({ key, value }) =>
      isMergeKey(yaml, key) ? (isSeq(value) ? value.items : [value]) : [],
    );
    return merged.map((source) => pairIn(source, name)).find(Boolean);
  };
  const nodeAt = (path: Path): unknown =>
    path.reduce<unknown>(
      (node, key) => (isSeq(node) ? node.get(key, true) : pairIn(node, key)?.value),
      document.contents,
    );
  const typeAt = (path: Path): unknown => {
    const type = nodeAt([...path, 'type']);
    return isScalar(type) ? type.value : undefined;
  };
  // A field that is missing has the line of what should hold it.
  const lineOf = (path: Path): number => {
    const node = pairIn(nodeAt(path.slice(0, -1)), path.at(-1) ?? '')?.key ?? nodeAt(path);
    if (isNode(node) && node.range) return lineCounter.linePos(node.range[0]).line;
    return path.length === 0 ? 1 : lineOf(path.slice(0, -1));
  };
  const refuse = (faults: [Path, string][], extras = {}): E2eError => {
    const [[first = []] = []] = faults;
    const texts = faults.slice(0, MAX_FAULTS).map(([path, why]) => `line ${lineOf(path)}, ${fieldOf(path)}: ${why}`);
    return invalid(texts.join('; '), { ...extras, line: lineOf(first), field: fieldOf(first) });
  };
  const { data, error } = campaignFileSchema.safeParse(value, {
    error: ({ input }) => (input === undefined ? 'is missing' : input === null ? 'is empty' : undefined),
  });
  if (data) return { content: data, refusal: (path, why, extras) => refuse([[path, why]], extras) };
  // A misspelt key is what makes another one missing.
  const issues = error.issues.toSorted(
    (a, b) => Number(b.code === 'unrecognized_keys') - Number(a.code === 'unrecognized_keys'),
  );
  throw refuse(issues.slice(0, MAX_FAULTS).flatMap((issue) => faultsOf(issue, typeAt)));
}
