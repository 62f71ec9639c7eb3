import type { Connection } from '@temporalio/client';
import { SEARCH_ATTRIBUTES } from '../domain/protocol/protocol.js';

const KEYWORD = 2;
const TEN_YEARS = 10 * 365 * 86_400;

/** A query that names an attribute which the service lacks is refused. */
async function hasAttributes({ workflowService }: Connection, namespace: string): Promise<boolean> {
  const query = Object.values(SEARCH_ATTRIBUTES)
    .map((name) => `${name} = ''`)
    .join(' AND ');
  try {
    await workflowService.countWorkflowExecutions({ namespace, query });
    return true;
  } catch (error) {
    console.error(`Going on without search attributes: ${error}`);
    return false;
  }
}

/** Registers our search attributes where the service lets us. Says whether it has them. */
export async function registerAttributes(connection: Connection, namespace: string): Promise<boolean> {
  const { operatorService } = connection;
  try {
    const { customAttributes } = await operatorService.listSearchAttributes({ namespace });
    const missing = Object.values(SEARCH_ATTRIBUTES).filter((name) => !(name in customAttributes));
    const searchAttributes = Object.fromEntries(missing.map((name) => [name, KEYWORD]));
    if (missing.length > 0) await operatorService.addSearchAttributes({ namespace, searchAttributes });
    return true;
  } catch {
    // Temporal Cloud has no operator API, and its users add the attributes themselves.
    return hasAttributes(connection, namespace);
  }
}

/** The development server forgets a finished workflow after a day, and has no flag for that. */
export async function keepHistories({ workflowService }: Connection, namespace: string): Promise<void> {
  const { config } = await workflowService.describeNamespace({ namespace });
  if (Number(config?.workflowExecutionRetentionTtl?.seconds) >= TEN_YEARS) return;
  // The message takes a number where its type asks for a Long.
  await workflowService.updateNamespace({
    namespace,
    config: { workflowExecutionRetentionTtl: { seconds: TEN_YEARS as never } },
  });
}
