// Which blocks stand on upright pages, and which on turned ones.
import type { Token, Tokens } from "marked";
import { isWiderThan } from "./table.ts";

export interface PageSetup {
  /** The room for text on an upright and on a turned page, in twentieths of a point. */
  width: { upright: number; turned: number };
  /** The `w:sectPr` of a run of pages. */
  sectionXml(section: { isTurned: boolean; isFirst: boolean }): string;
}

export interface Section {
  blocks: Token[];
  isTurned: boolean;
}

/** Fewer characters than this would leave an upright page nearly empty. */
const SHORT = 1200;
const LEAD_IN = 400;

/** A wide table turns its pages. Its heading goes with it, and so does any text that is too short for a page of its own. */
export function sectionsOf(blocks: Token[], { width }: PageSetup): Section[] {
  const sections: Section[] = [];
  let waiting: Token[] = [];
  const add = (own: Token[], isTurned: boolean): void => {
    const last = sections.at(-1);
    if (last?.isTurned === isTurned) last.blocks = last.blocks.concat(own);
    else sections.push({ blocks: own, isTurned });
  };
  const lengthOf = (some: Token[]): number => some.reduce((length, { raw }) => length + raw.length, 0);
  for (const block of blocks) {
    if (block.type === "table" && width.turned > width.upright && isWiderThan(block as Tokens.Table, width.upright)) {
      const heading = waiting.findLastIndex(({ type }) => type === "heading");
      let start = heading >= 0 && lengthOf(waiting.slice(heading)) < LEAD_IN ? heading : waiting.length;
      while (/^(?:heading|space)$/.test(waiting[start - 1]?.type ?? "")) start--;
      add(waiting.slice(0, start), lengthOf(waiting.slice(0, start)) < SHORT);
      add([...waiting.slice(start), block], true);
      waiting = [];
    } else waiting.push(block);
  }
  add(waiting, sections.length > 0 && lengthOf(waiting) < SHORT);
  return sections;
}
