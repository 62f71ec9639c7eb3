import { readFileSync } from 'node:fs';

/** The cells of the row of a page's tables that begins with `head`. */
export function rowIn(page, head) {
  const rows = readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8')
    .split('\n')
    .map((line) =>
      line
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
  return rows.find(([first]) => first === head);
}
