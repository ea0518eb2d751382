const OPENS = /(?:^|[\s([{“‘„‚–—/-])$/;
/** The opening and the closing form of each straight quote. */
const ENGLISH = { '"': "“”", "'": "‘’" };
export const GERMAN = { '"': "„“", "'": "‚’" };

/** `text` with curly quotes for its straight ones. `before` is the text that it follows. */
export function curlQuotes(text: string, before: string, signs = ENGLISH): string {
  let result = "";
  let previous = before.slice(-1);
  for (const sign of text) {
    previous = sign === '"' || sign === "'" ? signs[sign].charAt(OPENS.test(previous) ? 0 : 1) : sign;
    result += previous;
  }
  return result;
}
