// The small parts that an opened trial is built from.
import type { ComponentChildren, VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { hashOf, isWithin } from '../shared/address.js';
import type { Line } from '../shared/views.js';
import { PageContext } from './navigation.js';

/** A text with the matches of the search marked. */
export function Text({ text }: { text: string }): VNode {
  const { pattern } = useContext(PageContext);
  // The pattern is one group, so every second piece is a match.
  return <>{pattern ? text.split(pattern).map((piece, index) => (index % 2 ? <mark>{piece}</mark> : piece)) : text}</>;
}

export function Passage({ text }: { text: Line['text'] }): VNode {
  if (typeof text === 'string')
    return <div class="said">{text.trim() ? <Text text={text} /> : <i class="aside">empty</i>}</div>;
  return (
    <div class="said">
      <Text text={text[0]} />
      <span class="gap">{text[1].toLocaleString('en')} characters left out</span>
      <Text text={text[2]} />
    </div>
  );
}

/** The classes of an element that a link can lead to. */
export function usePlace(place: string, classes: string): string {
  return useContext(PageContext).address.at === place ? `${classes} is-current` : classes;
}

/** Leads to a place in the open trial, and keeps the search and the filters. */
export function PlaceLink({ place, children }: { place: string | null; children: ComponentChildren }): VNode {
  const { address } = useContext(PageContext);
  return place === null ? <span>{children}</span> : <a href={hashOf({ ...address, at: place })}>{children}</a>;
}

interface FoldProps {
  class: string;
  summary: ComponentChildren;
  /** It opens when the reader is led to this place, or into it. */
  place?: string;
  isOpen?: boolean;
  /** Called only while it is open. */
  children: () => ComponentChildren;
}

export function Fold({ class: classes, summary, place, isOpen = false, children }: FoldProps): VNode {
  const { address, visit } = useContext(PageContext);
  const isWanted = place !== undefined && isWithin(address.at, place);
  const [chosen, choose] = useState<{ open: boolean; visit: number } | null>(null);
  const open = isWanted && chosen?.visit !== visit ? true : (chosen?.open ?? isOpen);
  const toggle = (event: Event): void => {
    event.preventDefault();
    choose({ open: !open, visit });
  };
  return (
    <details class={classes} open={open}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: a summary is a control, and its keys make clicks */}
      <summary onClick={toggle}>{summary}</summary>
      {open && children()}
    </details>
  );
}

/** As 0:07.5 or 1:02:07.5. */
export function clockText(seconds: number): string {
  const [minutes, rest] = [Math.floor(seconds / 60), (seconds % 60).toFixed(1).padStart(4, '0')];
  return minutes < 60
    ? `${minutes}:${rest}`
    : `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, '0')}:${rest}`;
}
