// One attempt of an opened trial, its root cause first.
import type { ComponentChildren, VNode } from 'preact';
import { placeOf } from '../shared/address.js';
import { Badge } from '../shared/badge.js';
import type { AttemptView, Fact, RootCauseView, TranscriptView } from '../shared/views.js';
import { Passage, PlaceLink, Text, usePlace } from './parts.js';
import { Replay } from './replay.js';
import { Steps } from './steps.js';
import { Transcript } from './transcript.js';

const Facts = ({ facts }: { facts: Fact[] }): VNode => (
  <dl class="facts">
    {facts.map(([name, value]) => (
      <div>
        <dt>{name}</dt>
        <dd class="said">{value}</dd>
      </div>
    ))}
  </dl>
);

function RootCause({ cause, view }: { cause: RootCauseView; view: AttemptView }): VNode {
  const { code, detail, chain, graded, traceback, facts, place } = cause;
  return (
    <div class={usePlace(placeOf(view.attempt, 'cause'), `root-cause ${view.status}`)}>
      <h3>
        Root cause{' '}
        <code>
          <Text text={code} />
        </code>{' '}
        {place !== null && <PlaceLink place={place}>Show where</PlaceLink>}
      </h3>
      {detail !== '' && (
        <div class="message">
          <Passage text={detail} />
        </div>
      )}
      {chain.length > 0 && (
        <ol class="chain" aria-label="The error chain above it">
          {chain
            .slice(0, -1)
            .reverse()
            .map(({ level, code: own, detail: said }) => (
              <li class="said">
                <span class="aside">which led to</span>{' '}
                <code>
                  <Text text={own} />
                </code>{' '}
                {level !== null && <span class="aside">({level})</span>} <Text text={said} />
              </li>
            ))}
        </ol>
      )}
      {graded.length > 0 && <Facts facts={graded} />}
      {traceback !== null && (
        <div class="traceback">
          <pre>
            <Text text={traceback} />
          </pre>
        </div>
      )}
      <Facts facts={facts} />
    </div>
  );
}

function Check({
  check: { check, passed, detail, place },
  own,
}: {
  check: AttemptView['checks'][number];
  own: string;
}): VNode {
  return (
    <li class={usePlace(own, '')}>
      <Badge tone={passed ? 'passed' : 'failed'} />
      <div class="said">
        <b>
          <PlaceLink place={place}>
            <Text text={check} />
          </PlaceLink>
        </b>{' '}
        <Text text={detail} />
      </div>
    </li>
  );
}

const Titled = ({
  title,
  isEmpty,
  children,
}: {
  title: string;
  isEmpty: boolean;
  children: ComponentChildren;
}): VNode | null =>
  isEmpty ? null : (
    <div>
      <h3>{title}</h3>
      {children}
    </div>
  );

export function Attempt({ view }: { view: AttemptView }): VNode {
  const { attempt, rootCause, replay, detail, facts, checks, steps, transcripts } = view;
  const detailClasses = usePlace(placeOf(attempt, 'detail'), 'detail');
  const of = (role: TranscriptView['role']): VNode[] =>
    transcripts.flatMap((one, index) =>
      one.role === role ? [<Transcript view={one} place={placeOf(attempt, index)} />] : [],
    );
  const [workers, outputs, recorded] = [of('worker'), of('output'), of('recorded')];
  return (
    <div class="attempt">
      {rootCause ? (
        <RootCause cause={rootCause} view={view} />
      ) : (
        detail !== '' &&
        !replay && (
          <div class={detailClasses}>
            <Passage text={detail} />
          </div>
        )
      )}
      {replay && <Replay view={replay} attempt={attempt} />}
      <Facts facts={facts} />
      <Titled title="Checks" isEmpty={checks.length === 0}>
        <ul class="checks">
          {checks.map((check, index) => (
            <Check check={check} own={placeOf(attempt, 'check', index)} />
          ))}
        </ul>
      </Titled>
      <Titled title="Steps" isEmpty={steps.length === 0}>
        <Steps view={view} />
      </Titled>
      <Titled title="Workers" isEmpty={workers.length === 0}>
        {workers}
      </Titled>
      <Titled title="Outputs" isEmpty={outputs.length === 0}>
        {outputs}
      </Titled>
      <Titled title="The recording's conversations that differ" isEmpty={recorded.length === 0}>
        {recorded}
      </Titled>
      {of('session')}
    </div>
  );
}
