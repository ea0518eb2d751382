// Text that is printed twice in one place, to look bold, to cast a shadow or by accident, reads once.
import type { Glyph } from "./glyphs.ts";

/** How far apart two prints of a character may be, in ems. */
const MAX_OFFSET = 0.12;

/** Glyphs that advance along one baseline. */
interface Pass {
  left: number;
  right: number;
  y: number;
  size: number;
  glyphs: Glyph[];
}

/** PDFium drops a copy only when the two are drawn alike and close together in the file. */
export function withoutOverprint(glyphs: Glyph[]): Glyph[] {
  const lines: Pass[][] = [];
  for (const pass of passesOf(glyphs).sort((a, b) => a.y - b.y)) {
    const line = lines.at(-1);
    if (line && pass.y - (line[0] as Pass).y < MAX_OFFSET * pass.size) line.push(pass);
    else lines.push([pass]);
  }
  const copies = new Set(lines.filter(hasOverlap).flatMap(copiesIn));
  return copies.size > 0 ? glyphs.filter((glyph) => !copies.has(glyph)) : glyphs;
}

function passesOf(glyphs: Glyph[]): Pass[] {
  const groups: Glyph[][] = [];
  let before: Glyph | undefined;
  for (const glyph of glyphs) {
    const advances = before && Math.abs(glyph.y - before.y) < 0.1 && glyph.left + glyph.right > 2 * before.right;
    if (advances) groups.at(-1)?.push(glyph);
    else groups.push([glyph]);
    before = glyph;
  }
  return groups.map((own) => {
    const [{ left, y, style }] = own as [Glyph];
    return { left, right: own.at(-1)?.right ?? left, y, size: style.size, glyphs: own };
  });
}

function hasOverlap(line: Pass[]): boolean {
  return line.sort((a, b) => a.left - b.left).some(({ left }, index) => left < (line[index - 1]?.right ?? left) - 1);
}

function copiesIn(line: Pass[]): Glyph[] {
  const all = line.flatMap(({ glyphs }) => glyphs).sort((a, b) => a.x - b.x);
  const prints: Glyph[][] = [];
  for (const glyph of all) {
    const reach = Math.min(MAX_OFFSET * glyph.style.size, (glyph.right - glyph.left) / 2);
    // The letters of a ligature, such as ff, share one place.
    const isTwin = ({ text, x, y, style }: Glyph): boolean =>
      text === glyph.text && glyph.x - x < reach && (style !== glyph.style || x !== glyph.x || y !== glyph.y);
    if (
      !prints
        .slice(-4)
        .find((same) => same.every(isTwin))
        ?.push(glyph)
    )
      prints.push([glyph]);
  }
  // Covered words that differ from those on top are kept whole, or the difference would make no sense.
  const isSameLine = prints.every((same) => same.length > 1 || !same[0]?.mark);
  return prints.flatMap((same) => {
    const [top, ...under] = same.sort((a, b) => b.style.depth - a.style.depth) as [Glyph, ...Glyph[]];
    const copies = under.filter(({ mark }) => isSameLine || mark === top.mark);
    if (copies.some(({ mark }) => !mark)) top.mark = undefined;
    return copies;
  });
}
