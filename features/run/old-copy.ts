// A project has a copy of Concorde, which an edit of the checkout does not reach.
import { join } from 'node:path';
import { findCheckout, isCheckout, whyStale } from '../../adapters/concorde/checkout.js';
import { parseReceipt, RECEIPT, type Receipt } from '../../adapters/concorde/installation.js';
import { changedFiles } from '../../adapters/concorde/installed-copy.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { firstOf } from '../../domain/common/text.js';
import { findHome } from '../../engine/executions/home.js';
import { isInside, textAt } from '../../system/files/paths.js';

/** In the execution's folder. */
export const WARNINGS_FILE = 'warnings.json';

export const receiptOf = (project: string): Receipt | null => parseReceipt(textAt(join(project, RECEIPT)));

/** The one that is named or around here, or else the one that the project was installed from, unless we built that. */
export function checkoutOf(project: string, flag: string | undefined, caller: Environment): string {
  try {
    return findCheckout(flag, caller);
  } catch (error) {
    const source = receiptOf(project)?.source;
    if (flag || caller.CONCORDE_CHECKOUT || !source || !isCheckout(source) || isInside(source, findHome(caller)))
      throw error;
    return source;
  }
}

async function warningsAbout(project: string, checkout: string, caller: Environment): Promise<string[]> {
  const changed = changedFiles(project, checkout);
  const stale = changed.length === 0 && (await whyStale(checkout, caller));
  if (changed.length === 0 && !stale) return [];
  const how = stale ? `, which ${stale}` : ` in ${firstOf(changed, 3)}`;
  return [
    `The project's Concorde differs from the checkout ${checkout}${how}. This runs the project's copy. To test the checkout, add --reinstall.`,
  ];
}

/** None if the project has the checkout's Concorde. A comparison that cannot be made never stops a run. */
export async function oldCopyWarnings(
  project: string,
  flag: string | undefined,
  caller: Environment,
): Promise<string[]> {
  try {
    return await warningsAbout(project, checkoutOf(project, flag, caller), caller);
  } catch (error) {
    if (error instanceof E2eError) return [];
    throw error;
  }
}
