import { isObject } from './json.js';
import type { Redactor } from './secrets.js';

export type Redact = (text: string) => string;

const ANTHROPIC_KEY = /sk-ant-[\w-]+/g;
const MAX_DEPTH = 100;

/** A session may print a key that our environment never held. */
export function alsoMaskingKeys(redact: Redactor): Redactor {
  const masked = (text: string): string => redact(redact.whole(text).replace(ANTHROPIC_KEY, '[API key]'));
  return Object.assign(masked, { values: [...redact.values, 'sk-ant-'], whole: redact.whole });
}

/** A copy of JSON data with every string redacted, the names of its fields included. */
export function redactAll<T>(data: T, redact: Redact): T {
  const copy = (value: unknown, depth: number): unknown => {
    if (typeof value === 'string') return redact(value);
    // JSON.parse accepts nesting that would overflow the stack of whatever walks it.
    if (depth > MAX_DEPTH) return '[nested too deeply]';
    if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1));
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [redact(name), copy(item, depth + 1)]));
  };
  return copy(data, 0) as T;
}
