// How what a model is told in one turn differs from what the recorded one was told.
import { firstPrompt, ofKind, type Told, type Turn } from '../recording/conversation.js';
import { DIRECTORY, markOf } from '../recording/places.js';
import { withoutRetry } from '../recording/relay.js';
import { masked, type Pairs } from '../recording/values.js';

export interface Mismatch {
  what: string;
  diff: string;
}

/** Instructions from above the project are the machine's, and not Concorde's. */
const isCompared = ({ kind, id = '' }: Told): boolean =>
  kind === 'result' || (kind === 'context' && (id.startsWith(markOf(DIRECTORY)) || id.startsWith('its ')));

function toolOf({ id }: Told, before: Turn | null): string {
  const call = before?.answer.find((block) => block.type === 'tool_use' && block.id === id);
  return call?.type === 'tool_use' ? call.name : 'a tool';
}

const titleOf = (told: Told, before: Turn | null): string =>
  told.kind === 'context'
    ? (told.id ?? '').replace(`${markOf(DIRECTORY)}/`, '')
    : `the result of ${toolOf(told, before)}`;

/** They search several files at once, and give what they find in any order. */
const SEARCHES = ['grep', 'find', 'Grep', 'Glob'];
const AT_LIMIT = /limit reached|Results are truncated|results with pagination/;

function comparable(text: string, tool: string): string {
  if (!SEARCHES.includes(tool)) return withoutRetry(text);
  return AT_LIMIT.test(text) ? '(some of many matches)' : text.split('\n').sort().join('\n');
}

/** Concorde quotes a provider's error to its worker, and the agent words the replayed one a little otherwise. */
function withoutError(text: string, before: Turn | null): string {
  const words = before?.failure?.message.split(/["\\\n]/)[0]?.slice(0, 40);
  return text
    .split('\n')
    .filter((line) => !words || !line.includes(words))
    .join('\n');
}

const joined = (told: Told[]): string => told.map(({ text }) => withoutRetry(text)).join('\n');

/**
 * `before` is the turn whose answer made the calls. After a failed request, what that one held is sent again, so only
 * the last prompts count then.
 */
export function mismatchesIn(pairs: Pairs, recorded: Told[], now: Told[], before: Turn | null): Mismatch[] {
  const [prompts, sent] = [ofKind(recorded, 'prompt'), ofKind(now, 'prompt')];
  const partnerOf = ({ kind, id }: Told): Told | undefined => now.find((one) => one.kind === kind && one.id === id);
  // Claude Code may send a tool's result and the text that follows it as one.
  const words = (told: Told[]): string =>
    masked(joined([...ofKind(told, 'result'), ...ofKind(told, 'prompt')])).replace(/\s+/g, '');
  const isJoined = prompts.length > sent.length && words(recorded) === words(now);
  const [all, prompt] = [before?.failure ? sent.slice(-prompts.length || sent.length) : sent, joined(prompts)];
  // Later on, Claude Code sends its contexts again at points of its own choosing.
  const added = before ? [] : now.filter((one) => !recorded.some(({ id }) => id === one.id));
  const compared = [
    ...[...recorded, ...added.map((one) => ({ ...one, text: '' }))].filter(isCompared).map((one) => {
      const [old, own] = [one, partnerOf(one)].map((told) => comparable(told?.text ?? '', toolOf(one, before)));
      return [titleOf(one, before), old ?? '', own ?? ''] as const;
    }),
    ['the prompt', withoutError(prompt, before), withoutError(joined(all), before)] as const,
  ];
  const mismatches = compared.flatMap(([what, old, own]) => {
    const diff = pairs.compare(old, own);
    return diff === null ? [] : { what: `${what} differs`, diff };
  });
  return isJoined ? [] : mismatches;
}

/** Of several recorded conversations with one role: the first that was told the same, or else the most alike. */
export function closest<Candidate>(
  candidates: Candidate[],
  toldOf: (candidate: Candidate) => Told[],
  now: Told[],
): Candidate | undefined {
  if (candidates.length < 2) return candidates[0];
  const linesOf = (told: Told[]): Set<string> => new Set(masked(withoutRetry(firstPrompt(told))).split('\n'));
  const lines = linesOf(now);
  const distances = candidates.map((candidate) => {
    const own = linesOf(toldOf(candidate));
    return own.size + lines.size - 2 * [...own].filter((line) => lines.has(line)).length;
  });
  return candidates[distances.indexOf(Math.min(...distances))];
}
