// What a check could not settle. It stops nothing, and goes to whoever asked for the check, if they listen.
import { AsyncLocalStorage } from 'node:async_hooks';

const listener = new AsyncLocalStorage<(warning: string) => void>();

export const warn = (warning: string): void => listener.getStore()?.(warning);

/** Runs checks, and passes each of their warnings on once. */
export function withWarnings<T>(onWarning: (warning: string) => void, check: () => T): T {
  const seen = new Set<string>();
  return listener.run((warning) => {
    if (!seen.has(warning)) onWarning(warning);
    seen.add(warning);
  }, check);
}
