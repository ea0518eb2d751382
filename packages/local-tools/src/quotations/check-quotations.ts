import { setImmediate as nextTurn } from "node:timers/promises";
import type { PrintedDocument } from "@junior-sealed/documents";
import { notLiveIn, placeAt, type Range, sourceRange, type Wording, wordingsOf } from "@junior-sealed/documents/text";
import { isLibraryPath, type Quotation } from "@junior-sealed/protocol";
import { throwIfCancelled } from "../failure.ts";
import { resolveDocument } from "../folder/resolve-path.ts";
import type { ToolContext } from "../tool.ts";
import type { CallOptions } from "../toolbox-api.ts";
import { type Citation, Citations, type Reference } from "./citation.ts";
import { standsIn } from "./cited-place.ts";
import { findPassage } from "./find-passage.ts";
import { type QuotedPassage, quotedPassages } from "./quoted-passages.ts";
import { interpretations, type Segment } from "./segments.ts";

const MOST_OCCURRENCES = 50;

type Source = NonNullable<Quotation["source"]>;

interface Occurrence extends Omit<Source, "path"> {
  /** Whether it is in the clause or on the page that is cited; undefined when that cannot be checked. */
  inPlace?: boolean | undefined;
}

type Read = (path: string) => Promise<PrintedDocument | undefined>;

/** Looks for each passage that `reply` quotes in the documents at `paths`, as they are now, and checks its citation. */
export async function checkQuotations(
  reply: string,
  paths: string[],
  { reader, ...folders }: Pick<ToolContext, "root" | "library" | "reader">,
  options: CallOptions,
): Promise<Quotation[]> {
  const files = [...new Set(paths)].sort((a, b) => Number(isLibraryPath(a)) - Number(isLibraryPath(b)));
  const passages = quotedPassages(reply).filter((passage) => !namesFile(passage.text, files));
  if (passages.length === 0) return [];
  const citations = new Citations(reply, files, passages);
  const read: Read = async (path) => {
    // A document that is gone or unreadable bears nothing out.
    const document = await (async () => reader.read(resolveDocument(folders, path), options))().catch(() => undefined);
    await nextTurn();
    throwIfCancelled(options.signal);
    return document;
  };
  const checked: Quotation[] = [];
  for (const passage of passages) checked.push(await check(passage, citations.of(passage), files, read));
  return checked.map(apartFromLibrary);
}

/** Checks words that are given as a quotation from this very document, however few they are. */
export function checkQuotationIn(document: PrintedDocument, path: string, text: string): Quotation {
  const [first] = occurrencesIn(document, interpretations(text));
  const source = first && { path, ...first };
  return apartFromLibrary({ text, start: 0, end: text.length, found: source !== undefined, citation: "none", source });
}

/** A playbook's preferred wording must never pass for the contract's, even on a device that knows of no library. */
function apartFromLibrary(quotation: Quotation): Quotation {
  const { source, ...rest } = quotation;
  if (!source || !isLibraryPath(source.path)) return quotation;
  return { ...rest, found: false, inLibrary: { path: source.path, place: source.place } };
}

/** The file that the reply cites comes first, even where the passage is struck there and live elsewhere. */
async function check(passage: QuotedPassage, citation: Citation, files: string[], read: Read): Promise<Quotation> {
  const ways = interpretations(passage.text);
  const named = [...citation.hinted, ...(citation.file ? [citation.file] : [])];
  const rank = ({ inPlace, within }: Occurrence): number => (inPlace === false ? 2 : 0) + (within ? 1 : 0);
  let best: (Occurrence & { path: string }) | undefined;
  for (const path of new Set([...named.filter((path) => files.includes(path)), ...files])) {
    const isNamed = named.includes(path);
    if (best && (rank(best) === 0 || (!isNamed && named.includes(best.path)))) break;
    const document = await read(path);
    const found = document && bestOccurrence(document, ways, citation.place);
    if (!found || (best && rank(found) >= rank(best))) continue;
    best = { path, ...found };
    if (isNamed && found.inPlace !== false) break;
  }

  const cited = [citation.file, citation.place?.text].filter(Boolean).join(", ");
  if (!best) return { ...passage, found: false, ...(cited ? { citation: "wrong", cited } : { citation: "none" }) };
  const { inPlace, ...source } = best;
  const isNamed = named.includes(source.path);
  if (inPlace === false || (citation.file && !isNamed)) {
    return { ...passage, found: true, citation: "wrong", cited, source };
  }
  if (source.path === citation.file) return { ...passage, found: true, citation: "right", cited, source };
  return { ...passage, found: true, citation: inPlace ? "right" : "none", source };
}

function namesFile(text: string, paths: string[]): boolean {
  const name = text.replace(/[.,;:]$/, "").normalize();
  return paths.some((path) => `/${path.normalize()}`.endsWith(`/${name}`));
}

/** The occurrence in the clause that the reply cites, else the first in the live wording, else the first. */
function bestOccurrence(document: PrintedDocument, ways: Segment[][], cited?: Reference): Occurrence | undefined {
  let first: Occurrence | undefined;
  for (const occurrence of occurrencesIn(document, ways)) {
    const inPlace = cited && standsIn(document, occurrence, cited);
    if (inPlace !== false) return { ...occurrence, inPlace };
    first ??= { ...occurrence, inPlace };
  }
  return first;
}

/** Where a quotation that was checked earlier stands now: the occurrence nearest to where it stood. */
export function findAgain(document: PrintedDocument, { text, source }: Quotation): Range | undefined {
  const distance = ({ place, start }: Occurrence): number =>
    Math.abs(start - (source?.start ?? 0)) + (place === source?.place ? 0 : document.text.length);
  let nearest: Occurrence | undefined;
  for (const occurrence of occurrencesIn(document, interpretations(text))) {
    if (!nearest || distance(occurrence) < distance(nearest)) nearest = occurrence;
    if (distance(nearest) === 0) break;
  }
  return nearest && { start: nearest.start, end: nearest.end };
}

/** Those in the live wording come first. */
function* occurrencesIn(document: PrintedDocument, ways: Segment[][]): Generator<Occurrence> {
  // A reply may copy a passage with our marks in it, and that is as faithful as a quotation can be.
  const asPrinted: Wording = { version: "full", text: document.text, pieces: [{ at: 0, source: 0 }] };
  for (const wording of [...wordingsOf(document), ...(document.spans.length > 0 ? [asPrinted] : [])]) {
    let left = MOST_OCCURRENCES;
    for (const segments of ways) {
      for (const match of findPassage(wording.text, segments)) {
        if (left-- <= 0) break;
        const range = sourceRange(wording, match);
        if (wording === asPrinted && cutsMark(document, range)) continue;
        const within = standing(document, range, wording);
        yield { place: placeAt(document, range.start), ...range, ...(within && { within }) };
      }
    }
  }
}

/** Our own words bear nothing out, so a match may hold a mark only whole and beside some of the document's words. */
function cutsMark({ text, spans }: PrintedDocument, { start, end }: Range): boolean {
  const marks = spans.filter((span) => span.kind === "markup" && span.start < end && span.end > start);
  const outside = (span: Range): string =>
    text.slice(span.start, Math.max(span.start, start)) + text.slice(Math.min(end, span.end), span.end);
  const ours = marks.reduce((sum, span) => sum + Math.min(end, span.end) - Math.max(start, span.start), 0);
  return ours >= end - start || marks.some((span) => /[\p{L}\p{N}]/u.test(outside(span)));
}

function standing(document: PrintedDocument, range: Range, { version }: Wording): Source["within"] {
  if (version === "live") return undefined;
  // Wording that an insertion has since changed is no more live than wording that was struck.
  if (version === "earlier") return "deleted";
  return version === "unhidden" ? "hidden" : notLiveIn(document, range)?.kind;
}
