// A campaign's folder in the store, which every host mounts.

import { createHash } from 'node:crypto';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Attempt, attemptSchema } from '../../domain/campaign/attempt.js';
import { type Budget, budgetSchema, type Outline, outlineSchema } from '../../domain/campaign/campaign.js';
import { type Ledger, ledgerSchema } from '../../domain/campaign/ledger.js';
import { rebuiltLedger } from '../../domain/campaign/rebuild.js';
import { type Answer, answerSchema } from '../../domain/common/answer.js';
import { E2eError } from '../../domain/common/errors.js';
import type { Environment } from '../../domain/common/secrets.js';
import type { Source } from '../../domain/kinds/fields.js';
import { type Test, testSchema } from '../../domain/kinds/index.js';
import type { Execution } from '../../engine/executions/execution.js';
import { claimRecord, damageIn, readIntact, readRecord, requireRecord, writeRecord } from '../../system/files/json.js';
import { exists, expandHome, namesIn, realPath } from '../../system/files/paths.js';
import { RECORDING_FILE } from '../recording/file.js';

export const findStore = (home: string, environment: Environment): string =>
  realPath(expandHome(environment.CONCORDE_E2E_STORE || join(home, 'store'), environment));

export const digestOf = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 24);

export type Which = Pick<Attempt, 'trial' | 'attempt'>;

export const attemptName = ({ trial, attempt }: Which): string => `${trial}.${attempt}`;

export class Campaign {
  constructor(readonly folder: string) {}

  static in(store: string, id: string): Campaign {
    return new Campaign(join(store, 'campaigns', id));
  }

  static of(execution: Execution): Campaign {
    const request = execution.request('campaign run', 'campaign rejudge', 'trial');
    return request.command === 'campaign run'
      ? Campaign.in(request.store, request.campaign ?? execution.id)
      : new Campaign(request.folder);
  }

  get id(): string {
    return basename(this.folder);
  }

  get store(): string {
    return dirname(dirname(this.folder));
  }

  /** Its revisions are pinned, and its trials can begin. */
  get exists(): boolean {
    return exists(this.file('ledger.json')) || exists(this.file('trials'));
  }

  file(...segments: string[]): string {
    return join(this.folder, ...segments);
  }

  #required<T>(name: string, record: T | null): T {
    if (record !== null) return record;
    if (this.exists) throw new E2eError('record_invalid', `${this.file(name)} is gone.`, { file: this.file(name) });
    throw new E2eError(
      'no_campaign',
      `${this.file(name)} does not exist: the campaign never got to its trials, or was removed.`,
    );
  }

  outline(): Outline {
    return this.#required('campaign.json', readRecord(this.file('campaign.json'), outlineSchema));
  }

  saveOutline(outline: Outline): void {
    writeRecord(this.file('campaign.json'), outline);
  }

  /** The trials that were cancelled for good. Each has a file of its own, which any machine may make. */
  cancelled(): Set<number> {
    return new Set(namesIn(this.file('cancelled')).map(Number));
  }

  markCancelled(trial: number): void {
    mkdirSync(this.file('cancelled'), { recursive: true });
    writeFileSync(this.file('cancelled', String(trial)), '', { flush: true });
  }

  test(index: number): Test {
    return this.#required('tests', readRecord(this.file('tests', `${index + 1}.json`), testSchema));
  }

  tests(): Test[] {
    return this.outline().tests.map((_, index) => this.test(index));
  }

  /** It is a file of its own, since `resume` may raise it while the lanes write the ledger. */
  budget(): Budget {
    return readRecord(this.file('budget.json'), budgetSchema) ?? this.outline().budget;
  }

  setBudget(budget: Budget): void {
    writeRecord(this.file('budget.json'), budget);
  }

  /** For the lanes, which cannot go on without knowing what runs. */
  liveLedger(): Ledger {
    return requireRecord(this.file('ledger.json'), ledgerSchema);
  }

  /** One that is lost is made anew from the attempts. */
  ledger(): Ledger {
    return (
      readIntact(this.file('ledger.json'), ledgerSchema) ??
      rebuiltLedger(this.outline(), this.attempts(), this.id, Date.now())
    );
  }

  saveLedger(ledger: Ledger): void {
    writeRecord(this.file('ledger.json'), ledger);
  }

  bundleOf(commit: string): string {
    return this.file('concorde', `${commit}.bundle`);
  }

  /** A bare repository with the one commit that a test's project is at. */
  repositoryOf({ repository, rev }: Source): string {
    return this.file('projects', `${digestOf([repository, rev])}.git`);
  }

  /** The recording that a replay test plays, and a bare repository with its project's commit. */
  played(digest: string): { file: string; url: string } {
    return { file: this.file('recordings', `${digest}.jsonl`), url: this.file('recordings', `${digest}.git`) };
  }

  /** The one that an attempt left. */
  recordingOf(which: Which): string {
    return this.file('trials', attemptName(which), RECORDING_FILE);
  }

  attemptFile(which: Which): string {
    return this.file('trials', `${attemptName(which)}.json`);
  }

  /** Null also for one that is damaged. */
  attempt(which: Which): Attempt | null {
    return readIntact(this.attemptFile(which), attemptSchema);
  }

  /** What an attempt's workflow answered. Unlike an evaluation or a grade, `rejudge` cannot make that again. Null if it was not kept. */
  answerOf(which: Which): Answer | null {
    return readRecord(this.file('trials', attemptName(which), 'answer.json'), answerSchema);
  }

  keepAnswer(which: Which, answer: Answer): void {
    mkdirSync(this.file('trials', attemptName(which)), { recursive: true });
    writeRecord(this.file('trials', attemptName(which), 'answer.json'), answer);
  }

  /** The first word on an attempt stands: a host's result, or that its host was lost. Says whether this was the first. */
  publish(attempt: Attempt): boolean {
    mkdirSync(this.file('trials'), { recursive: true });
    const file = this.attemptFile(attempt);
    if (damageIn(() => readRecord(file, attemptSchema))) renameSync(file, `${file}.damaged`);
    return claimRecord(file, attempt);
  }

  /** `damaged` is told of each one that cannot be read. */
  attempts(damaged: (why: string, which: Which) => void = () => {}, trial?: number): Attempt[] {
    const attempts: Attempt[] = [];
    const wanted = new RegExp(`^${trial ?? '\\d+'}\\.\\d+\\.json$`);
    for (const name of namesIn(this.file('trials')).filter((one) => wanted.test(one))) {
      const why = damageIn(() => attempts.push(...[readRecord(this.file('trials', name), attemptSchema) ?? []].flat()));
      const [number = 0, attempt = 0] = name.split('.').map(Number);
      if (why) damaged(why, { trial: number, attempt });
    }
    return attempts.sort((a, b) => a.trial - b.trial || a.attempt - b.attempt);
  }
}

/** The oldest first, also those whose plan is not stored yet. */
export const campaignsIn = (store: string): Campaign[] =>
  namesIn(join(store, 'campaigns'))
    .sort()
    .map((id) => Campaign.in(store, id));
