import type { Check } from '../../domain/check.js';
import { messageOf } from '../../domain/errors.js';

/** It returns what it found, or throws what is wrong. */
export type Probe = [name: string, remedy: string, probe: () => string | Promise<string>];

export async function runProbes(probes: Probe[]): Promise<Check[]> {
  const checks: Check[] = [];
  for (const [check, remedy, probe] of probes) {
    try {
      checks.push({ check, passed: true, detail: await probe() });
    } catch (error) {
      checks.push({ check, passed: false, detail: messageOf(error), remedy });
    }
  }
  return checks;
}

export function demand(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Error(otherwise);
}

export const checkLines = (checks: Check[]): string[] =>
  checks.flatMap(({ check, passed, detail, remedy }) => [
    `${passed ? '✓' : '✗'} ${check.padEnd(18)} ${detail}`,
    ...(remedy ? [`    ${remedy}`] : []),
  ]);
