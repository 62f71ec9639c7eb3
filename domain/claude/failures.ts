// What made a turn of Claude Code, or an agent of a workflow, fail.
import { type JsonObject, textOrNull } from '../common/json.js';
import { amountOf } from './spending.js';

/** How Claude Code names a failure: by its own word, the API's status, and a text. */
export interface Failure {
  word: string;
  status: number | null;
  text: string;
  /** The provider failed or refused. A conversation that outgrew the model is not its doing. */
  ofApi: boolean;
}

export const OVERFLOW = 'prompt_too_long';
export const TOO_MUCH_OUTPUT = 'max_output_tokens';

export const brief = (value: unknown): string => (textOrNull(value) ?? '').slice(0, 500);

/** By the `api_error` or the `terminal_reason` of a result. */
const OWN_WORDS = new Map([
  ['prompt_too_long', OVERFLOW],
  ['request_too_large', OVERFLOW],
  ['blocking_limit', OVERFLOW],
  ['max_output_tokens', TOO_MUCH_OUTPUT],
]);

/** An agent's failure is only a sentence. These are the words that a result gives for the same sentences. */
const SENTENCES: [RegExp, string][] = [
  [/^(Prompt is too long|Request too large)/, OVERFLOW],
  [/output token maximum|context window limit/, TOO_MUCH_OUTPUT],
  [/anthropic\.com\/legal\/aup/, 'refusal'],
  [/^Credit balance is too low/, 'billing_error'],
  [/^You've (hit|reached) your .*limit/, 'rate_limit'],
  [/^There's an issue with the selected model/, 'model_not_found'],
  [/^(Failed to authenticate|Invalid API key|Not logged in)|run \/login/, 'authentication_failed'],
  [/^Request timed out/, 'server_error'],
];

const wordOf = (sentence: string): string | undefined => SENTENCES.find(([pattern]) => pattern.test(sentence))?.[1];

function apiFailure(word: string, status: number | null, text: string): Failure {
  const named = Number(/API Error:? \(?(\d{3})/.exec(text)?.[1]) || null;
  return { word, status: status ?? named, text, ofApi: !OWN_WORDS.has(word) };
}

/** Null unless the provider caused it. `isLimitReached` says that the login has met its usage limit. */
export function providerFailureOf({ label, error }: JsonObject, isLimitReached: boolean): Failure | null {
  const sentence = brief(error);
  if (sentence === '') return null;
  const word = wordOf(sentence) ?? (sentence.includes('API Error') ? '' : isLimitReached ? 'rate_limit' : null);
  const failure = word === null ? null : apiFailure(word, null, `the agent "${brief(label)}" got ${sentence}`);
  return failure?.ofApi ? failure : null;
}

/** Of a result that is an error. `errorWord` is the `error` of the message before it. */
export function failureOf(result: JsonObject, errorWord: string): Failure {
  const [subtype, reason] = [brief(result.subtype), brief(result.terminal_reason)];
  const text = brief(result.result) || (Array.isArray(result.errors) ? brief(result.errors[0]) : '') || subtype;
  const status = amountOf(result.api_error_status);
  const own = subtype.startsWith('error_max_')
    ? subtype
    : (OWN_WORDS.get(brief(result.api_error)) ?? OWN_WORDS.get(reason));
  if (own) return { word: own, status, text, ofApi: false };
  if (result.stop_reason === 'refusal') return apiFailure('refusal', status, text);
  if (reason === 'api_error' || status !== null || errorWord !== '' || text.startsWith('API Error')) {
    // Versions without those fields give an overflow this word.
    const isVague = ['', 'invalid_request'].includes(errorWord);
    return apiFailure((isVague && wordOf(text)) || errorWord, status, text);
  }
  return { word: reason.startsWith('aborted') ? 'aborted' : subtype, status, text, ofApi: false };
}
