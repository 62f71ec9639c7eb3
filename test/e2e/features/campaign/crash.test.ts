import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from '@jest/globals';
import { campaignArgs, seeded, shellClaude } from '../../../support/campaigns.js';
import { IS_CHAOS, slowTest } from '../../../support/chaos.js';
import { killNow, until } from '../../../support/processes.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

const [TRIALS, KILLS] = IS_CHAOS ? [200, 20] : [24, 2];

slowTest(
  `with worker or server killed ${KILLS} times, each of ${TRIALS} trials is run exactly once`,
  async () => {
    const claude = shellClaude(stage, '[ $((TRIAL % 4)) = 0 ] || touch solved');
    const campaign = stage.start(campaignArgs(stage, { repeats: TRIALS, concurrency: 4 }), claude.env);
    const random = seeded(7);
    for (let kill = 1; kill <= KILLS; kill += 1) {
      await until('more trials', () => claude.calls().length >= (kill * TRIALS) / (KILLS + 1));
      await sleep(random() * 300);
      const { worker, server } = await stage.runtime();
      await killNow(
        ...[[worker], [server], [worker, server]][Math.floor(random() * 3)].flatMap((part) => part?.pid ?? []),
      );
    }
    const { json } = await campaign.done;
    expect(json).toMatchObject({
      state: 'finished',
      cost_usd: TRIALS / 2,
      totals: { passed: TRIALS * 0.75, failed: TRIALS / 4, unjudged: 0, retried: 0 },
    });
    expect(claude.attempts().sort()).toEqual(Array.from({ length: TRIALS }, (_, index) => `${index + 1}.1`).sort());
  },
  900_000,
);
