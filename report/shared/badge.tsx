import type { VNode } from 'preact';
import { TONES, type Tone } from './words.js';

export const Badge = ({ tone, word = TONES[tone].word }: { tone: Tone; word?: string }): VNode => (
  <span class={`badge ${tone}`}>
    <span aria-hidden="true">{TONES[tone].sign}</span> {word}
  </span>
);
