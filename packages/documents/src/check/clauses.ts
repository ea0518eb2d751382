// A contract as its checks read it: the live words of each paragraph, with its place.
import type { Document, Paragraph } from "../model/document.ts";
import { allBlocks, contentOf, hasMark, isInVersion, paragraphsIn, wordsOf } from "../model/query.ts";

export interface Finding {
  kind: "broken_reference" | "undefined_term" | "unused_term" | "blank" | "drafting_note";
  place: string;
  /** The words at fault: the reference, the term or the blank. */
  text: string;
  /** What is wrong with them, as a sentence. */
  problem: string;
}

export interface Clause {
  paragraph: Paragraph;
  place: string;
  /** The clause that it is in, also where `place` is a page. */
  number: string;
  /** With single spaces. */
  text: string;
  /** It opens a row of a table, where a cover page names its terms. */
  isLabel: boolean;
  /** The words of its whole row, or else its own. */
  line: string;
}

export function clausesOf(document: Document): Clause[] {
  const content = contentOf(document);
  const textOf = ({ runs }: Paragraph): string => wordsOf(runs, "live").replace(/\s+/g, " ").trim();
  const labels = new Set<Paragraph>();
  const lines = new Map<Paragraph, string>();
  for (const block of allBlocks(content)) {
    for (const { cells } of block.kind === "table" ? block.rows : []) {
      const own = cells.map(({ blocks }) => paragraphsIn(blocks));
      for (const paragraph of own[0] ?? []) labels.add(paragraph);
      const line = own.flat().map(textOf).join(" ");
      for (const paragraph of own.flat()) lines.set(paragraph, line);
    }
  }
  return paragraphsIn(content).flatMap((paragraph) => {
    const { place = "", clause = place, endMarks, runs, inContents } = paragraph;
    const isGone = hasMark(endMarks, "deleted") && !runs.some(({ marks }) => isInVersion(marks, "live"));
    if (isGone || inContents) return [];
    const text = textOf(paragraph);
    return {
      paragraph,
      place,
      number: clause,
      text,
      isLabel: labels.has(paragraph),
      line: lines.get(paragraph) ?? text,
    };
  });
}
