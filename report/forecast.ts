// What a plan can show and what it will take, in words.
import type { Budget } from '../domain/campaign/campaign.js';
import type { Estimate, Power, Smallest } from '../domain/campaign/description-schema.js';
import { groupBy } from '../domain/common/lists.js';
import { firstOf } from '../domain/common/text.js';
import { count } from './shared/words.js';
import { dollars, duration, percent } from './wording.js';

const MAX_TESTS = 5;

/** Says it once for all the arms of which the same holds. */
function byArms(powers: Power[], sentencesOf: (power: Power, arms: string) => string[]): string[] {
  const groups = groupBy(powers, ({ tests }) => JSON.stringify(tests.map(({ test }) => test)));
  return [...groups.values()].flatMap((same) => {
    const candidates = same.map(({ candidate }) => candidate);
    return sentencesOf(same[0], `${firstOf(candidates, 3)} against ${same[0].baseline}`);
  });
}

function findsText({ smallest_drop: drop, smallest_gain: gain, exact }: Smallest): string {
  const points = (share: number): string => `${exact ? '' : 'about '}${count(Math.round(share * 100), 'point')}`;
  if (drop === null) return `no drop, not even to 0%${gain === null ? '' : `, but a gain of ${points(gain)}`}`;
  return `a drop of ${points(drop)} or more${gain === null ? '' : `, or a gain of ${points(gain)}`}`;
}

function testText(test: Power['tests'][number]): string {
  const basis = test.earlier_trials === 0 ? 'assumed' : `in ${count(test.earlier_trials, 'earlier trial')}`;
  return `${findsText(test)} (the baseline passes ${percent(test.baseline_rate)}, ${basis})`;
}

export const powerNotes = (powers: Power[]): string[] =>
  byArms(powers, (power, arms) => {
    const { tests } = power;
    if (!power.can_differ) return [];
    const lead = `With 80% power, comparing ${arms} finds`;
    if (tests.length === 1) return tests.map((test) => `${lead} ${testText(test)}.`);
    const alone = [...groupBy(tests, testText)].map(([text, same]) => {
      const names = same.map(({ test }) => test);
      return `In one test alone it finds ${text}: ${firstOf(names, 3)}.`;
    });
    return [`${lead} ${findsText(power)}, if all ${tests.length} tests change alike.`, ...alone.slice(0, MAX_TESTS)];
  });

const remedyOf = ({ repeats_needed, instances_needed }: Smallest): string =>
  repeats_needed === null
    ? `It takes at least ${instances_needed} instances, whatever the repeats.`
    : `It takes at least ${repeats_needed} repeats.`;

export const powerWarnings = (powers: Power[], repeats: number): string[] =>
  byArms(powers, (power, arms) => {
    const why = `with ${count(repeats, 'repeat')}, not even all passes against none would be significant.`;
    if (!power.can_differ) return [`Comparing ${arms} can show no regression at all: ${why} ${remedyOf(power)}`];
    const hopeless = power.tests.filter(({ can_differ }) => !can_differ);
    return [...groupBy(hopeless, remedyOf)].map(([remedy, same]) => {
      const names = same.map(({ test }) => test);
      return `Comparing ${arms} can show no regression in one test alone (${firstOf(names, 3)}): ${why} ${remedy}`;
    });
  });

export function sameArmsWarning(names: string[]): string {
  const quoted = names.map((name) => `"${name}"`);
  return `The arms ${firstOf(quoted)} have the same files and models, so any difference between them is chance.`;
}

export function estimateNote(estimate: Estimate | null, stopsEarly = false): string {
  if (estimate === null)
    return 'The store has no earlier trial of these tests with these models, so cost and time are unknown.';
  const { total_cost_usd: cost, seconds, earlier_trials, trials_left_out, cost_complete } = estimate;
  const price = cost === null ? 'an unknown amount' : `${cost_complete ? 'about ' : ''}${dollars(cost, cost_complete)}`;
  const rest =
    trials_left_out > 0 ? ` That leaves out ${count(trials_left_out, 'trial')} with no earlier one to go by.` : '';
  return `By ${count(earlier_trials, 'earlier trial')}, it will cost ${price} and take about ${duration(seconds)}${stopsEarly ? ', unless it stops early' : ''}.${rest}`;
}

export function budgetWarnings(estimate: Estimate | null, budget: Budget): string[] {
  if (estimate === null) return [];
  const { total_cost_usd: cost, seconds } = estimate;
  return [
    (cost ?? 0) > (budget.dollars ?? Infinity) && `${dollars(cost)} exceeds the budget of ${dollars(budget.dollars)}`,
    seconds > (budget.seconds ?? Infinity) && `${duration(seconds)} exceeds the budget of ${duration(budget.seconds)}`,
  ].flatMap((text) => (text ? `The estimate of ${text}, so the campaign may run out before its last trial.` : []));
}
