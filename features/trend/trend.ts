// Reads the campaigns of one name into a trend.
import { isSample } from '../../domain/campaign/campaign.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import { firstOf } from '../../domain/common/text.js';
import { utcSeconds } from '../../domain/common/time.js';
import { type Observation, observationsOf } from '../../domain/trend/observations.js';
import { seriesOf } from '../../domain/trend/series.js';
import type { Trend } from '../../domain/trend/trend-schema.js';
import { findCampaign } from '../campaign/find.js';
import { type Campaign, findStore } from '../campaign/store.js';
import { stateOf } from '../campaign/summary.js';
import { explained } from './drops.js';
import { type Stored, storedCampaigns, storedDefinition, type Unreadable, unlessUnreadable } from './stored.js';

/** More would not fit into a plot. */
const IN_A_REPORT = 100;

interface Read {
  entry: Trend['campaigns'][number];
  observations: Observation[];
}

function read({ campaign, outline }: Stored, warnings: string[]): Read {
  const ledger = campaign.ledger();
  const entry = { campaign: campaign.id, started_at: utcSeconds(ledger.startedAt), state: stateOf(ledger) };
  const attempts = campaign.attempts((why) => warnings.push(`${why} That attempt is left out.`));
  const unreadable: Unreadable = (_id, why) => warnings.push(`${why} A change of that test would not be marked.`);
  const digests = outline.tests.flatMap((test, index) =>
    isSample(test) ? [[test.name, storedDefinition(campaign, index, unreadable)] as const] : [],
  );
  if (entry.state === 'running') warnings.push(`${campaign.id} is still running, so it counts towards no drop.`);
  return { entry, observations: observationsOf(entry, outline, attempts, new Map(digests)) };
}

const leavingOut =
  (warnings: string[]): Unreadable =>
  (id, why) =>
    warnings.push(`${id} is left out. ${why}`);

function trendOf(name: string, all: Stored[], limit: number, warnings: string[]): Trend {
  const chosen = all.slice(-limit);
  const campaigns = chosen.flatMap((one) =>
    unlessUnreadable(one.campaign, () => [read(one, warnings)], leavingOut(warnings)),
  );
  const series = seriesOf(campaigns.flatMap(({ observations }) => observations)).map((found) => {
    const { source: _, drops, ...rest } = found;
    return { ...rest, drops: drops.map((drop) => explained(drop, found)) };
  });
  if (series.length === 0 && campaigns.length > 0)
    warnings.push('These campaigns have only replays, and so no pass rate.');
  const notice = chosen.findLast(({ outline }) => outline.notice !== null)?.outline.notice ?? null;
  const left_out = all.length - chosen.length;
  return { name, campaigns: campaigns.map(({ entry }) => entry), left_out, series, warnings, notice };
}

/** Those of its name in its own store. It is among them even if its folder was copied out of one. */
function namesakesOf(campaign: Campaign, warnings: string[]): Stored[] {
  const outline = campaign.outline();
  const others = storedCampaigns(campaign.store, leavingOut(warnings)).filter(
    (one) => one.outline.name === outline.name && !one.outline.bisection && one.campaign.id !== campaign.id,
  );
  return [...others, { campaign, outline }].sort((a, b) => (a.campaign.id < b.campaign.id ? -1 : 1));
}

function unknownName(name: string, store: string, stored: Stored[], warnings: string[]): E2eError {
  const names = [...new Set(stored.map(({ outline }) => outline.name).reverse())];
  const quoted = names.map((one) => `"${one}"`);
  const known = names.length === 0 ? 'It has none that can be read.' : `The names there are: ${firstOf(quoted, 30)}.`;
  const sentences = [`No campaign in ${store} has the name or id "${name}".`, known, ...warnings.slice(0, 3)];
  return new E2eError('no_campaign', sentences.join(' '), { names });
}

/** `name` may also be the id or the folder of one of the campaigns. */
export function trendNamed(home: string, name: string, environment: Environment, limit = Infinity): Trend {
  const [store, warnings]: [string, string[]] = [findStore(home, environment), []];
  const stored = storedCampaigns(store, leavingOut(warnings)).filter(({ outline }) => !outline.bisection);
  const named = stored.filter(({ outline }) => outline.name === name);
  if (named.length > 0) return trendOf(name, named, limit, warnings);
  const campaign = findCampaign(home, name, environment);
  if (campaign === null) throw unknownName(name, store, stored, warnings);
  if (campaign.outline().bisection)
    throw new E2eError(
      'invalid_input',
      `${campaign.id} is a bisection, which has no trend. Name the campaign of its file.`,
    );
  const own: string[] = [];
  return trendOf(campaign.outline().name, namesakesOf(campaign, own), limit, own);
}

/** Undefined if no earlier campaign of its name has a rate to show. */
export function trendUpTo(campaign: Campaign): Trend | undefined {
  const warnings: string[] = [];
  const upTo = namesakesOf(campaign, warnings).filter((one) => one.campaign.id <= campaign.id);
  if (upTo.length < 2 || campaign.outline().bisection) return undefined;
  const trend = trendOf(campaign.outline().name, upTo, IN_A_REPORT, warnings);
  return trend.campaigns.length > 1 && trend.series.length > 0 ? trend : undefined;
}
