import { closest, distance } from 'fastest-levenshtein';
import type { YAMLError } from 'yaml';
import type * as z from 'zod';
import { type CampaignFile, campaignFileSchema, keysAt } from '../../domain/campaign/campaign-file.js';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import { readUserText } from '../../system/files/user-files.js';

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
  return issue.keys.map((key) => {
    const near = closest(key.toLowerCase(), known);
    const isNear = distance(key.toLowerCase(), near) <= Math.max(2, near.length / 3);
    return [
      [...issue.path, key],
      `is no key here. ${isNear ? `Did you mean "${near}"?` : `There are: ${known.join(', ')}`}`,
    ];
  });
}

/** The parser speaks to programmers of some slips that people often make. */
function syntaxFault({ code, message }: YAMLError): string {
  if (code === 'MULTIPLE_DOCS') return 'a second document begins here, and a file holds one campaign';
  if (code === 'BLOCK_AS_IMPLICIT_KEY')
    return 'a value runs into another key. Put text that holds ": " in quotes, or mend the indentation';
  if (message.startsWith('Implicit'))
    return 'expected "key: value", with a space after the colon. Text of several lines begins with "|" and is indented';
  return message;
}

export async function readCampaignFile(file: string): Promise<ParsedCampaign> {
  const { isMap, isNode, isScalar, LineCounter, parseDocument } = await import('yaml');
  const invalid = (why: string, extras = {}): E2eError =>
    new E2eError('invalid_campaign', `${file} is no valid campaign: ${why}`, { ...extras, file });
  const lineCounter = new LineCounter();
  let document: ReturnType<typeof parseDocument>;
  let value: unknown;
  let line: number | undefined;
  try {
    const text = readUserText(file, MAX_MB).replace(/\r\n?/g, '\n');
    document = parseDocument(text, { lineCounter, prettyErrors: false });
    const [error] = document.errors;
    line = error && lineCounter.linePos(error.pos[0]).line;
    if (error) throw new Error(`line ${line}: ${syntaxFault(error)}`);
    value = document.toJS();
  } catch (error) {
    throw invalid(messageOf(error), { line });
  }

  // A field that is missing has the line of what should hold it.
  const lineOf = (path: Path): number => {
    const parent = document.getIn(path.slice(0, -1), true);
    const key = isMap(parent)
      ? parent.items.find((item) => isScalar(item.key) && item.key.value === path.at(-1))?.key
      : undefined;
    const node = key ?? document.getIn(path, true);
    if (isNode(node) && node.range) return lineCounter.linePos(node.range[0]).line;
    return path.length === 0 ? 1 : lineOf(path.slice(0, -1));
  };
  const refuse = (faults: [Path, string][], extras = {}): E2eError => {
    const [[first = []] = []] = faults;
    const texts = faults.slice(0, MAX_FAULTS).map(([path, why]) => `line ${lineOf(path)}, ${fieldOf(path)}: ${why}`);
    return invalid(texts.join('; '), { ...extras, line: lineOf(first), field: fieldOf(first) });
  };
  const { data, error } = campaignFileSchema.safeParse(value, {
    error: ({ input }) => (input === undefined ? 'is missing' : undefined),
  });
  if (data) return { content: data, refusal: (path, why, extras) => refuse([[path, why]], extras) };
  // A misspelt key is what makes another one missing.
  const issues = error.issues.toSorted(
    (a, b) => Number(b.code === 'unrecognized_keys') - Number(a.code === 'unrecognized_keys'),
  );
  throw refuse(issues.flatMap((issue) => faultsOf(issue, (path) => document.getIn([...path, 'type']))));
}
