import { bomb, damaged } from "../../errors.ts";

export interface ControlWord {
  word: string;
  value: number | undefined;
}

/** A string holds one byte a character, in a code page that depends on the font. */
export type Item = Group | ControlWord | string;
export type Group = Item[];

/** Low enough that readers may recurse. */
const MAX_DEPTH = 400;
const TOKEN = /\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([\da-fA-F]{2})|\\([^a-zA-Z])|([{}])|[\r\n\0]+|([^\\{}\r\n\0]+)/y;

/** Parses the braces and control words of an RTF file, and returns its outer group. */
export function parseGroups(bytes: Uint8Array, name: string): Group {
  const source = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
  const outer: Group[] = [];
  let group: Group = [];
  TOKEN.lastIndex = source.indexOf("{") + 1;
  for (let token = TOKEN.exec(source); token; token = TOKEN.exec(source)) {
    const [, word, value, hex, symbol, brace, text] = token;
    if (word === "bin") TOKEN.lastIndex += Math.max(0, Number(value ?? 0));
    else if (word) group.push({ word, value: value === undefined ? undefined : Number(value) });
    else if (symbol && !"\\{}".includes(symbol)) group.push({ word: /[\r\n]/.test(symbol) ? "par" : symbol, value: 1 });
    else if (brace === "{") {
      if (outer.push(group) > MAX_DEPTH) throw bomb(name);
      const inner: Group = [];
      group.push(inner);
      group = inner;
    } else if (brace === "}") {
      // Some programs close a brace too many, and the document goes on after it.
      if (outer.length === 0 && !source.includes("}", TOKEN.lastIndex)) return group;
      group = outer.pop() ?? group;
    } else {
      const characters = hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (symbol ?? text);
      if (characters && typeof group.at(-1) === "string") group.push(group.pop() + characters);
      else if (characters) group.push(characters);
    }
  }
  throw damaged(name, "it is cut short");
}

export function isControl(item: Item | undefined): item is ControlWord {
  return typeof item === "object" && !Array.isArray(item);
}

/** The control word that says what a group holds. `optional` groups may be skipped by a reader that lacks it. */
export function destination(group: Group): { word: string; optional: boolean } {
  const [first, second] = group;
  const optional = isControl(first) && first.word === "*";
  const head = optional ? second : first;
  return { word: isControl(head) ? head.word : "", optional };
}

/** The groups directly inside, or those that start with `word`. */
export function subgroups(group: Group | undefined, word?: string): Group[] {
  return (group ?? []).filter(
    (item): item is Group => Array.isArray(item) && (!word || destination(item).word === word),
  );
}

/** The number after the first `word` directly inside. */
export function controlValue(group: Group | undefined, word: string): number | undefined {
  return group?.find((item): item is ControlWord => isControl(item) && item.word === word)?.value;
}

export function hasControl(group: Group, word: string): boolean {
  return group.some((item) => isControl(item) && item.word === word);
}
