/** @slow */
import { edited, faultTable, oneTrial, saying } from '../../support/plant.js';
import { killNow } from '../../support/processes.js';
import { useStage } from '../../support/use-stage.js';

const stage = useStage();

const installing = (line) =>
  oneTrial(stage, { env: edited(stage, 'distribution/install.py', 'gate("install")', line) });
const refusing = (code, detail) => installing(`raise Refusal("${code}", "${detail}", "environment")`);

function failing(point) {
  stage.gate(point, 'fail');
  return oneTrial(stage);
}

function killing(point) {
  const gate = stage.gate(point);
  return oneTrial(stage, { meanwhile: async () => killNow(await gate.reached()) });
}

faultTable(stage, [
  ['the installer is killed', 'unjudged', 'killed', { code: 'killed', step: 'install' }, () => killing('install')],
  [
    'the installer refuses',
    'failed',
    'command_failed',
    { code: 'gate_failed', step: 'install' },
    () => failing('install'),
  ],
  [
    'the installer crashes',
    'failed',
    'command_failed',
    saying('command_failed', 'ZeroDivisionError', { step: 'install' }),
    () => installing('1 / 0'),
  ],
  ['the installer installs nothing', 'failed', 'command_failed', { step: 'propose' }, () => installing('return 0')],
  ['`init` fails', 'failed', 'command_failed', { code: 'gate_failed', step: 'apply' }, () => failing('init-apply')],
  [
    '`task open` fails',
    'failed',
    'command_failed',
    { code: 'gate_failed', step: 'task-open' },
    () => failing('task-open'),
  ],
  [
    '`task open` leaves the launcher out of the worktree',
    'failed',
    'launcher_missing',
    'launcher_missing',
    () => {
      const line = 'root = str(worktree.resolve())';
      const removal = `${line}; (worktree / ".concorde/bin/concorde").unlink()`;
      return oneTrial(stage, { env: edited(stage, 'coordination/opening.py', line, removal) });
    },
  ],
  ['`task open` is killed', 'unjudged', 'killed', { code: 'killed', step: 'task-open' }, () => killing('task-open')],
  [
    'the installer finds no uv',
    'unjudged',
    'uv_missing',
    'uv_missing',
    () => refusing('uv_missing', 'uv is not on PATH'),
  ],
  [
    "the installer's npm cannot reach the network",
    'unjudged',
    'pi_runtime_failed',
    saying('pi_runtime_failed', 'ENOTFOUND'),
    () => refusing('pi_runtime_failed', 'npm ci failed: ENOTFOUND'),
  ],
  [
    'the installer runs out of memory',
    'unjudged',
    'out_of_resources',
    saying('out_of_resources', 'MemoryError'),
    () => installing('raise MemoryError'),
  ],
]);
