// The cause of an unresolved case is in its tests' own words.
import { expect } from '@jest/globals';
import { campaignArgs } from '../../../support/campaigns.js';
import { id, toyCase } from '../../../support/cases.js';
import { slowTest } from '../../../support/chaos.js';
import { useFirstScreen } from '../../../support/first-screen.js';
import { python } from '../../../support/python.js';
import { commandPrompt, readJson, write } from '../../../support/stage.js';
import { useStage } from '../../../support/use-stage.js';
import { fastPi } from '../../../support/workers.js';

const stage = useStage();
const firstScreen = useFirstScreen(stage);

slowTest('a failing test gives its assertion, and a syntax error its traceback', async () => {
  const { project, args, commit } = toyCase(stage, python);
  const { stderr } = await stage.cli(args());
  expect(stderr).toMatch(/Root cause: test_failed: .*test_three: assert 5 == 6[^\n]*\n$/);
  expect(await stage.ok(['why', project])).toMatchObject({
    root_cause: { code: 'test_failed', detail: expect.stringContaining(`${id('three')}: assert 5 == 6`) },
    traceback: expect.stringContaining('assert double(3) == 6'),
    evidence: expect.arrayContaining([expect.objectContaining({ what: 'grade.log' })]),
  });

  commit({ 'calc.py': 'def double(n:\n' });
  await stage.ok(args());
  expect((await stage.ok(['why', project])).root_cause).toMatchObject({
    code: 'tests_blocked',
    detail: expect.stringContaining('SyntaxError'),
  });
  expect(await firstScreen(project)).toMatch(/SyntaxError.*Instance\s*toy__calc-1\s*Graded\s*main.*def double\(n:/s);
});

slowTest(
  "a case's trial shows its steps, and the chain, the worker and the driver's log of a failed adoption",
  async () => {
    const sample = readJson(stage.path('demo__cart-1.json'));
    const instance = write(stage.fresh(), { ...sample, problem_statement: commandPrompt(['true']) });
    const fields = { tests: [{ type: 'case', instance, python, via: 'driver' }], arms: [{ concorde: false }, {}] };
    const { campaign } = await stage.ok(
      campaignArgs(stage, fields),
      fastPi(stage, { status: 'failed', operation: 'survey' }),
    );

    expect((await stage.ok(['why', `${campaign}/1`])).root_cause.code).toBe('test_failed');
    expect(await firstScreen(campaign, '#trial=1')).toContain('assert');
    const graded = await stage.ok(['logs', `${campaign}/1`, '--step', 'grade']);
    expect(graded.outputs).toMatchObject([{ name: 'grade.log', text: expect.stringContaining('FAILED') }]);

    const why = await stage.ok(['why', `${campaign}/2`]);
    expect(why).toMatchObject({
      cause: 'adoption',
      root_cause: { step: 'survey', worker: expect.stringMatching(/^w-/) },
    });
    expect(why.evidence.map(({ what }) => what)).toEqual(
      expect.arrayContaining([expect.stringMatching(/^transcript: survey/), 'driver: stdout']),
    );
    expect(await firstScreen(campaign, '#trial=2')).toMatch(new RegExp(`which led to.*${why.root_cause.worker}`, 's'));
  },
);
