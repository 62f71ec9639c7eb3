export type Environment = Record<string, string>;

const SECRET_NAME = /((^|_)(KEY|AUTH|AUTHORIZATION|HEADERS)|APIKEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_|$)/i;
// These name where a secret or a setting is, as in SSH_AUTH_SOCK or GIT_CONFIG_KEY_0.
const POINTER_NAME = /_(FILE|PATH|DIR|SOCK|URL|NAME)$|^GIT_CONFIG_KEY_/i;
const URL_PASSWORD = /\/\/[^/\s:@]*:([^/\s@]+)@/;
const BASE64_KEY = /^(?=.*[A-Z])(?=.*\d)[A-Za-z\d+/]{40,}={0,2}$/;
// As in "Authorization: Bearer …" or "X-Api-Key: …", where the last word may turn up alone.
const HEADER_SECRET = /(?:\b(?:Bearer|Basic) +|(?:key|token|secret)[:=] *)([^\s,]+)/gi;
// A short value or a plain word, such as the password "postgres", would be found in texts that give nothing away.
const COMMONPLACE = /^(.{0,7}|[a-z]{0,15})$/s;
/** The fields that hold a program's own words. All others are paths, ids and codes, which must stay usable. */
const FREE_TEXT = new Set([
  ...['detail', 'stdout', 'stderr', 'traceback', 'text', 'final', 'summary', 'problem', 'diff'],
  ...['transient_error', 'attempts', 'explanation', 'options', 'recommendation', 'ref'],
]);

/** An open execution's environment file. `retired` ones are kept for redaction: a child may still have their keys. */
export interface CallerFile {
  variables: Environment;
  retired: Environment[];
}

/** Begins the name of a variable in that file which a job gets only by asking for a copy of it. */
export const WITHHELD = 'CONCORDE_E2E_WITHHELD_';

export interface Redactor {
  (text: string): string;
  /** A text that holds none of these is left as it is. */
  values: string[];
  /** Replaces only whole values. */
  whole(text: string): string;
}

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

/** A log holds text as JSON, a tool's JSON within that, and output of unknown encoding with a character for each byte. */
function formsOf(value: string): string[] {
  const forms = [value, inJson(value), inJson(inJson(value))];
  return [...new Set(forms.flatMap((form) => [form, String.fromCharCode(...new TextEncoder().encode(form))]))];
}

function secretsIn(name: string, value: string): string[] {
  const isPath = value.startsWith('/') && !BASE64_KEY.test(value);
  if (!SECRET_NAME.test(name) || POINTER_NAME.test(name) || isPath) return [URL_PASSWORD.exec(value)?.[1] ?? ''];
  return [value, ...Array.from(value.matchAll(HEADER_SECRET), ([, secret = '']) => secret)];
}

export const holdsSecret = (name: string, value: string): boolean =>
  secretsIn(name, value).some((secret) => secret !== '');

/** Another program may have cut a text within a key. A beginning or an end of this length is masked too. */
const MIN_PIECE = 12;
const MAX_SHARED = 20;
/** The pieces of a header or a document, such as "Authorization: …", are ordinary words. */
const HAS_WORDS = /: |\n|\\n|^[{[]/;

function maskPieces(text: string, value: string, mask: string): string {
  const [head, tail] = [value.slice(0, MIN_PIECE), value.slice(-MIN_PIECE)];
  let rest = text;
  for (let at = rest.indexOf(head); at >= 0; at = rest.indexOf(head, at + mask.length)) {
    let length = MIN_PIECE;
    while (length < value.length && rest[at + length] === value[length]) length += 1;
    // Keys of one provider begin alike. What goes on as another key is no piece of this one, and is left whole.
    if (length > MAX_SHARED || !/[\w-]/.test(rest[at + length] ?? ''))
      rest = rest.slice(0, at) + mask + rest.slice(at + length);
  }
  for (let at = rest.indexOf(tail); at >= 0; at = rest.indexOf(tail, at + mask.length)) {
    const end = at + MIN_PIECE;
    while (at > 0 && rest[at - 1] === value[value.length - (end - at) - 1]) at -= 1;
    rest = rest.slice(0, at) + mask + rest.slice(end);
  }
  return rest;
}

/** Replaces the environment's credentials in a text by their variables' names. */
export function redactorFor(...environments: Environment[]): Redactor {
  const secrets = environments
    .flatMap((environment) => Object.entries(environment))
    .map(([name, value]) => [name.replace(WITHHELD, ''), value] as const)
    .flatMap(([name, value]) => secretsIn(name, value).map((secret) => ({ name, value: secret })))
    .filter(({ value }) => !COMMONPLACE.test(value))
    .flatMap(({ name, value }) => formsOf(value).map((form) => ({ name, value: form })))
    .sort((a, b) => b.value.length - a.value.length);
  const keys = secrets.filter(({ value }) => value.length > MIN_PIECE && !HAS_WORDS.test(value));
  const pieces = keys.flatMap(({ value }) => [value.slice(0, MIN_PIECE), value.slice(-MIN_PIECE)]);
  const whole = (text: string): string =>
    secrets.reduce((rest, { name, value }) => rest.replaceAll(value, () => `[${name}]`), text);
  const redact = (text: string): string =>
    keys.reduce((rest, { name, value }) => maskPieces(rest, value, `[${name}]`), whole(text));
  return Object.assign(redact, { values: [...new Set([...secrets.map(({ value }) => value), ...pieces])], whole });
}

/** A copy of JSON data with its free text redacted. */
export function redactJson<T>(value: T, redact: Redactor): T {
  const inText = (item: unknown): unknown => (typeof item === 'string' ? redact(item) : item);
  return JSON.parse(
    JSON.stringify(value, (key, item: unknown) => {
      if (!FREE_TEXT.has(key)) return item;
      return Array.isArray(item) ? item.map(inText) : inText(item);
    }),
  );
}

export const usesOutsideService = (environment: Environment): boolean =>
  Boolean(environment.TEMPORAL_ADDRESS || environment.TEMPORAL_PROFILE || environment.TEMPORAL_CONFIG_FILE);
