import { expect, test } from '@jest/globals';
import { skippedKeys } from '../../../../domain/concorde/workflow-run.js';

const step = (key, superseded = false) => ({ key, run: 'r-1', superseded });

test.each([
  ['a restart that left the old run', { restart: { survey: 'two' } }, [step('survey#one')], [], ['survey']],
  ['a restart under the label that it has', { restart: { survey: 'one' } }, [step('survey#one@1a2b')], [], []],
  ['a restart that superseded the old run', { restart: { survey: 'two' } }, [step('survey', true)], [], []],
  ['a retry that left the failed run', { retry: ['survey'] }, [step('survey')], ['survey'], ['survey']],
  ['a retry that failed anew', { retry: ['survey'] }, [step('survey', true)], ['survey'], []],
  ['a retry of a step that is ok', { retry: ['survey'] }, [step('survey')], [], []],
  ['a step that nobody asked for again', {}, [step('constructor')], ['constructor'], []],
])('the skipped steps of %s', (_, args, earlier, failed, skipped) => {
  expect(skippedKeys({ retry: [], restart: {}, ...args }, earlier, failed)).toEqual(skipped);
});
