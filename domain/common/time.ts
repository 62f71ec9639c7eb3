const INSTANT = /^(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[+-]\d\d:\d\d)$/;

/** Microseconds since the epoch, or null. A Date alone would drop what tells two runs of one millisecond apart. */
export function parseMicros(text: unknown): number | null {
  const match = typeof text === 'string' ? INSTANT.exec(text) : null;
  if (!match) return null;
  const whole = Date.parse(`${match[1]?.replace(' ', 'T')}${match[3]}`);
  return Number.isNaN(whole) ? null : whole * 1000 + Number((match[2] ?? '').padEnd(6, '0').slice(0, 6));
}

/** As 2026-10-08T06:00:00Z. */
export const utcSeconds = (ms: number): string => `${new Date(ms).toISOString().slice(0, 19)}Z`;

/** As 2026-10-08T060000.000000Z. */
export const folderStamp = (ms: number): string => new Date(ms).toISOString().replaceAll(':', '').replace('Z', '000Z');

/** As 0:07 or 1:02:07. */
export function clock(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const two = (value: number): string => String(value % 60).padStart(2, '0');
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}:${two(seconds)}` : `${Math.floor(minutes / 60)}:${two(minutes)}:${two(seconds)}`;
}
