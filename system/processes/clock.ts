/** Milliseconds on a clock that all processes of one boot share, and that nobody can set. */
export const monotonicMs = (): number => Number(process.hrtime.bigint() / 1000n) / 1000;

/** What must be added to `monotonicMs()` to give the time of day as it is now. */
export const clockOffsetMs = (): number => Date.now() - monotonicMs();

/** Seconds since the epoch, to the microsecond, that go on steadily from when the offset was taken. */
export const monotonicSeconds = (offsetMs: number): number => Math.round((monotonicMs() + offsetMs) * 1000) / 1e6;
