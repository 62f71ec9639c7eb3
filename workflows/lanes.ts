import { CancellationScope } from '@temporalio/workflow';

/** Does the work numbered 1 to `count`, `lanes` at a time. After a failure, no more is begun. */
export async function inLanes(count: number, lanes: number, work: (number: number) => Promise<void>): Promise<void> {
  let taken = 0;
  const runLane = async (): Promise<void> => {
    while (taken < count) {
      taken += 1;
      await work(taken);
    }
  };
  const running = Array.from({ length: lanes }, runLane);
  await Promise.all(running).finally(() => {
    taken = count;
    // After a cancel, the work under way first cleans up.
    return CancellationScope.current().consideredCancelled && Promise.allSettled(running);
  });
}
