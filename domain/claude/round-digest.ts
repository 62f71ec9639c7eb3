// What the events of one Claude Code process amount to so far. It keeps no event, so its size does not grow with the log.
import * as z from 'zod';
import { isObject, type JsonObject, textOrNull } from '../common/json.js';
import type { Action } from './action.js';
import { actionsOf, blocksOf } from './events.js';
import { brief, type Failure, failureOf, providerFailureOf } from './failures.js';
import { subjectOf } from './grants.js';
import { amountOf, type Spent, totalsOf, UNKNOWN } from './spending.js';

export const roundResultSchema = z.object({
  subtype: z.string().nullable(),
  turns: z.number(),
  cost_usd: z.number().nullable(),
  text: z.string().nullable(),
});
export type RoundResult = z.infer<typeof roundResultSchema>;

export const usedSchema = z.object({
  /** Of Claude Code. */
  version: z.string().nullable(),
  /** Those of its own conversation. */
  models: z.array(z.string()),
  /** Those that it paid for, which includes its agents'. */
  billed: z.array(z.string()),
});
export type Used = z.infer<typeof usedSchema>;

export interface Denial {
  tool: string;
  /** Its command, file or workflow. That of an agent's call is known only from the result. */
  target: string | null;
  message: string;
}

const MAX_ANSWER_LENGTH = 1_000_000;
const MAX_KEPT = 100;
const MAX_COMMAND_LENGTH = 100_000;

/** A script that asks for a step again numbers the label, as in `step survey (2)`. */
const stepOf = (label: unknown): string => brief(label).replace(/ \(\d+\)$/, '');
const objectsIn = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isObject) : []);

export class RoundDigest {
  sessionId: string | null = null;
  version: string | null = null;
  /** Claude Code opened a turn. It does not when it cannot find the session that it is to resume. */
  opened = false;
  /** It has begun a turn that no result has closed. */
  inTurn = false;
  /** A background task has ended since its last turn, and hooks may run before the turn that this wakes. */
  isWakeDue = false;
  actions = 0;
  lastAction: Action | null = null;
  /** The last result of a real turn: a resume first replays an empty one. */
  result: RoundResult | null = null;
  resultIsError = false;
  totals: Spent = UNKNOWN;
  /** Of the last result, if that is an error. */
  failure: Failure | null = null;
  /** The request that it is trying again, with the number of that try. */
  retry: (Failure & { attempt: number }) | null = null;
  /** A provider's failure that only an agent of a workflow met. The script then goes on without that agent's answer. */
  agentFailure: Failure | null = null;
  /** How each MCP server stood at the start of the first turn. Null if Claude Code did not say. */
  servers: Map<string, string> | null = null;
  /** Those by Claude Code's rules. One by a hook is the project's own doing. */
  readonly denials = new Map<unknown, Denial>();
  /** What Claude Code said of a background task that it stopped without being asked to. */
  stoppedTask: string | null = null;
  /** How the last workflow that the session launched stands: `running`, or the status that it ended with. */
  workflow: string | null = null;
  /** When the usage limit that its login has met is reset, in milliseconds. */
  limitResetsAt: number | null = null;
  readonly #models = new Set<string>();
  #billed: string[] = [];
  #workflowTask: unknown;
  #errorWord = '';
  #isLimitReached = false;
  #background = new Set<unknown>();
  readonly #openCalls = new Map<unknown, string>();
  readonly #excused = new Set<unknown>();

  /** It refused to start, as for a session that it cannot find. Its totals are then no reading of the session's. */
  get neverBegan(): boolean {
    return !this.opened && !this.inTurn && this.result === null && !this.failure?.ofApi;
  }

  get used(): Used {
    return { version: this.version, models: [...this.#models], billed: this.#billed };
  }

  get callsTool(): boolean {
    return this.#openCalls.size > 0;
  }

  /** A tool, a background task or a workflow is at work, so silence is to be expected. */
  get atWork(): boolean {
    return this.callsTool || this.#background.size > 0;
  }

  /** It has answered, and has nothing left to wait for. */
  get isDone(): boolean {
    return (this.result ?? this.failure) !== null && !this.inTurn && !this.atWork;
  }

  add(event: JsonObject): void {
    this.sessionId = textOrNull(event.session_id) || this.sessionId;
    if (event.type === 'assistant') this.#addAssistant(event);
    else if (event.type === 'user') this.#addUser(event);
    else if (event.type === 'system') this.#addSystem(event);
    else if (event.type === 'result') this.#addResult(event);
    else if (event.type === 'rate_limit_event' && isObject(event.rate_limit_info)) {
      const { status, isUsingOverage, resetsAt } = event.rate_limit_info;
      if (status !== 'rejected' || isUsingOverage === true) return;
      this.#isLimitReached = true;
      this.limitResetsAt = (amountOf(resetsAt) ?? 0) * 1000 || this.limitResetsAt;
    }
  }

  #addAssistant(event: JsonObject): void {
    this.inTurn ||= !event.parent_tool_use_id;
    this.retry = null;
    this.#errorWord = brief(event.error);
    for (const action of actionsOf(event)) {
      this.actions += 1;
      this.lastAction = { tool: action.tool, target: action.target.slice(0, 1000) };
    }
    for (const { id, name, input } of blocksOf(event, 'assistant', 'tool_use')) {
      this.#openCalls.set(id, subjectOf(name, input));
      if (/^(TaskStop|KillShell|KillBash)$/.test(brief(name)) && isObject(input))
        this.#excused.add(input.task_id ?? input.shell_id);
    }
  }

  #addUser(event: JsonObject): void {
    for (const answer of blocksOf(event, 'user', 'tool_result')) this.#openCalls.delete(answer.tool_use_id);
    for (const { id, refused_by } of objectsIn(event.tool_result_meta))
      if (refused_by === 'hook') this.#excused.add(id);
  }

  #addSystem(event: JsonObject): void {
    const { subtype, task_id: task } = event;
    if (subtype === 'init') this.#addInit(event);
    else if (subtype === 'model_fallback') this.#addModel(event.fallback_model);
    else if (subtype === 'api_retry') {
      const [word, status] = [brief(event.error), amountOf(event.error_status)];
      const attempt = amountOf(event.attempt) ?? 1;
      this.retry = {
        word,
        status,
        text: `try ${attempt} of a request failed with ${word} (${status})`,
        ofApi: true,
        attempt,
      };
    } else if (subtype === 'permission_denied' && event.decision_reason_type !== 'hook') {
      this.#deny(event, this.#openCalls.get(event.tool_use_id));
    } else if (subtype === 'background_tasks_changed' && Array.isArray(event.tasks)) {
      this.#background = new Set(event.tasks.map((one) => (isObject(one) ? one.task_id : one)));
    } else if (subtype === 'task_started') {
      if (event.task_type === 'local_workflow') [this.#workflowTask, this.workflow] = [task, 'running'];
      if (event.task_type === 'local_workflow' || event.is_backgrounded === true) this.#background.add(task);
    } else if (subtype === 'task_progress') {
      this.#addProgress(objectsIn(event.workflow_progress));
    } else if (subtype === 'task_notification') this.#addNotification(event);
  }

  /** Each event lists all the agents of a workflow so far. */
  #addProgress(agents: JsonObject[]): void {
    if (agents.length === 0) return;
    const lastDone = new Map(agents.flatMap(({ label, state }, at) => (state === 'done' ? [[stepOf(label), at]] : [])));
    const notMadeGood = agents.filter(({ label }, at) => at > (lastDone.get(stepOf(label)) ?? -1));
    this.agentFailure = notMadeGood.flatMap((agent) => providerFailureOf(agent, this.#isLimitReached) ?? [])[0] ?? null;
  }

  #addModel(model: unknown): void {
    if (brief(model) && this.#models.size < MAX_KEPT) this.#models.add(brief(model));
  }

  #addInit({ claude_code_version, mcp_servers, model }: JsonObject): void {
    this.#addModel(model);
    [this.opened, this.inTurn, this.isWakeDue] = [true, true, false];
    this.version = textOrNull(claude_code_version) ?? this.version;
    if (Array.isArray(mcp_servers))
      this.servers ??= new Map(objectsIn(mcp_servers).map(({ name, status }) => [brief(name), brief(status)]));
  }

  #addNotification({ task_id: task, status, reason, summary, owned_by_subagent }: JsonObject): void {
    this.#background.delete(task);
    this.isWakeDue ||= this.result !== null && !this.inTurn && status !== 'stopped';
    if (this.workflow !== null && task === this.#workflowTask) this.workflow = textOrNull(status) ?? 'ended';
    const isAskedFor = reason === 'unfinished_at_resume' || this.#excused.has(task) || owned_by_subagent === true;
    if (status === 'stopped' && !isAskedFor) this.stoppedTask ??= brief(summary);
  }

  #deny({ tool_name, tool_use_id: id, message }: JsonObject, subject: string | undefined): void {
    if (this.#excused.has(id) || this.denials.size >= MAX_KEPT) return;
    const target = subject?.slice(0, MAX_COMMAND_LENGTH) ?? null;
    this.denials.set(id, { tool: brief(tool_name), target, message: this.denials.get(id)?.message ?? brief(message) });
  }

  #addResult(event: JsonObject): void {
    this.#openCalls.clear();
    [this.inTurn, this.isWakeDue, this.retry] = [false, false, null];
    const { cost_usd, tokens } = totalsOf(event);
    this.totals = { cost_usd: cost_usd ?? this.totals.cost_usd, tokens: tokens ?? this.totals.tokens };
    if (isObject(event.modelUsage)) this.#billed = Object.keys(event.modelUsage).slice(0, MAX_KEPT).map(brief);
    for (const denial of objectsIn(event.permission_denials))
      this.#deny(denial, subjectOf(denial.tool_name, denial.tool_input));
    const subtype = textOrNull(event.subtype);
    // An API failure is labelled `success`, with only `is_error` to tell.
    const isError = event.is_error === true || (subtype ?? '').startsWith('error');
    const turns = amountOf(event.num_turns) ?? 0;
    if (isError) this.failure = failureOf(event, this.#errorWord);
    if (turns < 1) return;
    if (!isError) this.failure = null;
    this.resultIsError = isError;
    this.result = { subtype, turns, cost_usd, text: textOrNull(event.result)?.slice(0, MAX_ANSWER_LENGTH) ?? null };
  }
}
