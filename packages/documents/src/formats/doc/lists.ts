import type { Level, List } from "../../build/list-counter.ts";
import { binaryLevel } from "../../build/word-97.ts";
import { readProperties } from "./properties.ts";
import { countedString, type WordFile } from "./word-file.ts";

const DEFINITION_BYTES = 28;
const LEVEL_BYTES = 28;
const USE_BYTES = 16;

/** The lists that paragraphs refer to, counted from 0 here and from 1 there: [MS-DOC] 2.4.6.3. */
export function readLists(file: WordFile): List[] {
  const fonts = file.fonts();
  const definitions = readDefinitions(file.table("lists", true), fonts);
  const table = file.table("listUses", true);
  const count = table.length > 0 ? table.readUInt32LE(0) : 0;
  const lists: List[] = [];
  let at = 4 + count * USE_BYTES;
  for (let index = 0; index < count; index++) {
    const id = table.readUInt32LE(4 + index * USE_BYTES);
    const list: List = { family: String(id), levels: [...(definitions.get(id) ?? [])] };
    at += 4;
    for (let left = table.readUInt8(4 + index * USE_BYTES + 12); left > 0; left--) {
      const flags = table.readUInt8(at + 4);
      const [depth, restarts, reformats] = [flags & 15, flags & 0x10, flags & 0x20];
      const own = reformats ? readLevel(table, at + 8, depth, fonts) : undefined;
      const level = own?.level ?? list.levels[depth];
      const start = own?.level.start ?? table.readInt32LE(at);
      if (level) list.levels[depth] = restarts ? { ...level, start, overridesStart: true } : level;
      at = own?.end ?? at + 8;
    }
    lists.push(list);
  }
  return lists;
}

function readDefinitions(table: Buffer, fonts: string[]): Map<number, Level[]> {
  const definitions = new Map<number, Level[]>();
  const count = table.length > 0 ? table.readUInt16LE(0) : 0;
  let at = 2 + count * DEFINITION_BYTES;
  for (let index = 0; index < count; index++) {
    const definition = table.subarray(2 + index * DEFINITION_BYTES);
    const levels = Array.from({ length: definition.readUInt8(26) & 1 ? 1 : 9 }, (_, depth) => {
      const { level, end } = readLevel(table, at, depth, fonts);
      at = end;
      return level;
    });
    definitions.set(definition.readUInt32LE(0), levels);
  }
  return definitions;
}

function readLevel(table: Buffer, at: number, depth: number, fonts: string[]): { level: Level; end: number } {
  const flags = table.readUInt8(at + 5);
  const patternAt = at + LEVEL_BYTES + table.readUInt8(at + 24) + table.readUInt8(at + 25);
  const pattern = countedString(table, patternAt);
  const level = binaryLevel(table.readUInt8(at + 4), {
    start: table.readInt32LE(at),
    pattern,
    isLegal: Boolean(flags & 4),
    restartAfter: flags & 8 ? table.readUInt8(at + 26) : depth,
  });
  const { font } = readProperties(table.subarray(patternAt - table.readUInt8(at + 24), patternAt));
  return { level: { ...level, font: fonts[font ?? -1] }, end: patternAt + 2 + 2 * pattern.length };
}
