import { decodeCodePage } from "../../containers/encoding.ts";
import type { Range } from "../../text/places.ts";
import {
  characterFormatting,
  type NumberProperty,
  type Properties,
  paragraphFormatting,
  readProperties,
  readStyles,
} from "./properties.ts";
import { rangeAt, ranges, type WordFile } from "./word-file.ts";

const ONE_BYTE_TEXT = 0x40000000;
/** A quick save may put one small change straight into a piece (Prm0). */
const QUICK_CHANGES = new Map<number, NumberProperty>([
  [0x0c, "level"],
  [0x18, "inTable"],
  [0x19, "endsRow"],
  [0x41, "deleted"],
  [0x42, "inserted"],
  [0x5c, "hidden"],
]);

interface Piece extends Range {
  offset: number;
  unit: number;
  changes: Properties;
}

/** Characters of one paragraph that share their formatting. */
export interface TextRun {
  start: number;
  text: string;
  character: Properties;
  paragraph: Properties;
}

/** Returns a reader of the text. It lies in pieces anywhere in the file, and its formatting goes by file offset. */
export function textRuns(file: WordFile): (range: Range) => Generator<TextRun> {
  const pieces = readPieces(file.table("pieces"));
  const [characters, paragraphs, styles] = [characterFormatting(file), paragraphFormatting(file), readStyles(file)];
  // No part of the file is text twice over, so this bounds the work that a forged table can ask for.
  let allowance = 2 * file.main.length;
  return function* ({ start: first, end }) {
    for (let start = first; start < end; ) {
      const piece = rangeAt(pieces, start);
      if (!piece) throw new RangeError("No piece holds the position");
      const offset = piece.offset + (start - piece.start) * piece.unit;
      const [run, within] = [rangeAt(characters, offset), rangeAt(paragraphs, offset)];
      const alike = Math.ceil((Math.min(run?.end ?? Infinity, within?.end ?? Infinity) - offset) / piece.unit);
      const length = Math.min(alike, piece.end - start, end - start);
      const bytes = file.main.subarray(offset, offset + length * piece.unit);
      allowance -= length;
      if (bytes.length < length * piece.unit || allowance < 0) throw new RangeError("The text lies outside the file");
      const paragraph = { ...styles[within?.properties.style ?? 0], ...within?.properties, ...piece.changes };
      const own = { ...run?.properties, ...piece.changes };
      const inherited = { ...styles[paragraph.style ?? 0], ...styles[own.characterStyle ?? -1] };
      const character = { ...inherited, ...own };
      for (const name of ["hidden", "struck", "bold", "italic"] as const) {
        character[name] = toggled(own[name], toggled(inherited[name], 0));
      }
      yield {
        start,
        text: piece.unit > 1 ? bytes.toString("utf16le") : decodeCodePage(bytes, 1252),
        character,
        paragraph,
      };
      start += length;
    }
  };
}

/** 0 and 1 are off and on; 0x80 is "as in the style", and 0x81 its opposite. */
function toggled(value: number | undefined, inStyle: number): number {
  if (value === undefined) return inStyle;
  return value & 0x80 ? inStyle ^ (value & 1) : value & 1;
}

function readPieces(table: Buffer): Piece[] {
  const changeLists: Properties[] = [];
  let at = 0;
  for (; table[at] === 1; at += 3 + table.readUInt16LE(at + 1)) {
    changeLists.push(readProperties(table.subarray(at + 3, at + 3 + table.readUInt16LE(at + 1))));
  }
  return ranges(table.subarray(at + 5, at + 5 + table.readUInt32LE(at + 1)), 8).map(({ start, end, data }) => {
    const place = data.readUInt32LE(2);
    const modifier = data.readUInt16LE(6);
    const quick = QUICK_CHANGES.get((modifier >> 1) & 0x7f);
    const changes = (modifier & 1 ? changeLists[modifier >> 1] : quick && { [quick]: modifier >> 8 }) ?? {};
    const narrow = place & ONE_BYTE_TEXT;
    return { start, end, changes, unit: narrow ? 1 : 2, offset: narrow ? (place ^ ONE_BYTE_TEXT) >>> 1 : place };
  });
}
