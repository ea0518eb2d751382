import { isSymbolFont } from "../../build/symbols.ts";
import { childrenXml, wrap } from "../../containers/write-xml.ts";
import type { Inline, WordParagraph } from "../../formats/docx/paragraphs.ts";
import { stringOf } from "../../formats/docx/properties.ts";
import { inlineAt } from "./live-wording.ts";
import type { NewRun } from "./plan.ts";

const RUN_IN_HEADING = /^(?:[“"][^”"]{1,60}[”"]|[^.:]{1,60}[.:])(?=\s)/;

/** New text must never come out hidden, struck, in a picture font or grey as a placeholder. */
function isOrdinary({ marks, note, format, control, inEquation }: Inline): boolean {
  if (note || inEquation || control?.child("w:showingPlcHdr")) return false;
  if (isSymbolFont(format?.child("w:rFonts")?.attribute("w:ascii"))) return false;
  return marks.every(({ kind }) => kind === "inserted" || kind === "deleted");
}

function formatOf(inline: Inline | undefined): string {
  return wrap("w:rPr", childrenXml(inline?.format, /^w:(?:rPrChange|ins|del)$/));
}

/** The format of most of a paragraph's text. An empty paragraph has it on its end mark. */
function usualFormat({ inlines, element }: WordParagraph): string {
  const weights = new Map<string, number>();
  for (const inline of inlines.filter(isOrdinary)) {
    const format = formatOf(inline);
    weights.set(format, (weights.get(format) ?? 0) + inline.text.trim().length);
  }
  const [heaviest] = [...weights].sort((a, b) => b[1] - a[1]);
  const unwanted = /^w:(?:rPrChange|ins|del|moveFrom|moveTo|vanish|specVanish|d?strike)$/;
  return heaviest?.[0] ?? wrap("w:rPr", childrenXml(element.child("w:pPr")?.child("w:rPr"), unwanted));
}

/** The format for text that takes the place of the characters at `offsets`: that of most of them. */
export function replacingFormat(paragraph: WordParagraph, offsets: number[]): string {
  const inlines = offsets.flatMap((offset) => inlineAt(paragraph, offset) ?? []).filter(isOrdinary);
  const counted = inlines.map((inline) => ({ ...inline, text: inline.text.trim().slice(0, 1) }));
  return usualFormat(counted.length > 0 ? { ...paragraph, inlines: counted } : paragraph);
}

/** The format for text added at `offset`. It goes on with the word before it, but not with a bold heading's stop. */
export function addingFormat(paragraph: WordParagraph, offset: number, followsWord: boolean): string {
  const isLink = ({ format }: Inline): boolean => /hyperlink/i.test(stringOf(format, "w:rStyle") ?? "");
  const neighbours = [inlineAt(paragraph, offset - 1), inlineAt(paragraph, offset)]
    .filter((inline) => inline && isOrdinary(inline) && !isLink(inline))
    .map(formatOf);
  const usual = usualFormat(paragraph);
  return !followsWord && neighbours.includes(usual) ? usual : (neighbours[0] ?? usual);
}

/** A new paragraph's text, in its model's format. A run-in heading or defined term is set as the model sets its own. */
export function runsLike(model: WordParagraph, text: string): NewRun[] {
  const format = usualFormat(model);
  const inlines = model.inlines.filter(isOrdinary);
  const modelText = inlines.map((inline) => inline.text).join("");
  const [own, theirs] = [text, modelText.trimStart()].map((words) => RUN_IN_HEADING.exec(words)?.[0]);
  const isTerm = (heading: string): boolean => /^[“"]/.test(heading);
  if (!own || !theirs || isTerm(own) !== isTerm(theirs)) return [{ text, format }];
  const formatAt = (index: number): string =>
    formatOf(inlineAt({ ...model, inlines }, modelText.indexOf(theirs) + index));
  const heading = formatAt(theirs.length - 2);
  if (heading === format || formatAt(Math.min(1, theirs.length - 2)) !== heading) return [{ text, format }];
  const opening = isTerm(own) ? 1 : 0;
  return [
    { text: own.slice(0, opening), format: formatAt(0) },
    { text: own.slice(opening, -1), format: heading },
    { text: own.slice(-1), format: formatAt(theirs.length - 1) },
    { text: text.slice(own.length), format },
  ].filter((run) => run.text);
}
