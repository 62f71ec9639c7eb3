// A replay beside its recording: the verdicts, the steps and the differences.
import type { VNode } from 'preact';
import { placeOf } from '../shared/address.js';
import { Badge } from '../shared/badge.js';
import type { DifferenceView, ReplayView } from '../shared/views.js';
import { Fold, PlaceLink, Text, usePlace } from './parts.js';

const SIGNS: Record<string, string> = { '-': 'is-recorded', '+': 'is-now' };

const Diff = ({ diff }: { diff: string }): VNode => (
  <div class="diff">
    {diff.split('\n').map((line) => (
      <div class={SIGNS[line.charAt(0)]}>
        <Text text={line} />
      </div>
    ))}
  </div>
);

function Difference({ view, own, isOpen }: { view: DifferenceView; own: string; isOpen: boolean }): VNode {
  const { where, what, diff, place, recordedPlace } = view;
  const summary = (
    <>
      {where !== '' && (
        <b>
          <Text text={where} />:{' '}
        </b>
      )}
      <Text text={what} />
    </>
  );
  return (
    <Fold class={usePlace(own, 'difference')} summary={summary} place={own} isOpen={isOpen}>
      {() => (
        <>
          {diff !== '' && <Diff diff={diff} />}
          <p class="links aside">
            <span>
              {diff === '' ? 'It has no lines to show.' : 'Lines with - are recorded, and those with + are new.'}
            </span>
            {place !== null && <PlaceLink place={place}>Show the step</PlaceLink>}
            {recordedPlace !== null && <PlaceLink place={recordedPlace}>Show the recorded conversation</PlaceLink>}
          </p>
        </>
      )}
    </Fold>
  );
}

const Ending = ({ status }: { status: string | null }): VNode => (
  <td>{status ?? <span class="aside">not run</span>}</td>
);

const Verdict = ({ status, detail }: { status: ReplayView['verdict']; detail: string }): VNode => (
  <td>
    <Badge tone={status} />
    <p class="said aside">
      <Text text={detail} />
    </p>
  </td>
);

export function Replay({ view, attempt }: { view: ReplayView; attempt: number }): VNode {
  const { replay, verdict, recordedVerdict, steps, answers, notes, differences } = view;
  return (
    <div class={usePlace(placeOf(attempt, 'replay'), 'replay')}>
      <h3>
        Beside its recording <Badge tone={replay} /> <span class="aside">{answers}</span>
      </h3>
      {notes.map((note) => (
        <p class="said">{note}</p>
      ))}
      <table class="beside-recording">
        <thead>
          <tr>
            <th scope="col">Step</th>
            <th scope="col">Recorded</th>
            <th scope="col">Now</th>
          </tr>
        </thead>
        <tbody>
          {steps.map(({ step, recorded, now, changed, place }) => (
            <tr class={changed ? 'is-changed' : undefined}>
              <th scope="row">
                <PlaceLink place={place}>{step}</PlaceLink> {changed && <Badge tone="changed" />}
              </th>
              <Ending status={recorded} />
              <Ending status={now} />
            </tr>
          ))}
          <tr class={verdict === recordedVerdict ? undefined : 'is-changed'}>
            <th scope="row">
              <b>Verdict</b>
            </th>
            <Verdict status={recordedVerdict} detail={view.recordedDetail} />
            <Verdict status={verdict} detail={view.detail} />
          </tr>
        </tbody>
      </table>
      {differences.length > 0 && <h3>Differences, oldest first</h3>}
      {differences.map((difference, index) => (
        <Difference view={difference} own={placeOf(attempt, 'difference', index)} isOpen={index === 0} />
      ))}
      <p class="aside">The recording is {view.recording}</p>
    </div>
  );
}
