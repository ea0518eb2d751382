import { curlQuotes, GERMAN } from "../../text/curl-quotes.ts";
import { foldTypography } from "../../text/look-alikes.ts";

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
