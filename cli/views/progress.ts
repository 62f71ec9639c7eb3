import { LogReader } from '../../adapters/claude/log.js';
import { peekRun, runFolders } from '../../adapters/concorde/run-store.js';
import type { RoundDigest } from '../../domain/claude/round-digest.js';
import { sumKnown } from '../../domain/claude/spending.js';
import { labelOf } from '../../domain/common/answer.js';
import { messageOf } from '../../domain/common/errors.js';
import type { Redactor } from '../../domain/common/secrets.js';
import { clock } from '../../domain/common/time.js';
import type { Progress } from '../../domain/executions/execution.js';
import type { Facts } from '../../domain/owners/facts.js';
import type { Evidence } from '../../domain/owners/judge.js';
import { outcomeSchema } from '../../domain/session/outcome.js';
import { spendingIn } from '../../domain/session/session.js';
import type { Execution } from '../../engine/executions/execution.js';
import { findFindings } from '../../features/evaluation/evaluate.js';
import { findFacts } from '../../features/owners/case.js';
import { evidenceIn } from '../../features/owners/record.js';
import { findSession } from '../../features/session/state.js';
import { modifiedAt } from '../../system/files/paths.js';
import { monotonicSeconds } from '../../system/processes/clock.js';
import type { Context } from '../context/context.js';
import { plain, shorten } from '../context/screen.js';
import { delayOf } from './delay.js';
import { findingLines } from './dogfood.js';
import { standing, timelines } from './owners.js';
import { costLine } from './worker-lines.js';
import { startsNoAgent, WorkersView } from './workers.js';

/** Without a terminal, a line is printed when something changes, and after this long if nothing does. */
const REMINDER_MS = 60_000;

/** With that of the part under way. */
function progressOf(execution: Execution): Progress {
  const own = execution.progress() ?? { step: 'Starting' };
  const part = own.part === undefined ? null : execution.part(own.part);
  const inner = part && progressOf(part);
  return inner ? { ...inner, part: own.part, step: `${own.step}: ${inner.step}` } : own;
}

/** Of the sessions of its parts, less the part under way. A campaign's progress has those of its trials already. */
function costOfOtherParts(execution: Execution, current: string | undefined): number | null {
  if (execution.record.request.command.startsWith('campaign') || startsNoAgent(execution)) return null;
  const parts = execution.parts().filter(({ id }) => id !== `${execution.id}/${current}`);
  return sumKnown(
    parts.flatMap((part) => findSession(part) ?? []).map((session) => spendingIn(session).total.cost_usd),
  );
}

/** Shows where an execution stands, from its files. */
export class ProgressView {
  #log: LogReader | null = null;
  readonly #redact: Redactor;
  readonly #workers: WorkersView;
  #evidence: Evidence | null = null;
  #said = { text: '', at: 0 };
  #hasFailed = false;

  constructor(
    private readonly context: Context,
    private readonly execution: Execution,
  ) {
    this.#redact = execution.redactor();
    this.#workers = new WorkersView(execution, this.#redact);
    const link = context.runtime.linkTo(execution);
    context.screen.say(link ? `${execution.id}  ${link}` : execution.id);
  }

  update(): Promise<void> {
    return this.#draw().catch((error: unknown) => this.#excuse(error));
  }

  finish(): void {
    try {
      this.#summarize();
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
    const cost = sumKnown([
      digest?.result?.cost_usd ?? progress.costUsd,
      costOfOtherParts(this.execution, progress.part),
    ]);
    this.#workers.look();
    const action = digest?.lastAction;
    const delay = delayOf(this.context, this.execution);
    const head = [
      this.execution.has('cancel') ? 'Cancelling' : progress.step,
      progress.round && `round ${progress.round}`,
      costLine(cost, this.#workers.uncounted, ' so far'),
      delay === progress.step ? null : (delay ?? (!runtime.isUp && 'the runtime is starting again')),
    ];
    const details = [
      ...this.#ownersLines((facts, evidence) =>
        standing(facts, evidence, screen.isLive ? monotonicSeconds(facts.takes.at(-1)?.clockOffsetMs ?? 0) : null),
      ),
      this.#runsAtWork(progress),
      action && shorten(plain(this.#redact(`last tool: ${action.tool} ${action.target}`)).trim(), 160),
    ];
    const elapsed = `[${clock(Date.now() - this.execution.record.createdAt)}]`;
    const joined = (parts: unknown[]): string => parts.filter(Boolean).join(' · ');
    for (const line of this.#workers.news(!screen.isLive)) screen.say(`${elapsed} ${line}`);
    if (screen.isLive) {
      const lines = details.filter(Boolean);
      lines.push(...this.#workers.atWork(screen.rows - lines.length - 2, screen.columns - 2));
      screen.draw([`${elapsed} ${joined(head)}`, ...lines.map((line) => `  ${line}`)]);
      return;
    }
    const text = joined([...head, ...details]).replace(/ +/g, ' ');
    if (text === this.#said.text && Date.now() - this.#said.at < REMINDER_MS) return;
    this.#said = { text, at: Date.now() };
    screen.say(`${elapsed} ${text}`);
  }

  #summarize(): void {
    const result = this.execution.result();
    if (!result || this.context.screen.quiet) return;
    const elapsed = `[${clock(result.endedAt - this.execution.record.createdAt)}]`;
    this.#workers.look(true);
    for (const line of this.#workers.news(true)) this.context.screen.say(`${elapsed} ${line}`);
    const findings = findFindings(this.execution);
    for (const line of findings ? findingLines(findings) : this.#ownersLines(timelines)) this.context.screen.say(line);
    for (const line of this.execution.notes()) this.context.screen.say(line);
    const judged = outcomeSchema.safeParse(
      ('error' in result.answer ? result.answer.error : result.answer.value).outcome,
    ).data;
    if (judged && judged.status !== 'completed')
      this.context.screen.say(`${judged.status} (${judged.cause}): ${judged.detail}`);
    const cost = sumKnown([this.execution.progress()?.costUsd, costOfOtherParts(this.execution, undefined)]);
    const spent = costLine(cost, this.#workers.uncounted);
    this.context.screen.say(`${elapsed} Ended: ${labelOf(result.answer)}${spent ? ` · ${spent}` : ''}`);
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
    if (this.#log?.file !== log) this.#log = new LogReader(log, undefined, this.#redact);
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
