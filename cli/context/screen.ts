import { isatty } from 'node:tty';
import { stripVTControlCharacters } from 'node:util';
import type { createLogUpdate } from 'log-update';

/** Text from a model, a user or a file, made safe for a terminal and kept to one line. */
export const plain = (text: string): string => stripVTControlCharacters(text).replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' ');

export const shorten = (text: string, width: number): string =>
  text.length <= width ? text : `${text.slice(0, Math.max(0, width - 1))}…`;

export const indented = (text: string, by: string): string[] =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => `${by}${line}`);

/** All that is meant for people. It goes to stderr: redrawn in place on a terminal, as plain lines elsewhere. */
export class Screen {
  private constructor(
    readonly quiet: boolean,
    private readonly redraw: ReturnType<typeof createLogUpdate> | null,
  ) {}

  static async open(quiet: boolean): Promise<Screen> {
    if (quiet || !isatty(2) || process.env.TERM === 'dumb') return new Screen(quiet, null);
    const { createLogUpdate } = await import('log-update');
    return new Screen(quiet, createLogUpdate(process.stderr, { showCursor: true }));
  }

  get isLive(): boolean {
    return this.redraw !== null;
  }

  get columns(): number {
    return process.stderr.columns || 80;
  }

  get rows(): number {
    return process.stderr.rows || 24;
  }

  say(line: string): void {
    if (this.quiet) return;
    this.redraw?.clear();
    process.stderr.write(`${plain(line)}\n`);
  }

  /** Replaces what was drawn last. Without a terminal it draws nothing. */
  draw(lines: string[]): void {
    this.redraw?.(lines.map((line) => shorten(plain(line), this.columns)).join('\n'));
  }

  /** Leaves the last drawing standing. */
  settle(): void {
    this.redraw?.done();
  }
}
