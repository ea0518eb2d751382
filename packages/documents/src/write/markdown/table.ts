import type { Token, Tokens } from "marked";
import type { Notes } from "./notes.ts";
import { runsXml } from "./runs.ts";

/** The sizes of type to try, in half points. The first is that of the style. */
const SIZES = [20, 18, 16] as const;
/** Lengths are in twentieths of a point. */
const PADDING = 220;
/** Sentences are hard to read in a narrower column than this. */
const READABLE = 1900;
/** A longer word, such as a web address, may be broken. */
const LONGEST_WORD = 2600;

interface Column {
  /** The width that breaks no word. */
  least: number;
  /** The width that breaks no line. */
  most: number;
}

/** The Markdown of each cell of each row. The parser silently drops the cells that a row has beyond its heading's. */
export function writtenRows({ raw, rows }: Tokens.Table): string[][] {
  return raw
    .split("\n")
    .slice(2, 2 + rows.length)
    .map((line) => {
      const cells = line.replace(/^\s*\|/, "").split(/(?<=(?<!\\)(?:\\\\)*)\|/);
      return cells.slice(0, cells.findLastIndex((cell) => cell.trim()) + 1);
    });
}

/** In ems, and on the wide side, since the reader's computer may put another typeface in place of ours. */
function emsOf(text: string): number {
  let ems = 0;
  for (const sign of text) {
    if (/[ijlI.,:;'’!|() ]/.test(sign)) ems += 0.37;
    else if (/[mwMW%@—]|[^\0-\u2e7f]/.test(sign)) ems += 1;
    else ems += /\p{Lu}/u.test(sign) ? 0.75 : 0.63;
  }
  return ems;
}

function shownText(tokens: Token[]): string {
  const shown = tokens.map((token) => {
    if (token.type === "noteSign") return "..";
    if (token.type === "br" || /^<br\s*\/?>$/i.test(token.raw)) return "\n";
    return "tokens" in token && token.tokens && token.type !== "link" ? shownText(token.tokens) : token.raw;
  });
  return shown.join("");
}

function columnsOf({ header, rows }: Tokens.Table, halfPoints: number): Column[] {
  return header.map((heading, index) => {
    let [word, line] = [1, 1];
    for (const cell of [heading, ...rows.map((row) => row[index])]) {
      const weight = cell === heading || cell?.text.includes("**") ? 1.15 : 1;
      for (const text of shownText(cell?.tokens ?? []).split("\n")) {
        line = Math.max(line, emsOf(text) * weight);
        // Chinese and Japanese can break after any character.
        for (const one of text.split(/[ \t]+|(?<=[\u2e80-\u9fff])/)) word = Math.max(word, emsOf(one) * weight);
      }
    }
    const widthOf = (ems: number): number => Math.ceil(ems * halfPoints * 10) + PADDING;
    return { least: Math.min(widthOf(word), LONGEST_WORD), most: widthOf(line) };
  });
}

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

/** Whether the table would be cramped in this width. */
export function isWiderThan(table: Tokens.Table, width: number): boolean {
  return sum(columnsOf(table, SIZES[0]).map(({ least, most }) => Math.max(least, Math.min(most, READABLE)))) > width;
}

/** Each column first gets room for its longest word. The rest goes to the columns whose text still wraps. */
function columnWidths(columns: Column[], total: number): number[] {
  const widths = columns.map(({ least }) => least);
  // By the square root, so that one long cell does not starve the other columns.
  const weights = columns.map(({ least, most }) => Math.sqrt(Math.min(most - least, 20_000)));
  for (let round = 0; round < columns.length && sum(widths) < total; round++) {
    const wants = columns.map(({ most }, index) => ((widths[index] ?? 0) < most ? (weights[index] ?? 0) : 0));
    const share = (total - sum(widths)) / (sum(wants) || 1);
    for (const [index, { most }] of columns.entries()) {
      widths[index] = Math.min(most, (widths[index] ?? 0) + share * (wants[index] ?? 0));
    }
  }
  const scale = total / sum(widths);
  return widths.map((width) => Math.floor(width * scale));
}

/** A table whose heading row repeats on each page. Its type is made smaller when its words would not fit otherwise. */
export function tableXml(table: Tokens.Table, width: number, indent: number, notes: Notes): string {
  const total = Math.max(width - indent, READABLE);
  const size = SIZES.find((one) => sum(columnsOf(table, one).map(({ least }) => least)) <= total) ?? SIZES[2];
  const widths = columnWidths(columnsOf(table, size), total);
  const rowXml = (row: Tokens.TableCell[], isHeading: boolean): string => {
    const look = { notes, halfPoints: size === SIZES[0] ? undefined : size };
    const cells = row.map(({ align, tokens }, index) => {
      const format = `<w:pStyle w:val="TableText"/>${isHeading ? "<w:keepNext/>" : ""}${align ? `<w:jc w:val="${align}"/>` : ""}`;
      return `<w:tc><w:tcPr><w:tcW w:w="${widths[index] ?? 0}" w:type="dxa"/></w:tcPr><w:p><w:pPr>${format}</w:pPr>${runsXml(tokens, look)}</w:p></w:tc>`;
    });
    // Word cuts off a row that may not be split and is taller than the page.
    const isShort = row.every(({ text }, index) => emsOf(text) * size * 10 < 12 * (widths[index] ?? 0));
    const format = (isShort ? "<w:cantSplit/>" : "") + (isHeading ? "<w:tblHeader/>" : "");
    return `<w:tr>${format && `<w:trPr>${format}</w:trPr>`}${cells.join("")}</w:tr>`;
  };
  // Markdown demands a heading row, so a table without one, such as a signature block, has it empty.
  const headed = table.rows.length === 0 || table.header.some((cell) => cell.text);
  return [
    `<w:tbl><w:tblPr><w:tblStyle w:val="HeadedTable"/><w:tblW w:w="${total}" w:type="dxa"/>`,
    `<w:tblInd w:w="${indent}" w:type="dxa"/><w:tblLayout w:type="fixed"/>`,
    `<w:tblLook w:val="${headed ? "0620" : "0600"}" w:firstRow="${Number(headed)}"/></w:tblPr>`,
    `<w:tblGrid>${widths.map((one) => `<w:gridCol w:w="${one}"/>`).join("")}</w:tblGrid>`,
    headed ? rowXml(table.header, true) : "",
    ...table.rows.map((row) => rowXml(row, false)),
    // Word joins tables that touch, and a body may not end with one.
    '</w:tbl><w:p><w:pPr><w:spacing w:after="0" w:line="160" w:lineRule="exact"/></w:pPr></w:p>',
  ].join("");
}
