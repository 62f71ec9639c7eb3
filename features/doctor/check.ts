import { messageOf } from '../../domain/common/errors.js';
import type { Check } from '../../domain/doctor/check.js';
import { withWarnings } from '../../system/warnings.js';

/** It returns what it found, or throws what is wrong. */
export type Probe = [name: string, remedy: string, probe: () => string | Promise<string>];

export async function runProbes(probes: Probe[]): Promise<Check[]> {
  const checks: Check[] = [];
  for (const [check, remedy, probe] of probes) {
    const warnings: string[] = [];
    let finding: Omit<Check, 'check'>;
    try {
      finding = { passed: true, detail: await withWarnings((warning) => warnings.push(warning), probe) };
    } catch (error) {
      finding = { passed: false, detail: messageOf(error), remedy };
    }
    checks.push({ check, ...finding, ...(warnings.length > 0 && { warnings }) });
  }
  return checks;
}

export function assertThat(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Error(otherwise);
}

export const checkLines = (checks: Check[]): string[] =>
  checks.flatMap(({ check, passed, detail, remedy, warnings = [] }) => [
    `${passed ? '✓' : '✗'} ${check.padEnd(18)} ${detail}`,
    ...warnings.map((warning) => `  ! ${warning}`),
    ...(remedy ? [`    ${remedy}`] : []),
  ]);
