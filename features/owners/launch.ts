// The launch of a phase's run, until it waits in the lobby. The launching turn and the arrival share one deadline.

import { launchPrompt, validationArgs } from '../../adapters/concorde/owners-briefs.js';
import { launcherOf, runStoreOf } from '../../adapters/concorde/project.js';
import { peekRun, readRuns, runFolders } from '../../adapters/concorde/run-store.js';
import { E2eError } from '../../domain/common/errors.js';
import { isWork, type Run } from '../../domain/concorde/runs.js';
import { promptOf } from '../../domain/owners/facts.js';
import { isPosted } from '../../engine/jobs/inbox.js';
import type { Job } from '../../engine/jobs/job.js';
import { startJob } from '../../engine/jobs/start.js';
import { readExcerpt } from '../../system/files/paths.js';
import { commandFailed, commandLine, couldNotStart } from '../../system/processes/failure.js';
import { allProcesses, familiesOf, isSame, lineageOf } from '../../system/processes/proc.js';
import { Holder } from './lock.js';
import { type Phase, VoidPhase } from './phase.js';
import { asStep } from './step.js';

/** A run's progress file appears in a folder that is new, where no watch can announce it. */
const ARRIVAL_PROBE_MS = 40;
/** The run's own limits end it sooner. */
const RUN_SECONDS = 7 * 86_400;

const runStoreOfPhase = (phase: Phase): string => runStoreOf(phase.ownersCase.request.worktree);

const runIds = (runStore: string): string[] => runFolders(runStore).flatMap((folder) => peekRun(folder)?.id ?? []);

const isNew = ({ play }: Phase, run: string): boolean => run !== play.run && !play.otherRuns.includes(run);

/** The job whose child the run must descend from. */
export const launcherJob = (phase: Phase): Job => phase.job(phase.play.owner ?? 'unowned-run');

function isLaunched(phase: Phase): boolean {
  const { owner } = phase.play;
  if (owner === null) return launcherJob(phase).keeper() !== null;
  return (
    promptOf(phase.take, owner, `launch ${phase.name}`) !== undefined &&
    isPosted(launcherJob(phase), phase.nextMessage(owner) - 1)
  );
}

async function launch(phase: Phase, holder: Holder): Promise<void> {
  const { ownersCase, play, take, name: phaseName } = phase;
  const { worktree, limit } = ownersCase.request;
  if (holder.news().lock !== 'held') throw holder.lost();
  play.otherRuns = runIds(runStoreOfPhase(phase));
  play.launchedAt = phase.now();
  holder.order({ untilSteadyMs: (play.launchedAt + limit) * 1000 - take.clockOffsetMs });
  ownersCase.save();
  if (play.owner !== null) {
    phase.prompt([play.owner], `launch ${phaseName}`, launchPrompt(worktree, limit));
    return;
  }
  const log = ownersCase.file('unowned-run.log');
  await startJob(ownersCase.execution, launcherJob(phase), () => ({
    argv: [launcherOf(worktree), ...validationArgs(limit)],
    cwd: worktree,
    stdout: log,
    stderr: log,
    deadlineSeconds: RUN_SECONDS,
  }));
}

/** Notes whose each new run is. Returns those that may have been ours, but ended unseen after the lock was let go. */
function sortNewRuns(phase: Phase, holder: Holder): Run[] {
  const { play, ownersCase } = phase;
  const launcher = launcherJob(phase).child();
  if (launcher === null) return [];
  const fresh = readRuns(runStoreOfPhase(phase)).runs.filter(({ id }) => isNew(phase, id));
  const lineages = fresh.map((run) => (run.state === 'running' ? lineageOf(run.hostPid ?? 0) : null));
  // Ours cannot have ended while the lock is held.
  const isHeld = holder.news().lock === 'held';
  const untold = fresh.filter((run, index) => {
    const isCandidate = isWork(run) && run.workspace === ownersCase.request.task;
    if (isCandidate && !isHeld && !lineages[index]?.length) return true;
    if (isCandidate && lineages[index]?.some((live) => isSame(live, launcher))) play.run ??= run.id;
    if (play.run !== run.id) play.otherRuns.push(run.id);
    return false;
  });
  if (untold.length < fresh.length) ownersCase.save();
  return untold;
}

/** The owner's launching turn is over, and nothing that it started since the lock was taken lives. */
function ownedLaunchFailure(phase: Phase, owner: string): Error | null {
  const prompt = promptOf(phase.take, owner, `launch ${phase.name}`);
  const answer = prompt && phase.answer(prompt);
  const [session, holder] = [launcherJob(phase).child(), new Holder(phase).job.child()];
  if (!answer || !session || !holder) return null;
  const family = familiesOf(allProcesses(), (live) => isSame(live, session));
  if (family.length === 0 || family.some(({ start }) => start > holder.start)) return null;
  const { worktree, limit } = phase.ownersCase.request;
  const command = commandLine([launcherOf(worktree), ...validationArgs(limit)]);
  const detail = `${owner} was to launch \`${command}\` in ${worktree}, but that never started, or ended before its run arrived. See its log. It answered: ${String(answer.event.result ?? '').slice(0, 300)}`;
  return new E2eError('command_failed', detail, { log: phase.logOf(owner) });
}

/** While we hold the lock the run cannot end, so a launch that has ended has failed. */
function launchFailure(phase: Phase): Error | null {
  const { owner, run } = phase.play;
  if (owner !== null) return run === undefined ? ownedLaunchFailure(phase, owner) : null;
  const job = launcherJob(phase);
  const [spec, state] = [job.spec(), job.state()];
  if (state.state === 'lost') return new VoidPhase("the process of the run's launcher was lost");
  if (state.state !== 'exited' || spec === null) return null;
  const { argv, cwd, stdout } = spec;
  const { status, refusal } = state.exit;
  if (status === null) return couldNotStart(argv, cwd, refusal ?? '');
  return commandFailed(
    { argv, cwd, status, stdout: readExcerpt(stdout), stderr: '' },
    'it ended before its run was seen waiting for the lock',
  );
}

export const launchRun = asStep({
  doing: 'Launch the run, and wait for it in the lobby',
  isDone: (phase) => phase.play.arrived === true,
  async advance(phase) {
    const { play, ownersCase, take, name: phaseName } = phase;
    const { limit, task } = ownersCase.request;
    const holder = new Holder(phase);
    if (play.lockedAt === undefined) throw new Error('the lock is not held');
    if (!isLaunched(phase)) await launch(phase, holder);

    const deadline = (play.launchedAt ?? 0) + limit;
    const prompt = play.owner === null ? undefined : promptOf(take, play.owner, `launch ${phaseName}`);
    const hasTurnEnded = (): boolean => prompt === undefined || phase.answer(prompt) !== undefined;
    // In this order: what is found while the lock is still held afterwards, was found in time.
    const failure = launchFailure(phase);
    const turnEnded = hasTurnEnded();
    const untold = sortNewRuns(phase, holder);
    const { lock } = holder.news();
    if (lock === 'held' && turnEnded && play.run !== undefined) {
      play.arrived = true;
      return null;
    }
    if (lock === 'held' && failure) throw failure;
    if (lock === 'held' || (lock === 'deadline' && !turnEnded)) {
      const hasNews = (): boolean => lock === 'held' && runIds(runStoreOfPhase(phase)).some((id) => isNew(phase, id));
      return {
        until: Math.max(prompt ? prompt.at + limit : deadline, phase.now() + 0.05),
        folders: [holder.job.folder, launcherJob(phase).folder],
        probeMs: play.run === undefined ? ARRIVAL_PROBE_MS : undefined,
        isOver: () =>
          hasNews() ||
          (play.run !== undefined && hasTurnEnded()) ||
          launchFailure(phase) !== null ||
          holder.news().lock !== lock,
      };
    }

    const mayHaveBeenOurs = (run: Run): boolean => phase.fromWallClock((run.startedMicros ?? 0) / 1000) < deadline;
    const ours = readRuns(runStoreOfPhase(phase)).runs.filter(({ id }) => id === play.run);
    if (lock !== 'deadline' || [...ours, ...untold].some(mayHaveBeenOurs)) throw holder.lost();
    if (failure && ours.length + untold.length === 0) throw failure;
    const detail = `No run of ${task} that descends from the launcher arrived within ${limit} seconds in the phase ${phaseName}. A launcher whose commands run in a PID namespace of their own is never found; else --limit allows longer.`;
    throw new E2eError('live_timeout', detail, { log: play.owner && phase.logOf(play.owner) });
  },
});
