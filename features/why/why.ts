// Why a target failed, from its verdict down to the real message.

import type { Attempt } from '../../domain/campaign/attempt.js';
import { bisectionOf } from '../../domain/campaign/bisection-result.js';
import { isRunning } from '../../domain/campaign/no-result.js';
import { replayTally, sameText } from '../../domain/campaign/replays.js';
import { causeGroupsOf, lastAttempts, rootCauseIn } from '../../domain/campaign/root-causes.js';
import { type Redactor, redactJson } from '../../domain/common/secrets.js';
import type { Why } from '../../domain/results/why.js';
import { briefly } from '../../domain/verdicts/verdict.js';
import { commandLine } from '../../system/processes/failure.js';
import type { Campaign } from '../campaign/store.js';
import { summaryOf } from '../campaign/summary.js';
import { attemptsOrDamage, localExecution, trialId } from '../campaign/trials.js';
import { lastAttemptOf, withFullPaths } from '../targets/attempts.js';
import { type Caller, findTarget, trialIn } from '../targets/target.js';
import { evidenceFor } from './evidence.js';
import { campaignCommands, nextCommands, type Subject } from './next.js';

const MAX_CAUSES = 20;

const typed = (commands: string[][]): string[] => commands.map((args) => commandLine(['concorde-e2e', ...args]));

function explain(caller: Caller, subject: Subject, redact: Redactor): Why {
  const { name, attempt } = subject;
  const { status, cause, detail, execution: id = null } = attempt;
  const root = status === 'passed' || isRunning(attempt) ? null : rootCauseIn(attempt);
  return {
    ...{ target: name, execution: id, verdict: isRunning(attempt) ? 'running' : status, cause, detail },
    root_cause: root && briefly(root),
    chain: root ? (root.chain ?? [{ level: null, code: root.code, detail: root.detail }]) : [],
    traceback: root?.traceback ?? null,
    evidence: status === 'passed' ? [] : evidenceFor(attempt, redact),
    ...(attempt.replay && { replay: attempt.replay }),
    next: typed(nextCommands(caller, subject, id === null ? null : localExecution(caller.home, id))),
  };
}

/** By the first trial with its commonest root cause. */
function explainCampaign(caller: Caller, campaign: Campaign, redact: Redactor): Why {
  const attempts = attemptsOrDamage(campaign);
  const groups = causeGroupsOf(lastAttempts(attempts));
  const causes = groups.slice(0, MAX_CAUSES).map(({ rootCause, results }) => ({
    ...{ verdict: results[0].status, root_cause: briefly(rootCause) },
    trials: results.map(({ trial }) => trialId(campaign, trial)),
  }));
  const [first] = groups[0]?.results ?? [];
  if (first) {
    const subject = { name: trialId(campaign, first.trial), attempt: withFullPaths(campaign, first), campaign };
    const [own, outline] = [explain(caller, subject, redact), campaign.outline()];
    const answer = outline.bisection ? `${bisectionOf(outline, outline.bisection, campaign.ledger()).detail} ` : '';
    return { ...own, detail: `${answer}${own.detail}`, causes };
  }
  const summary = summaryOf(campaign, attempts);
  const { state, reason, totals, cells, replays = [] } = summary;
  const pending = totals.pending + replayTally(replays).pending;
  const counts = [cells.length > 0 && `${totals.passed} passed`, replays.length > 0 && sameText(replays)].filter(
    Boolean,
  );
  const verdict = state === 'running' ? state : state === 'finished' && pending === 0 ? 'passed' : 'unjudged';
  return {
    ...{ target: campaign.id, execution: campaign.ledger().execution, verdict, cause: summary.cause ?? verdict },
    detail: reason ?? summary.bisection?.detail ?? `No trial has failed: ${counts.join(', ')}, ${pending} to come.`,
    ...{ root_cause: null, chain: [], traceback: null, evidence: [], causes },
    next: typed(campaignCommands(campaign)),
  };
}

export function why(caller: Caller, name: string, redact: Redactor): Why {
  const target = findTarget(caller, name);
  if (target.kind === 'campaign') return redactJson(explainCampaign(caller, target.campaign, redact), redact);
  const attempt: Attempt = lastAttemptOf(caller, target);
  const isTrial = attempt.arm !== '';
  const trial = target.kind === 'folder' && isTrial ? trialIn(caller, target.directory) : target;
  const subject: Subject =
    trial?.kind === 'trial'
      ? {
          name: `${trialId(trial.campaign, trial.trial)}${trial.attempt === null ? '' : `.${trial.attempt}`}`,
          attempt,
          campaign: trial.campaign,
        }
      : { name: target.kind === 'folder' ? target.directory : name, attempt, campaign: null };
  return redactJson(explain(caller, subject, redact), redact);
}
