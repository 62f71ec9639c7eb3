// The data that a page holds for its script. All figures are worded already, so the script needs no rules of its own.
import type { ReplayEntry } from '../../domain/campaign/summary.js';
import type { Clipped } from '../../domain/common/text.js';
import type { Replay } from '../../domain/replay/result.js';
import type { Entry } from '../../domain/transcripts/transcript.js';
import type { Chain, TrialStatus } from '../../domain/verdicts/verdict.js';
import type { Filter } from './address.js';

export type Status = TrialStatus | 'running';

export type Fact = [name: string, value: string];

export interface Line {
  kind: Entry['kind'] | 'gap';
  text: string | Clipped;
  tool?: string;
  /** The same for a call and its output. */
  call?: string;
  /** Seconds on its attempt's clock. */
  at?: number;
  isError?: true;
  isSubagent?: true;
  /** Of its whole text, less what differs between any two runs. A model's own prose and our notes have none. */
  hash?: string;
  /** For a gap: how many entries it stands for. */
  omitted?: number;
}

export interface TranscriptView {
  role: 'session' | 'worker' | 'output' | 'recorded';
  name: string;
  files: string[];
  lines: Line[];
  isOpen: boolean;
  worker?: { id: string; status: string; figures: string; error: string | null };
}

/** A row of the tree of steps. */
export interface StepView {
  depth: number;
  kind: string;
  label: string;
  /** Of one that another trial may have too. */
  step?: string;
  isGood: boolean;
  /** Seconds on its attempt's clock. */
  from: number;
  to: number;
  took: string;
  cost: string;
  place: string | null;
}

export interface RootCauseView {
  code: string;
  detail: string;
  chain: Chain;
  /** The instance and the ref of a grade. */
  graded: Fact[];
  traceback: string | null;
  facts: Fact[];
  place: string | null;
}

export interface DifferenceView {
  /** Its step, conversation and turn. */
  where: string;
  what: string;
  diff: string;
  /** The places of its step here, and of its conversation in the recording. */
  place: string | null;
  recordedPlace: string | null;
}

export interface ReplayView extends Pick<Replay, 'replay' | 'verdict'> {
  recordedVerdict: TrialStatus;
  /** What each of the two verdicts rests on. */
  recordedDetail: string;
  detail: string;
  steps: { step: string; recorded: string | null; now: string | null; changed: boolean; place: string | null }[];
  answers: string;
  notes: string[];
  recording: string;
  differences: DifferenceView[];
}

export interface AttemptView {
  attempt: number;
  status: Status;
  cause: string;
  detail: string;
  rootCause: RootCauseView | null;
  replay?: ReplayView;
  facts: Fact[];
  checks: { check: string; passed: boolean; detail: string; place: string | null }[];
  /** The length of its clock. */
  seconds: number;
  /** A string stands for rows that are left out. */
  steps: (StepView | string)[];
  transcripts: TranscriptView[];
}

/** A trial in the list. Its attempts are in an element of their own, which is parsed only when it is needed. */
export interface TrialRow extends Record<Filter, string> {
  trial: string;
  status: Status;
  /** For a replay: the word that is shown in place of its status. */
  replay?: ReplayEntry['replay'];
  about: string;
  message: string;
  spent: string;
}

export interface PageData {
  /** It is of one command or trial, which is always open. */
  isAlone: boolean;
  choices: Record<Filter, string[]>;
  rows: TrialRow[];
}

export const PAGE_DATA = 'page-data';
export const LIST = 'trial-list';

export const dataIdOf = (trial: string): string => `trial-${trial}-data`;
