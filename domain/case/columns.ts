// The forms that a column's value takes in the copies of the dataset that people have.
import * as z from 'zod';

const QUOTED = /'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"/g;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', '\\': '\\', "'": "'", '"': '"' };

const unquoted = (literal: string): string =>
  literal
    .slice(1, -1)
    .replace(/\\(x\p{AHex}{2}|u\p{AHex}{4}|U\p{AHex}{8}|.)/gu, (whole, code: string) =>
      code.length > 2 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? whole),
    );

function parseList(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return JSON.parse(text.replace(QUOTED, (literal) => JSON.stringify(unquoted(literal))));
  }
}

/** The published files hold each list inside a string: as JSON, or in SWE-bench Pro as Python prints it. */
export function testIdsOf(value: unknown): string[] | null {
  try {
    const list = typeof value === 'string' ? parseList(value) : value;
    return z.array(z.string().regex(/^[^\0]+$/)).safeParse(list).data ?? null;
  } catch {
    return null;
  }
}

/** 1973 in milliseconds, and the year 5138 in seconds. */
const EARLIEST_MS = 1e11;

/** A text as it stands. A number counts from 1970, in seconds or, as pandas writes it, in a thousandth of that or less. */
export function timeOf(value: unknown): string | undefined {
  if (typeof value === 'string') return value.trim() || undefined;
  const count = Number(value);
  if (!Number.isFinite(count)) return undefined;
  const ms = [count / 1e6, count / 1e3, count, count * 1e3].find(
    (one) => one >= EARLIEST_MS && one < EARLIEST_MS * 1e3,
  );
  return ms === undefined ? undefined : new Date(ms).toISOString();
}

/** A 32-bit column holds 3.1 as 3.0999999. */
export const numberOf = (value: unknown): number | undefined =>
  typeof value === 'number' || typeof value === 'bigint'
    ? Number(Number(value).toPrecision(7)) || undefined
    : undefined;
