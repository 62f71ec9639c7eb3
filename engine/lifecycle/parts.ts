// The parts of a command that is made of others.

import { launchOf } from '../../domain/executions/launch.js';
import type { Launch } from '../../domain/protocol/protocol.js';
import type { Execution } from '../executions/execution.js';
import { closePart } from './close.js';
import type { HookTable, Part } from './hooks.js';
import { hooksOf } from './hooks.js';

function partOf(table: HookTable, execution: Execution, name: string): Part {
  const parts = hooksOf(table, execution).parts?.(execution) ?? {};
  if (Object.hasOwn(parts, name)) return parts[name] as Part;
  throw new Error(`${execution.id} has no part ${name}`);
}

/** Null for a part that has ended already, as a new workflow finds it after a lost database. */
export async function beginPart(
  table: HookTable,
  execution: Execution,
  { part: name }: { part: string },
): Promise<Launch | null> {
  const { doing, request, confinement } = partOf(table, execution, name);
  const part = execution.part(name) ?? execution.addPart(name, await request(), confinement);
  execution.report({ step: doing, part: name });
  return part.isOpen ? part.redact(launchOf(part.id, part.record.request)) : null;
}

export async function endPart(
  table: HookTable,
  execution: Execution,
  { part: name }: { part: string },
): Promise<boolean> {
  const { take } = partOf(table, execution, name);
  const part = execution.part(name);
  if (part?.isOpen) await closePart(table, part);
  const answer = part?.result()?.answer;
  if (answer === undefined) throw new Error(`the part ${name} of ${execution.id} has not begun`);
  return take(answer);
}
