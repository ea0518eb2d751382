import type { PrintedDocument, Span } from "@junior-sealed/documents";
import { layoutOf } from "./layout.ts";
import { lastAtMost, type Range } from "./places.ts";

/** A document's text with some stretches left out, so that the words on either side meet. */
export interface Wording {
  version: Version;
  text: string;
  /** Each stretch that was kept: where it starts here, and where in the document. */
  pieces: { at: number; source: number }[];
}

/** `live` accepts every tracked change, `earlier` rejects them, and `shown` is exactly what `readFile` gives. */
export type Version = "live" | "unhidden" | "earlier" | "shown";

/** How much `seamsOf` keeps on each side of a gap. */
export const SEAM_REACH = 200;
/** Stands where a stretch was shortened. No phrase matches across it. */
const BREAK = "\n\0\n";

const whole = new WeakMap<PrintedDocument, Wording[]>();
const seams = new WeakMap<PrintedDocument, Wording[]>();

/** The versions of a document that differ from each other, the live one first. */
export function wordingsOf(document: PrintedDocument): Wording[] {
  const wordings = whole.get(document) ?? workOut(document, Number.POSITIVE_INFINITY);
  whole.set(document, wordings);
  return wordings;
}

/** The same for finding a short phrase, at half the work: far from any gap, the shown text speaks for every version. */
export function seamsOf(document: PrintedDocument): Wording[] {
  const wordings = seams.get(document) ?? workOut(document, SEAM_REACH);
  seams.set(document, wordings);
  return wordings;
}

function workOut(document: PrintedDocument, reach: number): Wording[] {
  const { text, spans } = document;
  const ofKind = (kind: Span["kind"]): Range[] => spans.filter((span) => span.kind === kind);
  const [inserted, deleted, hidden] = [ofKind("inserted"), ofKind("deleted"), ofKind("hidden")];
  const noise = ofKind("markup").concat(ofKind("comment"), ofKind("layout"), layoutOf(document));
  const asShown = { text, pieces: [{ at: 0, source: 0 }] };
  if (noise.length + spans.length === 0) return [{ version: "live", ...asShown }];

  const gaps = new Map<Version, Range[]>([["live", noise.concat(deleted, hidden)]]);
  if (hidden.length > 0) gaps.set("unhidden", noise.concat(deleted));
  if (inserted.length + deleted.length > 0) gaps.set("earlier", noise.concat(inserted, hidden));
  const versions = Array.from(gaps, ([version, ranges]) => ({ version, ...leaveOut(text, ranges, reach) }));
  return [...versions, { version: "shown", ...asShown }];
}

/** `text` less the `gaps`, which may overlap and come in any order, and less all that is beyond `reach` of one. */
function leaveOut(text: string, gaps: Range[], reach: number): Omit<Wording, "version"> {
  const pieces: Wording["pieces"] = [];
  let kept = "";
  const keep = (start: number, end: number): void => {
    pieces.push({ at: kept.length, source: start });
    kept += text.slice(start, end);
  };
  let source = 0;
  for (const gap of [...gaps.toSorted((a, b) => a.start - b.start), { start: text.length, end: text.length }]) {
    if (gap.start - source > 2 * reach) {
      keep(source, source + reach);
      kept += BREAK;
      keep(gap.start - reach, gap.start);
    } else if (gap.start > source) {
      keep(source, gap.start);
    }
    source = Math.max(source, gap.end);
  }
  return { text: kept, pieces };
}

/** Where a stretch of the wording stands in the document's text. */
export function sourceRange({ pieces }: Wording, { start, end }: Range): Range {
  const sourceOf = (offset: number): number => {
    const piece = pieces[lastAtMost(pieces, offset, ({ at }) => at)];
    return piece ? piece.source + offset - piece.at : 0;
  };
  return { start: sourceOf(start), end: end > start ? sourceOf(end - 1) + 1 : sourceOf(start) };
}
