import { LogReader } from '../activities/claude/log.js';
import { peekRun, runFolders } from '../activities/concorde/run-store.js';
import { findFindings } from '../activities/evaluation/evaluate.js';
import type { Execution } from '../activities/executions/execution.js';
import { modifiedAt } from '../activities/files/paths.js';
import { findFacts } from '../activities/owners/case.js';
import { evidenceIn } from '../activities/owners/record.js';
import { steadySeconds } from '../activities/processes/clock.js';
import { messageOf } from '../domain/errors.js';
import { outcomeOf, type Progress } from '../domain/execution.js';
import { outcomeSchema } from '../domain/outcome.js';
import type { Facts } from '../domain/owners-facts.js';
import type { Evidence } from '../domain/owners-judge.js';
import type { RoundDigest } from '../domain/round-digest.js';
import type { Redactor } from '../domain/secrets.js';
import { clock } from '../domain/time.js';
import type { Context } from './context.js';
import { findingLines } from './dogfood-view.js';
import { standing, timelines } from './owners-view.js';
import { plain, shorten } from './screen.js';

/** Without a terminal, a line is printed when something changes, and after this long if nothing does. */
const REMINDER_MS = 60_000;

/** With that of the part under way. */
function progressOf(execution: Execution): Progress {
  const own = execution.progress() ?? { step: 'Starting' };
  const part = own.part === undefined ? null : execution.part(own.part);
  const inner = part && progressOf(part);
  return inner ? { ...inner, step: `${own.step}: ${inner.step}` } : own;
}

/** Shows where an execution stands, from its files. */
export class ProgressView {
  #log: LogReader | null = null;
  readonly #redact: Redactor;
  #evidence: Evidence | null = null;
  #said = { text: '', at: 0 };
  #hasFailed = false;

  constructor(
    private readonly context: Context,
    private readonly execution: Execution,
  ) {
    this.#redact = execution.redactor();
    const link = context.runtime.linkTo(execution);
    context.screen.say(link ? `${execution.id}  ${link}` : execution.id);
  }

  update(): Promise<void> {
    return this.#draw().catch((error: unknown) => this.#excuse(error));
  }

  finish(): void {
    try {
      this.#sumUp();
    } catch (error) {
      this.#excuse(error);
    }
  }

  /** A file that cannot be shown is no reason to leave the work, or to withhold its result. */
  #excuse(error: unknown): void {
    if (!this.#hasFailed) this.context.screen.say(`Progress cannot be shown: ${messageOf(error)}`);
    this.#hasFailed = true;
  }

  async #draw(): Promise<void> {
    const { screen, runtime } = this.context;
    if (screen.quiet) return;
    const progress = progressOf(this.execution);
    const digest = await this.#digest(progress);
    const cost = digest?.result?.cost_usd ?? progress.costUsd;
    const action = digest?.lastAction;
    const head = [
      this.execution.has('cancel') ? 'Cancelling' : progress.step,
      progress.round && `round ${progress.round}`,
      typeof cost === 'number' && `$${cost.toFixed(3)} so far`,
      !runtime.isUp && (runtime.failure?.detail ?? 'the runtime is starting again'),
    ];
    const details = [
      ...this.#ownersLines((facts, evidence) =>
        standing(facts, evidence, screen.isLive ? steadySeconds(facts.takes.at(-1)?.clockOffsetMs ?? 0) : null),
      ),
      this.#runsAtWork(progress),
      action && shorten(plain(this.#redact(`last tool: ${action.tool} ${action.target}`)).trim(), 160),
    ];
    const elapsed = `[${clock(Date.now() - this.execution.record.createdAt)}]`;
    const joined = (parts: unknown[]): string => parts.filter(Boolean).join(' · ');
    if (screen.isLive) {
      screen.draw([`${elapsed} ${joined(head)}`, ...details.filter(Boolean).map((line) => `  ${line}`)]);
      return;
    }
    const text = joined([...head, ...details]).replace(/ +/g, ' ');
    if (text === this.#said.text && Date.now() - this.#said.at < REMINDER_MS) return;
    this.#said = { text, at: Date.now() };
    screen.say(`${elapsed} ${text}`);
  }

  #sumUp(): void {
    const result = this.execution.result();
    if (!result) return;
    const findings = findFindings(this.execution);
    for (const line of findings ? findingLines(findings) : this.#ownersLines(timelines)) this.context.screen.say(line);
    for (const line of this.execution.notes()) this.context.screen.say(line);
    const judged = outcomeSchema.safeParse(
      ('error' in result.answer ? result.answer.error : result.answer.value).outcome,
    ).data;
    if (judged && judged.status !== 'completed')
      this.context.screen.say(`${judged.status} (${judged.cause}): ${judged.detail}`);
    const cost = this.execution.progress()?.costUsd;
    const spent = typeof cost === 'number' ? ` · $${cost.toFixed(3)}` : '';
    this.context.screen.say(
      `[${clock(result.endedAt - this.execution.record.createdAt)}] Ended: ${outcomeOf(result.answer)}${spent}`,
    );
  }

  #ownersLines(draw: (facts: Facts, evidence: Evidence) => string[]): string[] {
    const facts = findFacts(this.execution);
    if (facts === null) return [];
    this.#evidence ??= evidenceIn(facts.directory);
    return draw(facts, this.#evidence);
  }

  async #digest({ log }: Progress): Promise<RoundDigest | null> {
    if (log === undefined) {
      this.#log = null;
      return null;
    }
    if (this.#log?.file !== log) this.#log = new LogReader(log);
    return (await this.#log.catchUp()).digest;
  }

  /** Concorde's steps show only in the run store: neither a session nor the driver prints them as they go. */
  #runsAtWork({ store }: Progress): string | null {
    const names = (store === undefined ? [] : runFolders(store))
      .filter((folder) => (modifiedAt(folder) ?? 0) >= this.execution.record.createdAt)
      .flatMap((folder) => peekRun(folder) ?? [])
      .filter(({ phase }) => phase !== 'finished')
      .map(({ name, id }) => name ?? id);
    return names.length > 0 ? `Concorde runs ${names.join(', ')}` : null;
  }
}
