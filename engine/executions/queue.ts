const queues = new Map<string, Promise<unknown>>();

/** One thing at a time per execution: Temporal may start a second attempt while a slow first one still runs. */
export function serialized<T>(id: string, work: () => Promise<T>): Promise<T> {
  const result = (queues.get(id) ?? Promise.resolve()).then(work);
  const queue: Promise<unknown> = result.catch(() => {}).then(() => queues.get(id) === queue && queues.delete(id));
  queues.set(id, queue);
  return result;
}
