// The events of a live session, as far as they tell who was woken. Times are seconds since the epoch, on arrival.
import { isObject, type JsonObject, textOrNull } from '../common/json.js';

export interface Stamped {
  at: number;
  event: JsonObject;
}

/** A turn's start or a notification. Either means that the session was woken, unless we prompted it. */
export type WakeSign = { kind: 'turn'; at: number } | { kind: 'notification'; at: number; status: string | null };

export interface Prompted {
  uuid: string;
  at: number;
}

const isSystem = (event: JsonObject, subtype: string): boolean => event.type === 'system' && event.subtype === subtype;

export function wakeSignsOf(events: Stamped[]): WakeSign[] {
  // A foreground command that takes some seconds is announced and notified of like a background one, but wakes nobody.
  const foreground = new Set<unknown>();
  return events.flatMap(({ at, event }): WakeSign[] => {
    if (isSystem(event, 'task_started') && event.is_backgrounded === false) foreground.add(event.task_id);
    if (isSystem(event, 'task_updated') && isObject(event.patch) && event.patch.is_backgrounded === true)
      foreground.delete(event.task_id);
    if (isSystem(event, 'init')) return [{ kind: 'turn', at }];
    if (!isSystem(event, 'task_notification') || foreground.has(event.task_id)) return [];
    return [{ kind: 'notification', at, status: textOrNull(event.status) }];
  });
}

export const firstTurnEnd = (events: Stamped[], since: number): Stamped | undefined =>
  events.find(({ at, event }) => at >= since && event.type === 'result');

/** The result of the turn that answered a prompt, which need not be the next one: a wake may have been under way. */
export function answerTo(events: Stamped[], prompt: Prompted): Stamped | undefined {
  return events.find(({ at, event }) => {
    if (at < prompt.at || event.type !== 'result') return false;
    const answered = event.user_message_uuids;
    if (Array.isArray(answered) && answered.length > 0) return answered.includes(prompt.uuid);
    return !(isObject(event.origin) && event.origin.kind === 'task-notification');
  });
}

/** The files in which Claude Code put the outputs that it cut. */
export function cutOutputOf(event: JsonObject): string | null {
  return isObject(event.tool_use_result) ? textOrNull(event.tool_use_result.persistedOutputPath) : null;
}

export const isInTurn = (events: Stamped[]): boolean =>
  events.findLast(({ event }) => event.type === 'result' || isSystem(event, 'init'))?.event.type === 'system';
