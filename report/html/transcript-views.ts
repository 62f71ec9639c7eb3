// An attempt's transcripts as the page shows them, and the places in them that a link can lead to.
import type { Attempt } from '../../domain/campaign/attempt.js';
import { shorten } from '../../domain/common/text.js';
import { workerLabel } from '../../domain/concorde/workers.js';
import { workerError, workerFigures } from '../facts.js';
import { workerOf } from '../model.js';
import { placeOf } from '../shared/address.js';
import type { Line, TranscriptView } from '../shared/views.js';

/** The lines of an attempt's transcripts and outputs, in their orders. */
export interface AttemptLines {
  transcripts: Line[][];
  outputs: Line[][];
}

export const shown = (text: string): string => shorten(text, 4000);

/** Puts each output under its call: tools that run side by side answer in any order. */
function paired(lines: Line[]): Line[] {
  const calls = new Map<string, Line[]>();
  const groups: Line[][] = [];
  for (const { call, ...line } of lines) {
    const caller = line.kind === 'output' && call ? calls.get(call) : undefined;
    const group = caller ?? [];
    group.push(line);
    if (!caller) groups.push(group);
    if (line.kind === 'call' && call) calls.set(call, group);
    // A subagent's work comes between the call that starts it and that call's output.
    if (line.isSubagent && line.kind === 'prompt') calls.clear();
  }
  return groups.flat();
}

/** Workers first, then outputs, then sessions: the first two are folded, so all can be seen at a glance. */
export function transcriptViews(attempt: Attempt, excerpts: AttemptLines): TranscriptView[] {
  const { rootCause, workers = [], outputs = [], transcripts } = attempt;
  const all = transcripts.map((files, index) => ({
    worker: workerOf(attempt, files),
    isRecorded: files.isRecorded,
    view: {
      name: shown(files.name),
      files: files.logs.map(({ file }) => shown(file)),
      lines: paired(excerpts.transcripts[index] ?? []),
    },
  }));
  const ofWorkers = workers.map((worker): TranscriptView => {
    const [{ id, status }, error] = [worker, workerError(worker)];
    return {
      ...(all.find((one) => one.worker === worker)?.view ?? { files: [], lines: [] }),
      ...{ role: 'worker', name: shown(workerLabel(worker)), isOpen: rootCause?.worker === id },
      worker: { id, status: shown(status), figures: shown(workerFigures(worker)), error: error && shown(error) },
    };
  });
  const ofOutputs = outputs.map(
    ({ name, file }, index): TranscriptView => ({
      role: 'output',
      name,
      files: [file],
      lines: excerpts.outputs[index] ?? [],
      isOpen: false,
    }),
  );
  const ofSessions = all.flatMap(({ worker, isRecorded, view }): TranscriptView | [] =>
    worker ? [] : { ...view, role: isRecorded ? 'recorded' : 'session', isOpen: !isRecorded },
  );
  return [...ofWorkers, ...ofOutputs, ...ofSessions];
}

/** Each method gives null if the attempt has no such place. */
export class Places {
  constructor(
    private readonly attempt: number,
    private readonly views: TranscriptView[],
  ) {}

  #in(index: number, line: number): string | null {
    return index < 0 ? null : line < 0 ? placeOf(this.attempt, index) : placeOf(this.attempt, index, line);
  }

  /** Its beginning or, if it did not end ok, the last thing that it did. */
  ofWorker(id: string | null | undefined): string | null {
    const index = this.views.findIndex(({ worker }) => worker !== undefined && worker.id === id);
    const view = this.views[index];
    const isTelling = ({ kind, isError }: Line): boolean => isError === true || kind === 'call' || kind === 'text';
    return this.#in(index, view?.worker?.status === 'ok' ? -1 : (view?.lines.findLastIndex(isTelling) ?? -1));
  }

  ofOutput(isWanted: (name: string) => boolean): string | null {
    return this.#in(
      this.views.findLastIndex(({ role, name }) => role === 'output' && isWanted(name)),
      -1,
    );
  }

  ofRecorded(name: string | undefined): string | null {
    return this.#in(
      this.views.findIndex((view) => view.role === 'recorded' && view.name === name),
      -1,
    );
  }

  #inSessions(name: string | undefined, lineIn: (lines: Line[]) => number): string | null {
    const places = this.views.map((view, index) => {
      const line = view.role === 'session' && view.name === (name ?? view.name) ? lineIn(view.lines) : -1;
      return line < 0 ? null : this.#in(index, line);
    });
    return places.find(Boolean) ?? null;
  }

  /** The first entry of a session from then on, or the prompt just before it, which has no time. */
  atTime(seconds: number, session?: string): string | null {
    return this.#inSessions(session, (lines) => {
      const found = lines.findIndex(({ at }) => at !== undefined && at >= seconds);
      const before = lines.slice(0, Math.max(0, found)).findLastIndex(({ at }) => at !== undefined);
      const prompt = lines.findIndex(({ kind }, index) => index > before && index < found && kind === 'prompt');
      return prompt < 0 ? found : prompt;
    });
  }

  /** The first entry of a session that has this text. */
  naming(text: string): string | null {
    return this.#inSessions(undefined, (lines) => lines.findIndex((line) => String(line.text).includes(text)));
  }

  /** The last session's last word. */
  atEnd(session?: string): string | null {
    const index = this.views.findLastIndex(({ role, name }) => role === 'session' && name === (session ?? name));
    return this.#in(
      index,
      this.views[index]?.lines.findLastIndex(({ kind, isError }) => isError || kind !== 'end') ?? -1,
    );
  }
}
