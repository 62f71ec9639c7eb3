// Foreign text, made fit to show.

// Controls, halves of surrogate pairs and U+FFFE/F are illegal in XML. Direction overrides would reorder what follows.
const UNSHOWABLE = /(?![\t\n\r])[\p{Cc}\p{Cs}\ufffe\uffff\u202a-\u202e\u2066-\u2069]/gu;
const CONTROL_PICTURES = 0x2400;

/** Puts a symbol, such as ␛, in the place of each character that cannot be shown. */
export const visible = (text: string): string =>
  text.replace(UNSHOWABLE, (found) =>
    found < ' ' ? String.fromCharCode(CONTROL_PICTURES + found.charCodeAt(0)) : '\ufffd',
  );

/** For HTML and XML alike, in text and in quoted attributes. */
export const escapeMarkup = (text: string): string =>
  visible(text)
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('"', '&quot;')
    .replaceAll("'", '&#39;');

/** JSON for a script element, which `</script` would end and `<!--` would keep from ending. */
export const scriptJson = (value: unknown): string => JSON.stringify(value).replace(/<(?=[/!])/g, '\\u003c');

/** A table for a terminal. All columns but the first are aligned to the right. */
export function alignedRows(rows: string[][]): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows.map((row) =>
    row.map((text, column) => text[column === 0 ? 'padEnd' : 'padStart'](widths[column] ?? 0)).join('  '),
  );
}
