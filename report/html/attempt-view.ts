// What the page's script builds an opened trial from.
import type { Attempt } from '../../domain/campaign/attempt.js';
import { isRunning } from '../../domain/campaign/no-result.js';
import { utcSeconds } from '../../domain/common/time.js';
import { evidenceLines } from '../../domain/verdicts/verdict.js';
import { attemptCost, costText } from '../costs.js';
import { factsOf, gradedFacts, rootCauseFacts, setupFacts } from '../facts.js';
import { failedByDiffering } from '../replays.js';
import type { AttemptView, Fact, RootCauseView, Status, StepView } from '../shared/views.js';
import { duration, instant, secondsOf } from '../wording.js';
import { originOf, secondsFrom } from './excerpt.js';
import { replayView } from './replay-view.js';
import { stepViews } from './step-tree.js';
import { type AttemptLines, Places, shown, transcriptViews } from './transcript-views.js';

const MAX_STEPS = 400;

export const statusOf = (attempt: Attempt): Status => (isRunning(attempt) ? 'running' : attempt.status);

const shownFacts = (facts: Fact[]): Fact[] => facts.map(([name, value]) => [name, shown(value)]);

/** Where a failure shows: in its step, in the output of the judge or the tests, or else where the session ended. */
function placeOfFailure(name: string | null, steps: StepView[], places: Places): string | null {
  const own = steps.findLast(({ step }) => step === name)?.place;
  if (own) return own;
  const prefix = name?.endsWith('_to_pass') ? 'grade.log' : name;
  return (
    places.ofOutput((output) => prefix !== null && output.startsWith(prefix)) ??
    places.atEnd() ??
    places.ofOutput(() => true)
  );
}

/** That which the run of a step left as a file. */
function tracebackOf({ outputs = [] }: Attempt, lines: AttemptLines, step: string | null): string | null {
  const index = outputs.findLastIndex((output) => output.step === step && /traceback[^:]*$/.test(output.name));
  const text = lines.outputs[index]?.at(-1)?.text ?? null;
  return Array.isArray(text) ? `${text[0]}\n…\n${text[2]}` : text;
}

function rootCauseView(attempt: Attempt, lines: AttemptLines, steps: StepView[], places: Places): RootCauseView | null {
  const { rootCause, cause } = attempt;
  if (rootCause === undefined || isRunning(attempt) || failedByDiffering(attempt)) return null;
  const { code, detail, chain = [], step, worker } = rootCause;
  const traceback = rootCause.traceback ?? tracebackOf(attempt, lines, step);
  const given = factsOf({ 'Concorde adds': chain.slice(-1).flatMap(evidenceLines).join('\n') });
  return {
    ...{ code: shown(code), detail: shown(detail), chain: chain.length > 1 ? chain : [], traceback },
    graded: shownFacts(gradedFacts(attempt)),
    facts: shownFacts([...given, ...rootCauseFacts(attempt)]),
    place: places.ofWorker(worker) ?? placeOfFailure(step ?? cause, steps, places),
  };
}

export function attemptView(attempt: Attempt, lines: AttemptLines): AttemptView {
  const origin = originOf(attempt) ?? 0;
  const transcripts = transcriptViews(attempt, lines);
  const places = new Places(attempt.attempt, transcripts);
  const steps = stepViews(attempt, places, origin);
  const rootCause = rootCauseView(attempt, lines, steps, places);
  const facts = factsOf({
    Started: attempt.startedAt > 0 ? instant(utcSeconds(attempt.startedAt)) : 'unknown',
    Time: duration(secondsOf(attempt)),
    Cost: costText(attemptCost(attempt)),
    Host: attempt.host,
    Directory: attempt.directory,
  });
  const excess = steps.length - MAX_STEPS;
  return {
    ...{
      attempt: attempt.attempt,
      status: statusOf(attempt),
      cause: shown(attempt.cause),
      detail: shown(attempt.detail),
    },
    rootCause,
    ...(attempt.replay && { replay: replayView(attempt, attempt.replay, steps, places) }),
    facts: shownFacts([...(rootCause ? [] : gradedFacts(attempt)), ...facts, ...setupFacts(attempt)]),
    checks: attempt.checks.map(({ check, passed, detail }) => ({
      ...{ check: shown(check), passed, detail: shown(detail) },
      place: passed ? null : placeOfFailure(check, steps, places),
    })),
    seconds: steps.reduce((end, { to }) => Math.max(end, to), secondsFrom(origin, attempt.endedAt)),
    steps:
      excess > 0
        ? [...steps.slice(0, MAX_STEPS / 2), `Left out here: ${excess} more.`, ...steps.slice(-MAX_STEPS / 2)]
        : steps,
    transcripts,
  };
}
