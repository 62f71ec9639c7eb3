// A worker and a cost, as the terminal shows them.

import { sumKnown } from '../../domain/claude/spending.js';
import { deepestOf } from '../../domain/concorde/error-chain.js';
import {
  tokenCount,
  unpricedTokensOf,
  type Worker,
  workerLabel,
  workersCostOf,
} from '../../domain/concorde/workers.js';
import { count } from '../../report/shared/words.js';
import { plain } from '../context/screen.js';

const MAX_ERROR_LENGTH = 400;

const dollars = (amount: number): string => (amount > 0 && amount < 0.001 ? '<$0.001' : `$${amount.toFixed(3)}`);

/** Keeps more of the end, where an agent's error has the provider's words and a traceback its cause. */
function withoutMiddle(text: string, width: number): string {
  const head = Math.floor(width / 4);
  return text.length <= width ? text : `${text.slice(0, head)}…${text.slice(text.length - (width - head - 1))}`;
}

/** As "code_to_spec for module.cart: round 2 · fast · 3,300 tokens · $0.012". */
export function workerLine(worker: Worker): string {
  const { status, rounds, model, local_model, tokens, cost_usd, unpriced_tokens } = worker;
  const underWay = rounds === 0 ? 'starting' : `round ${rounds}`;
  const isPartlyPriced = cost_usd !== null && unpriced_tokens > 0;
  const figures = [
    status === 'running' ? underWay : `${status}, ${count(rounds, 'round')}`,
    model ?? local_model,
    tokens && `${count(tokenCount(tokens), 'token')}${unpriced_tokens > 0 && !isPartlyPriced ? ' at $0' : ''}`,
    cost_usd !== null && `${dollars(cost_usd)}${isPartlyPriced ? ` and ${count(unpriced_tokens, 'token')} at $0` : ''}`,
  ];
  return plain(`${workerLabel(worker)}: ${figures.filter(Boolean).join(' · ')}`);
}

/** The deepest message of its error, or the passing error after which it is tried again. */
export function errorLine({ error, status, transient_error }: Worker, width = MAX_ERROR_LENGTH): string | null {
  const link = error && deepestOf(error);
  const retry = status === 'running' && transient_error !== null ? `tried again after: ${transient_error}` : null;
  const text = link ? `${link.code}: ${link.detail}` : retry;
  return text && withoutMiddle(plain(text), Math.max(1, width));
}

/** As "$1.230 so far (workers $1.200)", with `note` after the total. Null if nothing is known. */
export function costLine(sessionsUsd: number | null, workers: Worker[], note = ''): string | null {
  const [own, unpriced] = [workersCostOf(workers), unpricedTokensOf(workers)];
  const total = sumKnown([sessionsUsd, own]);
  const split = own !== null && sessionsUsd !== null ? ` (workers ${dollars(own)})` : '';
  const parts = [
    total !== null && `${dollars(total)}${note}${split}`,
    unpriced > 0 && `${count(unpriced, 'token')} at $0, of unknown cost`,
  ];
  return parts.filter(Boolean).join(' and ') || null;
}
