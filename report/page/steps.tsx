// The tree of an attempt's steps, drawn on one clock.
import type { VNode } from 'preact';
import type { AttemptView, StepView } from '../shared/views.js';
import { clockText, PlaceLink } from './parts.js';

function Row({ step, seconds }: { step: StepView; seconds: number }): VNode {
  const { depth, kind, label, isGood, from, to, took, cost, place } = step;
  const share = (part: number): string => `${Number(((100 * part) / Math.max(seconds, 0.1)).toFixed(2))}%`;
  const isInstant = took === '';
  return (
    <li class={isGood ? undefined : 'is-bad'}>
      <span style={{ paddingLeft: `${depth}rem` }}>
        {!label.startsWith(kind) && <span class="aside">{kind} </span>}
        <PlaceLink place={place}>{label}</PlaceLink>
        {!isGood && <b class="problem"> ✕</b>}
      </span>
      <span class="track">
        <span
          class={`bar ${isInstant ? 'instant' : kind}`}
          style={{ left: share(from), ...(!isInstant && { width: share(to - from) }) }}
        />
      </span>
      <span class="aside figure">{clockText(from)}</span>
      <span class="aside figure">{took}</span>
      <span class="aside figure">{cost}</span>
    </li>
  );
}

export const Steps = ({ view: { steps, seconds } }: { view: AttemptView }): VNode => (
  <ol class="timeline">
    {steps.map((step) =>
      typeof step === 'string' ? <li class="gap">{step}</li> : <Row step={step} seconds={seconds} />,
    )}
  </ol>
);
