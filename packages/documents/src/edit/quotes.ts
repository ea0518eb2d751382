// New text takes the kind of quotation marks that its document uses.
import { foldTypography } from "../text/look-alikes.ts";

const OPENS = /(?:^|[\s([{“‘„‚–—/-])$/;
/** The opening and the closing form of each straight quote. */
const ENGLISH = { '"': "“”", "'": "‘’" };
const GERMAN = { '"': "„“", "'": "‚’" };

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

/** Sets the quotes of new text. `before` is the text that it follows. */
export type QuoteStyle = (text: string, before: string) => string;

/** The kind of quotes that most of `sample` uses. Without any, new text stays as it was typed. */
export function quoteStyleOf(sample: string): QuoteStyle {
  const count = (signs: RegExp): number => sample.match(signs)?.length ?? 0;
  const [curly, straight] = [count(/[‘’“”„]/g), count(/['"]/g)];
  if (curly + straight === 0) return (text) => text;
  if (straight > curly) return (text) => text.replace(/[‘’“”„]/g, foldTypography);
  return count(/„/g) > count(/”/g) ? (text, before) => curlQuotes(text, before, GERMAN) : curlQuotes;
}
