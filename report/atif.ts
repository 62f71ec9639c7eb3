// A transcript in Harbor's Agent Trajectory Interchange Format, written piece by piece.

import type { Attempt } from '../domain/campaign/attempt.js';
import type { JsonObject } from '../domain/common/json.js';
import type { Worker } from '../domain/concorde/workers.js';
import type { Conversation, Entry, ModelCall } from '../domain/transcripts/transcript.js';

interface Step {
  source: 'system' | 'user' | 'agent';
  message: string;
  timestamp?: string;
  model_name?: string;
  reasoning_content?: string;
  tool_calls?: { tool_call_id: string; function_name: string; arguments: JsonObject }[];
  observation?: { results: { source_call_id?: string; content: string; extra?: JsonObject }[] };
  metrics?: JsonObject;
  extra?: JsonObject;
}

/** A step that may still get blocks of its model call, or the answers to its tool calls. */
interface Draft {
  step: Step;
  modelCall: string | null;
  parent: string | null;
  unanswered: Set<string>;
  size: number;
}

/** Whose transcript it is. */
export interface Origin {
  attempt: Attempt;
  name: string;
  notice: string | null;
  worker: Worker | undefined;
}

/** Steps are in order, so an unanswered call holds back all later ones, up to this many characters. */
const MAX_HELD = 32_000_000;

export function atifFileName({ trial, attempt }: Attempt, index: number, name: string): string {
  const slug = name.replace(/\W+/g, '-').slice(0, 40).replace(/^-|-$/g, '');
  return `trial-${String(trial).padStart(4, '0')}-attempt-${attempt}-${index + 1}-${slug || 'transcript'}.json`;
}

const metricsOf = (tokens: NonNullable<ModelCall['tokens']>, costUsd: number | undefined): JsonObject => ({
  prompt_tokens: tokens.input + tokens.cacheRead + tokens.cacheWrite,
  completion_tokens: tokens.output,
  cached_tokens: tokens.cacheRead,
  cost_usd: costUsd,
  extra: { cache_creation_input_tokens: tokens.cacheWrite },
});

/** A worker's totals are Concorde's, as everywhere else. Its file's serve where Concorde recorded none. */
function spendingOf({ spending }: Conversation, worker: Worker | undefined): Conversation['spending'] {
  if (worker === undefined) return spending;
  if (worker.tokens === null) return { ...spending, complete: spending.complete && worker.usage_complete };
  return { total: worker, complete: worker.usage_complete && worker.unpriced_tokens === 0 };
}

function agentOf({ agent, version }: Conversation, { attempt, worker }: Origin): JsonObject {
  const name = agent ?? (worker?.backend === 'pi' ? 'pi' : 'claude-code');
  // pi's session file has the version of its format only.
  const recorded = name === 'pi' ? attempt.setup?.versions.pi : undefined;
  return { name, version: version ?? recorded ?? 'unknown' };
}

function workerFacts({ id, run, operation, name, modules, model, status, rounds, error }: Worker): JsonObject {
  return { id, run, operation, name, modules, model, status, rounds, error };
}

/** Half a surrogate pair is written as an escape, for which ATIF's own models refuse the whole file. */
const toJson = (value: unknown): string =>
  JSON.stringify(value).replace(/\\(?:\\|ud[89a-f]..)/g, (found) => (found === '\\\\' ? found : '\ufffd'));

const joined = (before: string | undefined, text: string): string => (before ? `${before}\n\n${text}` : text);

export class AtifWriter {
  readonly #drafts = new Set<Draft>();
  /** The latest model call of the main conversation, under null, and of each subagent. */
  readonly #current = new Map<string | null, Draft>();
  readonly #callers = new Map<string, Draft>();
  #held = 0;
  #steps = 0;
  #model: string | undefined;

  constructor(private readonly write: (text: string) => void) {
    write('{"schema_version":"ATIF-v1.8","steps":[');
  }

  add(entry: Entry): void {
    const draft = this.#place(entry);
    const size = 200 + (entry.kind === 'call' ? JSON.stringify(entry.input) : entry.text).length;
    draft.size += size;
    this.#held += size;
    for (const first of this.#drafts) {
      const isOpen = first.unanswered.size > 0 || this.#current.get(first.parent) === first;
      if (isOpen && this.#held <= MAX_HELD) break;
      this.#emit(first);
    }
  }

  finish(conversation: Conversation, about: Origin): void {
    if (this.#steps + this.#drafts.size === 0) this.#begin({ at: null, parent: null }, 'system', 'Nothing was logged.');
    for (const draft of this.#drafts) this.#emit(draft);
    const { trial, attempt, test, arm, repeat, status, cause, detail, checks } = about.attempt;
    const { worker } = about;
    const spending = spendingOf(conversation, worker);
    const { cost_usd, tokens } = spending.total;
    const rest = {
      session_id: conversation.sessionId ?? undefined,
      agent: { ...agentOf(conversation, about), model_name: this.#model ?? worker?.local_model ?? undefined },
      notes: about.notice ?? undefined,
      final_metrics: {
        total_prompt_tokens: tokens ? tokens.input + tokens.cache_read + tokens.cache_write : undefined,
        total_completion_tokens: tokens?.output,
        total_cached_tokens: tokens?.cache_read,
        total_cost_usd: cost_usd ?? undefined,
        total_steps: this.#steps,
        extra: { is_complete: spending.complete, unpriced_tokens: worker?.unpriced_tokens },
      },
      extra: {
        ...{ transcript: about.name, trial, attempt, test, arm, repeat, status, cause, detail, checks },
        root_cause: about.attempt.rootCause,
        worker: worker && workerFacts(worker),
      },
    };
    this.write(`\n],${toJson(rest).slice(1)}\n`);
  }

  #place(entry: Entry): Draft {
    if (entry.kind === 'output') return this.#addOutput(entry);
    if (entry.kind === 'prompt') return this.#begin(entry, 'user', entry.text);
    if ('modelCall' in entry) return this.#addFromModel(entry);
    if (entry.kind === 'end') this.#current.clear();
    return this.#begin(entry, 'system', entry.text);
  }

  #addFromModel(entry: Extract<Entry, { modelCall: ModelCall }>): Draft {
    const { id, model, tokens, costUsd } = entry.modelCall;
    const current = this.#current.get(entry.parent);
    const draft = id !== null && current?.modelCall === id ? current : this.#begin(entry, 'agent', '');
    const { step } = draft;
    this.#current.set(entry.parent, draft);
    draft.modelCall = id;
    if (model !== null) step.model_name = model;
    if (entry.parent === null) this.#model ??= step.model_name;
    if (tokens !== null) step.metrics = metricsOf(tokens, costUsd);
    if (entry.kind === 'call') {
      step.tool_calls ??= [];
      const callId = entry.id || `call-${step.tool_calls.length + 1}`;
      step.tool_calls.push({ tool_call_id: callId, function_name: entry.tool, arguments: entry.input });
      if (entry.id !== '') {
        draft.unanswered.add(entry.id);
        this.#callers.set(entry.id, draft);
      }
    } else if (entry.kind === 'text') step.message = joined(step.message, entry.text);
    else step.reasoning_content = joined(step.reasoning_content, entry.text);
    return draft;
  }

  #addOutput(entry: Extract<Entry, { kind: 'output' }>): Draft {
    const caller = this.#callers.get(entry.id);
    // A result may name only a call of its own step, so one whose call is gone gets a step without that name.
    const draft = caller ?? this.#begin(entry, 'system', '');
    const extra = { is_error: entry.isError, tool_call_id: caller ? undefined : entry.id };
    draft.step.observation ??= { results: [] };
    draft.step.observation.results.push({ source_call_id: caller && entry.id, content: entry.text, extra });
    draft.unanswered.delete(entry.id);
    this.#callers.delete(entry.id);
    this.#current.delete(entry.id);
    return draft;
  }

  #begin({ at, parent }: Pick<Entry, 'at' | 'parent'>, source: Step['source'], message: string): Draft {
    const step: Step = { source, message };
    if (at !== null) step.timestamp = new Date(at).toISOString();
    if (parent !== null) step.extra = { parent_tool_use_id: parent };
    const draft = { step, modelCall: null, parent, unanswered: new Set<string>(), size: 0 };
    this.#drafts.add(draft);
    return draft;
  }

  #emit(draft: Draft): void {
    this.#drafts.delete(draft);
    this.#held -= draft.size;
    for (const id of draft.unanswered) this.#callers.delete(id);
    if (this.#current.get(draft.parent) === draft) this.#current.delete(draft.parent);
    this.#steps += 1;
    this.write(`${this.#steps > 1 ? ',' : ''}\n${toJson({ step_id: this.#steps, ...draft.step })}`);
  }
}
