// A replay beside its recording, as the page's script gets it.
import type { Attempt } from '../../domain/campaign/attempt.js';
import { isRecordedAs } from '../../domain/campaign/replays.js';
import { placeText, type Replay } from '../../domain/replay/result.js';
import { answersText, stopText } from '../replays.js';
import type { ReplayView, StepView } from '../shared/views.js';
import { type Places, shown } from './transcript-views.js';

const OLD_WORDS = 'In the transcripts below, the models give their recorded answers, also where these no longer fit.';

export function replayView({ transcripts }: Attempt, replay: Replay, rows: StepView[], places: Places): ReplayView {
  const { root_cause: cause, verdict, recorded_verdict, recorded_detail } = replay;
  const placeOf = (name: string | null): string | null => rows.findLast(({ step }) => step === name)?.place ?? null;
  return {
    ...{ replay: replay.replay, verdict, recordedVerdict: recorded_verdict, recordedDetail: shown(recorded_detail) },
    detail: cause ? shown(`${cause.code}: ${cause.detail}`) : '',
    steps: replay.steps.map(({ step, status, recorded_status, changed }) => ({
      ...{ step, recorded: recorded_status, now: status, changed },
      place: placeOf(step),
    })),
    answers: answersText(replay),
    notes: [stopText(replay) ?? [], replay.warnings, replay.replay === 'same' || replay.live ? [] : OLD_WORDS]
      .flat()
      .map(shown),
    recording: replay.recording,
    differences: replay.differences.map((difference) => {
      const { step, conversation, what, diff } = difference;
      return {
        ...{ where: shown(placeText(difference)), what: shown(what), diff },
        place: placeOf(step),
        recordedPlace: places.ofRecorded(transcripts.find((files) => isRecordedAs(files, conversation))?.name),
      };
    }),
  };
}
