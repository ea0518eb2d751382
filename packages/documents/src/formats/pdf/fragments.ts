// Pieces of printed lines, which are what layout works with.
import type { Mark } from "../../model/document.ts";
import type { Rect } from "./geometry.ts";
import { type Glyph, MAX_INNER_GAP } from "./glyphs.ts";
import { inPrintedOrder } from "./right-to-left.ts";

const WORD_GAP = 0.17;
const LONGEST_RAISED = 4;

/** Characters side by side with one look. They are in printed order, from the left, and `y` grows down the page. */
export interface Fragment extends Rect {
  text: string;
  /** The baseline. */
  y: number;
  /** The font size, which is the unit of every distance that layout compares. */
  size: number;
  /** Its place in the order of drawing. */
  order: number;
  /** Whether a space parts it from the fragment drawn before it, when that is its neighbour on the line. */
  spaced?: boolean | undefined;
  bold?: boolean;
  italic?: boolean;
  underline?: boolean;
  mark?: Mark | undefined;
  /** It is the value of the form field with this name. */
  field?: string;
  /** It is a page number that stands among the text. */
  isLayout?: boolean;
  /** The number in the margin of the line that it starts. */
  lineNumber?: Fragment;
}

/** Fragments on one baseline, from the left. */
export type Line = Fragment[];

/** `edges` are the upright lines of tables, which no fragment crosses. */
export function toFragments(glyphs: Glyph[], edges: Rect[] = []): Fragment[] {
  const fragments = joinGlyphs(glyphs, edges);
  // Some programs draw raised text, such as the "st" of "1st", after the rest of its line and into a gap left for it.
  const drawnIntoGaps = fragments.flatMap((small): Rect | [] => {
    if (small.text.length > LONGEST_RAISED) return [];
    const middle = (small.left + small.right) / 2;
    const host = fragments.find(
      (other) =>
        other.left < middle && middle < other.right && small.size < 0.9 * other.size && onSameLine(other, small),
    );
    return host ? { left: middle, right: middle, top: host.y - 1, bottom: host.y + 1 } : [];
  });
  return drawnIntoGaps.length > 0 ? joinGlyphs(glyphs, [...edges, ...drawnIntoGaps]) : fragments;
}

function joinGlyphs(glyphs: Glyph[], edges: Rect[]): Fragment[] {
  const fragments: Fragment[] = [];
  let open: Fragment | undefined;
  let before: Glyph | undefined;
  let startsLine = true;
  for (const glyph of inPrintedOrder(glyphs)) {
    const { size, bold, italic } = glyph.style;
    const { text, left, top, right, bottom, y, mark, underline } = glyph;
    let spaced: boolean | undefined;
    if (open && before && Math.abs(y - open.y) < 0.6 * Math.max(size, open.size)) {
      const gap = left - open.right;
      const isAhead = left >= before.left - 0.1 * size;
      if (isAhead && gap < MAX_INNER_GAP * size) {
        spaced = glyph.after === "space" || glyph.after === "gap" || (glyph.after === "line" && gap > WORD_GAP * size);
        const isAlike = mark === open.mark && bold === open.bold && italic === open.italic;
        const isLevel = Math.abs(y - open.y) < 0.15 * size && Math.abs(size - open.size) < 0.1 * size;
        // A line's number stands apart, and so does a blank, into which words may have been typed.
        const isApart = (text === "_") !== (before.text === "_") || (spaced && startsLine && /^\d+$/.test(open.text));
        if (
          isAlike &&
          isLevel &&
          underline === open.underline &&
          !isApart &&
          !(gap > 0.5 && isEdge(edges, open, glyph))
        ) {
          open.text += spaced ? ` ${text}` : text;
          if (right > open.right) open.right = right;
          if (spaced || text.length > 4) startsLine = false;
          before = glyph;
          continue;
        }
      }
      startsLine = false;
    } else startsLine = true;
    open = { left, top, right, bottom, text, y, size, order: fragments.length, spaced, bold, italic, underline, mark };
    fragments.push(open);
    before = glyph;
  }
  return fragments;
}

function isEdge(edges: Rect[], { right }: Fragment, { left, y }: Glyph): boolean {
  return edges.some((edge) => edge.right > right - 0.5 && edge.left < left + 0.5 && edge.top < y && edge.bottom > y);
}

/** Raised and lowered text, such as a note's number, stays on its line. */
export function onSameLine(a: Fragment, b: Fragment): boolean {
  return Math.abs(a.y - b.y) < 0.5 * Math.min(Math.max(a.size, b.size), 1.8 * Math.min(a.size, b.size));
}

/** Lines from top to bottom. */
export function toLines(fragments: Fragment[]): Line[] {
  const lines: Line[] = [];
  let lead: Fragment | undefined;
  for (const fragment of fragments.toSorted((a, b) => a.y - b.y)) {
    if (lead && onSameLine(lead, fragment)) {
      lines.at(-1)?.push(fragment);
      if (fragment.size > lead.size) lead = fragment;
    } else {
      lines.push([fragment]);
      lead = fragment;
    }
  }
  return lines.map((line) => line.sort(fromTheLeft));
}

/** What replaces covered words comes before them. */
function fromTheLeft(a: Fragment, b: Fragment): number {
  return Math.abs(a.left - b.left) < 1 && a.mark !== b.mark ? Number(!!a.mark) - Number(!!b.mark) : a.left - b.left;
}

/** The fragment that gives a line its baseline and size: the one with most characters, unless that is small print. */
export function leadOf(line: Line): Fragment {
  let lead = line[0] as Fragment;
  for (const fragment of line) {
    if (fragment.text.length * fragment.size ** 3 > lead.text.length * lead.size ** 3) lead = fragment;
  }
  return lead;
}

export function isSpaced(before: Fragment, fragment: Fragment): boolean {
  if (fragment.order === before.order + 1 && fragment.spaced !== undefined) return fragment.spaced;
  const gap = (fragment.left - before.right) / Math.min(fragment.size, before.size);
  return gap > WORD_GAP || gap < -0.6 || fragment.field !== undefined || before.field !== undefined;
}

/** The words of a line as they are printed, with a space wherever the page shows a gap. */
export function lineText(line: Line): string {
  let text = "";
  for (const [index, fragment] of line.entries()) {
    text += index > 0 && isSpaced(line[index - 1] as Fragment, fragment) ? ` ${fragment.text}` : fragment.text;
  }
  return text;
}

/** A clause's number, a bullet or a box, which belongs with the words beside it however far it hangs. */
export function isLabel(text: string): boolean {
  return LABEL.test(text);
}

const NUMBER = String.raw`\d{1,3}[A-Z]?(?:\.\d{1,3}[A-Za-z]?)*`;
const LETTERS = "[ivxlc]{1,7}|[IVXLC]{1,7}|[a-z]{1,2}|[A-Z]{1,2}";
const LABEL = new RegExp(
  String.raw`^(?:(?:(?:Section|SECTION|Article|ARTICLE|Clause|§) ?)(?:${NUMBER}|[IVXLC]{1,7})[.:]?|${NUMBER}\.?|` +
    String.raw`(?:${NUMBER} ?)?(?:[([]?(?:${NUMBER}|${LETTERS})[.)\]]\.? ?)+|[A-Z]\.${NUMBER}\.?|o|[^\p{L}\d]|- -|\*+)$`,
  "u",
);
