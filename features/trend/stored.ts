// The campaigns of a store, for those who read many of them.

import type { Outline } from '../../domain/campaign/campaign.js';
import { messageOf } from '../../domain/common/errors.js';
import { isObject } from '../../domain/common/json.js';
import type { Test } from '../../domain/kinds/index.js';
import { type Campaign, campaignsIn, digestOf } from '../campaign/store.js';

export interface Stored {
  campaign: Campaign;
  outline: Outline;
}

export type Unreadable = (id: string, why: string) => void;

/** What is read of a campaign, or nothing. So one that cannot be read hides none of the others. */
export function unlessUnreadable<T>({ id }: Campaign, read: () => T[], unreadable?: Unreadable): T[] {
  try {
    return read();
  } catch (error) {
    unreadable?.(id, messageOf(error));
    return [];
  }
}

/** The oldest first. */
export const storedCampaigns = (store: string, unreadable?: Unreadable): Stored[] =>
  campaignsIn(store).flatMap((campaign) =>
    unlessUnreadable(campaign, () => (campaign.exists ? [{ campaign, outline: campaign.outline() }] : []), unreadable),
  );

/** Fields in one order, since a test that was just planned has them in another than one that was stored. */
const ordered = (_key: string, value: unknown): unknown =>
  isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** A digest of what a test does. Where its scenario or instance was read from is no part of that. */
export const definitionOf = (test: Test): string =>
  digestOf(JSON.stringify({ ...test, instanceFile: undefined, scenarioPath: undefined }, ordered));

/** Null if the test's record cannot be read. */
export const storedDefinition = (campaign: Campaign, index: number, unreadable?: Unreadable): string | null =>
  unlessUnreadable(campaign, () => [definitionOf(campaign.test(index))], unreadable)[0] ?? null;
