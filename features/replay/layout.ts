// Where the files of a replay lie.
import { basename, join } from 'node:path';
import type { Header } from '../../domain/recording/recording.js';
import type { Execution } from '../../engine/executions/execution.js';
import { Job } from '../../engine/jobs/job.js';
import { PROJECT } from '../dogfood/directory.js';

/** The replay's own copy, so that it goes on whatever becomes of the file that it was given. */
export const playedFile = (replay: Execution): string => replay.file('played.jsonl');

export const confinementOf = (replay: Execution): string => replay.file('confinement');

/** What the recorded model and the replay tell each other, in the confinement's folder. */
export const filesIn = (confinement: string) => ({
  settings: join(confinement, 'model.json'),
  address: join(confinement, 'address.json'),
  log: join(confinement, 'playback.jsonl'),
  stop: join(confinement, 'stop.json'),
  void: join(confinement, 'void'),
});

export const modelJob = (confinement: string): Job => new Job(join(confinement, '../jobs/model'));

export const sourceFolder = (replay: Execution): string => replay.request('replay').url ?? replay.file('source.git');

export interface Layout {
  /** All that the replay makes outside of our home. */
  own: string;
  /** The project or the scenario's directory. It keeps its name, which Concorde's Specs hold. */
  directory: string;
  project: string;
  /** The home and the configuration of its agents. */
  agents: string;
}

export function layoutOf(replay: Execution, { project }: Header): Layout {
  const { directory: given, root = '' } = replay.request('replay');
  const own = given ?? join(root, replay.id);
  const directory = join(own, basename(project.directory));
  return {
    own,
    directory,
    project: project.scenario ? join(directory, PROJECT) : directory,
    agents: join(own, '.agents'),
  };
}

/** The interpreter of a case, or that which the project was initialized with. */
export function pythonOf(python: string | undefined, { command, project }: Header): string | null {
  const recorded = command.name === 'case run' ? command.grading.python : (project.concorde?.python ?? null);
  return recorded && (python ?? recorded);
}
