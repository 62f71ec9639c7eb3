import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from '@jest/globals';
import { campaignArgs, seeded, shellClaude } from '../../../support/campaigns.js';
import { chaosEach } from '../../../support/chaos.js';
import { killNow, until } from '../../../support/processes.js';
import { useStage } from '../../../support/use-stage.js';

const stage = useStage();

chaosEach([
  { trials: 200, kills: 20 },
  { trials: 24, kills: 2 },
])(
  'with worker or server killed $kills times, each of $trials trials is run exactly once',
  async ({ trials, kills }) => {
    const claude = shellClaude(stage, '[ $((TRIAL % 4)) = 0 ] || touch solved');
    const campaign = stage.start(campaignArgs(stage, { repeats: trials, concurrency: 4 }), claude.env);
    const random = seeded(7);
    for (let kill = 1; kill <= kills; kill += 1) {
      await until('more trials', () => claude.calls().length >= (kill * trials) / (kills + 1));
      await sleep(random() * 300);
      const { worker, server } = await stage.runtime();
      await killNow(
        ...[[worker], [server], [worker, server]][Math.floor(random() * 3)].flatMap((part) => part?.pid ?? []),
      );
    }
    const { json } = await campaign.done;
    expect(json).toMatchObject({
      state: 'finished',
      cost_usd: trials / 2,
      totals: { passed: trials * 0.75, failed: trials / 4, unjudged: 0, retried: 0 },
    });
    expect(claude.attempts().sort()).toEqual(Array.from({ length: trials }, (_, index) => `${index + 1}.1`).sort());
  },
  900_000,
);
