/** The indent of one list level, in twentieths of a point. */
export const INDENT = 567;
/** Word has nine levels. */
export const DEEPEST_LEVEL = 8;

/** One run of bullets or numbers, as Word counts them. */
export interface ListDefinition {
  /** The level of its outermost items. */
  base: number;
  /** The first number at each level from `base` on; absent for bullets. */
  starts?: number[];
}

const BULLETS = ["•", "–", "◦"];
/** Below 1. and 1.1, contracts go on with (a), (i) and (A). */
const BRACKETED_FORMATS = ["lowerLetter", "lowerRoman", "upperLetter", "upperRoman"];

function markerOf({ base, starts }: ListDefinition, level: number): { format: string; text: string } {
  const depth = Math.max(0, level - base);
  if (!starts) return { format: "bullet", text: BULLETS[depth % BULLETS.length] ?? "•" };
  if (depth === 0) return { format: "decimal", text: `%${level + 1}.` };
  if (depth === 1) return { format: "decimal", text: `%${level}.%${level + 1}` };
  return { format: BRACKETED_FORMATS[(depth - 2) % BRACKETED_FORMATS.length] ?? "decimal", text: `(%${level + 1})` };
}

function levelXml(list: ListDefinition, level: number): string {
  const { format, text } = markerOf(list, level);
  return (
    `<w:lvl w:ilvl="${level}"><w:start w:val="${list.starts?.[level - list.base] ?? 1}"/><w:numFmt w:val="${format}"/>` +
    `<w:lvlText w:val="${text}"/><w:lvlJc w:val="left"/>` +
    `<w:pPr><w:ind w:left="${INDENT * (level + 1)}" w:hanging="${list.starts ? INDENT : 340}"/></w:pPr></w:lvl>`
  );
}

/** What the numbering part says of these lists, whose ids count up from `firstId`. */
export function listsXml(lists: ListDefinition[], firstId: number): { definitions: string; instances: string } {
  const definitions = lists.map((list, index) => {
    const levels = Array.from({ length: DEEPEST_LEVEL + 1 }, (_, level) => levelXml(list, level));
    return `<w:abstractNum w:abstractNumId="${firstId + index}"><w:multiLevelType w:val="multilevel"/>${levels.join("")}</w:abstractNum>`;
  });
  const instances = lists.map(
    (_, index) => `<w:num w:numId="${firstId + index}"><w:abstractNumId w:val="${firstId + index}"/></w:num>`,
  );
  return { definitions: definitions.join(""), instances: instances.join("") };
}
