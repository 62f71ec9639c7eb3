// What a grade costs beyond its Git and pytest commands.
import { execFileSync } from 'node:child_process';
import { appendFileSync, rmSync } from 'node:fs';
import { NEW_TEST, toyCase } from '../test/support/cases.js';
import { write } from '../test/support/stage.js';
import { baseRow, limitRow, medians, peakMegabytes, ratioRow, seconds } from './measure.js';

const python = () =>
  execFileSync('python3', ['-c', 'import pytest, sys; print(sys.executable)'], { encoding: 'utf8' }).trim();

const BY_HAND = `set -e
git worktree add -q --detach "$1" main
git -C "$1" checkout -q main -- tests/test_calc.py
git -C "$1" apply "$2"
(cd "$1" && "$3" -m pytest -rA --color=no -p no:cacheprovider tests/test_calc.py) || true
git worktree remove --force "$1"`;

export async function grade(stage) {
  const interpreter = python();
  const { project, instance, args } = toyCase(stage, interpreter);
  const patch = write(stage.fresh(), instance.test_patch);
  await stage.ok(['runtime', 'start']);
  const { shell, ours } = await medians(11, {
    shell: () =>
      seconds(() =>
        execFileSync('sh', ['-c', BY_HAND, 'sh', stage.fresh(), patch, interpreter], { cwd: project, env: stage.env }),
      ),
    ours: () => seconds(() => stage.ok(args())),
  });
  return [
    baseRow("a toy case's Git and pytest commands from a shell script", shell),
    limitRow('`grade` of it, beyond that', ours - shell, 1.5),
  ];
}

export async function gradeMemory(stage) {
  const peakOf = async (megabytes) => {
    const loud = `${NEW_TEST}\n\ndef test_loud(capfd):\n    with capfd.disabled():\n        for _ in range(${megabytes}): print("x" * 999999)\n`;
    const cli = stage.start(toyCase(stage, python(), { tests: { 'tests/test_calc.py': loud } }).args());
    const peak = await peakMegabytes(stage.executionFile(await cli.id(), 'jobs/grade-1/child.json'));
    if ((await cli.done).status !== 0) throw new Error((await cli.done).stdout);
    rmSync(stage.executionFile(await cli.id(), 'grade.log'));
    return peak;
  };
  const { quiet, loud } = await medians(3, { quiet: () => peakOf(0), loud: () => peakOf(500) });
  return [
    baseRow("the grading process's peak memory", quiet, 'MB'),
    ratioRow('the same with a test that prints 500 MB', loud, quiet, 1.5, 'MB'),
  ];
}

export async function pickInstance(stage) {
  const { instance, args } = toyCase(stage, python());
  const file = write(stage.fresh(), '');
  for (let index = 0; index < 10_000; index += 1)
    appendFileSync(
      file,
      `${JSON.stringify({ ...instance, instance_id: `case-${index}`, hints_text: 'é hint '.repeat(2500) })}\n`,
    );
  const { peak } = await medians(3, {
    async peak() {
      const cli = stage.start(args('--instance', file, '--id', 'case-9999'));
      const megabytes = await peakMegabytes(cli.pid);
      if ((await cli.done).json.instance !== 'case-9999') throw new Error((await cli.done).stdout);
      return megabytes;
    },
  });
  return [limitRow('`grade` picks the last instance of 200 MB of JSON Lines: peak memory', peak, 150, 'MB')];
}
