// Wording that many messages share.

/** The first of a long list, and how many more there are. */
export const firstOf = (items: string[], most = 10): string =>
  `${items.slice(0, most).join(', ')}${items.length > most ? ` and ${items.length - most} more` : ''}`;
