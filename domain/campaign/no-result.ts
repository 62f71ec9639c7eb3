// The verdicts of work that has no result to judge.
import { noVerdict } from '../verdicts/checks.js';
import type { TrialVerdict } from '../verdicts/verdict.js';
import { CANCELLED, HOST_LOST } from './ledger.js';

export const STILL_RUNNING = noVerdict('running', 'It has not ended yet.');

export const CAMPAIGN_REMOVED = noVerdict('no_campaign', 'Its campaign was removed.');

/** `host` is null for a trial that ran beside its campaign. */
export const verdictOfSilence = (host: string | null): TrialVerdict =>
  host === null
    ? noVerdict('process_lost', 'The trial gave no result.')
    : noVerdict(HOST_LOST, `The host ${host} gave no result.`);

export const unreadable = (why: string): TrialVerdict => noVerdict('record_invalid', why);

export const NEVER_BEGUN = noVerdict(CANCELLED, 'It was cancelled before it began.');

export const isRunning = ({ cause }: TrialVerdict): boolean => cause === STILL_RUNNING.cause;
