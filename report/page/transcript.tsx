import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { Badge } from '../shared/badge.js';
import type { Line, TranscriptView } from '../shared/views.js';
import { count } from '../shared/words.js';
import { PageContext } from './navigation.js';
import { clockText, Fold, Passage, PlaceLink, Text, usePlace } from './parts.js';

const FOLDED_FROM = { characters: 700, lines: 8 };
const SPEAKERS: Partial<Record<Line['kind'], string>> = {
  prompt: 'Prompt',
  thinking: 'Thinking',
  call: 'Tool',
  output: 'Output',
};

interface EntryProps {
  line: Line;
  of: TranscriptView['role'];
  /** None beside another trial. */
  place?: string;
  isWhole?: boolean;
}

function Content({ line: { kind, text, isError }, place, isWhole }: EntryProps): VNode {
  const { pattern } = useContext(PageContext);
  const whole = (typeof text === 'string' ? text : `${text[0]}\n${text[2]}`).trim();
  const lines = whole.split('\n');
  const isLong = whole.length > FOLDED_FROM.characters || lines.length > FOLDED_FROM.lines;
  if (!isLong || isError || isWhole || kind === 'text') return <Passage text={text} />;
  const summary = [
    <span class="preview">{lines[0]?.slice(0, 200)}</span>,
    <span class="aside">{typeof text === 'string' ? count(lines.length, 'line') : 'long, cut'}</span>,
  ];
  return (
    <Fold class="fold" summary={summary} place={place} isOpen={pattern !== null && whole.search(pattern) >= 0}>
      {() => <Passage text={text} />}
    </Fold>
  );
}

export function Entry(props: EntryProps): VNode {
  const { line, of: role, place = '' } = props;
  const { kind, tool, at, isError, isSubagent } = line;
  const classes = usePlace(place, `entry is-${kind}${isError ? ' is-error' : ''}${isSubagent ? ' is-subagent' : ''}`);
  if (kind === 'gap') return <div class="gap">{String(line.text)}</div>;
  const agent = role === 'worker' ? 'Worker' : role === 'recorded' ? 'Model' : 'Claude';
  const speaker = isError ? '✕ Error' : kind === 'text' ? agent : (SPEAKERS[kind] ?? 'Note');
  return (
    <div class={classes}>
      <div class="who">
        {tool ? <Text text={tool} /> : speaker}
        {isSubagent && <span class="aside"> subagent</span>}
      </div>
      <Content {...props} />
      <span class="aside at">{at !== undefined && <PlaceLink place={place || null}>{clockText(at)}</PlaceLink>}</span>
    </div>
  );
}

function Entries({ view: { role, lines, files }, place }: { view: TranscriptView; place: string }): VNode {
  if (files.length === 0 && role === 'worker') return <p class="aside">It has left no transcript.</p>;
  return (
    <>
      <div class="entries">
        {lines.map((line, index) => (
          <Entry line={line} of={role} place={`${place}.${index}`} isWhole={role === 'output'} />
        ))}
        {lines.length === 0 && <p>Nothing was logged.</p>}
      </div>
      <p class="aside said">From {files.join('\n')}</p>
    </>
  );
}

export function Transcript({ view, place }: { view: TranscriptView; place: string }): VNode {
  const { role, name, worker, isOpen } = view;
  const tone = worker?.status === 'ok' ? 'passed' : worker?.status === 'running' ? 'running' : 'failed';
  const summary = worker ? (
    <>
      <Badge tone={tone} word={worker.status} />{' '}
      <b>
        <Text text={name} />
      </b>{' '}
      <span class="aside">{worker.figures}</span>
      {worker.error !== null && <Passage text={worker.error} />}
    </>
  ) : (
    <b>{role === 'session' ? `Transcript: ${name}` : name}</b>
  );
  return (
    <Fold class={usePlace(place, `transcript of-${role}`)} summary={summary} place={place} isOpen={isOpen}>
      {() => <Entries view={view} place={place} />}
    </Fold>
  );
}
