// The one way from bytes to text: UTF-8, without a byte order mark.

/** What a person wrote is read `strict`ly, and refused if it is not UTF-8. A program's output may hold any bytes. */
export const decodeText = (bytes: Uint8Array, { strict = false } = {}): string =>
  new TextDecoder('utf-8', { fatal: strict }).decode(bytes);
