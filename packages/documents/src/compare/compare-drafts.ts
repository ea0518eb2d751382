import type { Block, Document, DocumentFormat, Run } from "../model/document.ts";
import { allBlocks, contentOf, hasMark, isTracked, paragraphsIn, wordsOf } from "../model/query.ts";
import { foldTypography } from "../text/look-alikes.ts";
import { describeGap } from "../text/print.ts";
import { diffWords, type Gap, gapsBetween, type Piece, shortenContext } from "../text/word-diff.ts";
import { mostAlike, type Pairing, pairPassages, range } from "./pairing.ts";
import {
  afterNumber,
  isLive,
  linesOf,
  PARAGRAPH_SIGN,
  type Passage,
  sentencesOf,
  tidyWording,
  withNumber,
} from "./passages.ts";
import { authorsOf, type ComparedPiece, claimedWording, diffThrough, reversalTest } from "./tracking.ts";

export interface Difference {
  kind: "changed" | "added" | "deleted" | "moved" | "moved and changed";
  place: string;
  /** Where the passage stood in the original, if that is another place. */
  formerPlace?: string;
  pieces: ComparedPiece[];
  /** Some of its words, or its move, have no mark although the drafts use tracked changes. */
  untracked: boolean;
  /** Whose tracked change in the original it takes back without a mark. */
  undoes?: string[];
}

export interface Comparison {
  differences: Difference[];
  /** The old and new numbers of clauses that only changed their number. */
  renumbered: [string, string][];
  /** Whether the text that Word hides differs. */
  hiddenDiffers: boolean;
  /** Whether the revised draft has tracked changes of its own. It is `impossible` in a format that has none. */
  tracking: "used" | "unused" | "impossible";
  /** The parts of each draft that were not read, and so were not compared. */
  unread: { original: string[]; revised: string[] };
  /** Whether a draft carries other files, of which only the names were compared. */
  hasAttachments: boolean;
}

/** More than this many passages in a row are not a paragraph that was split or joined. */
const MOST_REGROUPED = 40;
const TRACKING_FORMATS: DocumentFormat[] = ["docx", "doc", "odt", "rtf"];
/** Where a paragraph ends can decide what a proviso governs. In these formats, where a line ends decides nothing. */
const PAGE_FORMATS: DocumentFormat[] = ["pdf", "picture"];
const LINE_FORMATS: DocumentFormat[] = [...PAGE_FORMATS, "text", "eml", "msg"];

interface Drafts extends Pairing {
  old: Passage[];
  now: Passage[];
  /** The old passages that have a counterpart. */
  paired: Set<number>;
  /** What stands between passages when they are compared as one. */
  joint: string;
  /** Whether the revised draft's marks are checked against the differences. */
  checksMarks: boolean;
  /** The paragraphs that each draft shows only as deleted. */
  deleted: { old: Passage[]; now: Passage[] };
  /** The revised draft's paragraphs, deleted or not. */
  lines: Passage[];
  /** The old passages that keep their order once the revised draft's changes are rejected, each with its line there. */
  unmoved: Map<Passage, Passage>;
  oldKeys: Set<string>;
}

/** How the live wording differs: what each draft says with its tracked changes accepted, and no comments or hidden text. */
export function compareDrafts(original: Document, revised: Document): Comparison {
  const [oldLines, lines] = [linesOf(original), linesOf(revised)];
  const [old, now] = [passagesOf(original, revised, oldLines), passagesOf(revised, original, lines)];
  const canTrack = TRACKING_FORMATS.includes(revised.format);
  const known = new Set(trackedWords(original));
  const marks = trackedWords(revised);
  const checksMarks = canTrack && marks.length > 0 && !PAGE_FORMATS.includes(original.format);
  const unmoved = checksMarks ? unmovedPassages(old, lines) : new Map<Passage, Passage>();
  const gaps = gapsAround(unmoved, old, now);
  const pairing = pairPassages(old, now, gaps);
  const drafts: Drafts = {
    ...pairing,
    old,
    now,
    lines,
    paired: new Set(pairing.origin.values()),
    joint: [original, revised].some(({ format }) => LINE_FORMATS.includes(format)) ? " " : PARAGRAPH_SIGN,
    checksMarks,
    deleted: { old: oldLines.filter((line) => !isLive(line)), now: lines.filter((line) => !isLive(line)) },
    unmoved,
    oldKeys: new Set(old.map(({ key }) => key)),
  };
  const differences = gaps.flatMap((gap) => differencesIn(gap, drafts));
  const [oldBlocks, newBlocks] = [[...allBlocks(contentOf(original))], [...allBlocks(contentOf(revised))]];
  return {
    differences: differences.map((difference) => ({ ...difference, pieces: shortenContext(difference.pieces) })),
    renumbered: renumberings(old, now, gaps),
    hiddenDiffers: hiddenText(oldBlocks) !== hiddenText(newBlocks),
    tracking: canTrack ? (marks.some((mark) => !known.has(mark)) ? "used" : "unused") : "impossible",
    unread: { original: unreadParts(oldBlocks), revised: unreadParts(newBlocks) },
    hasAttachments: [...oldBlocks, ...newBlocks].some((block) => block.kind === "attachment" && !block.blocks),
  };
}

/** A draft's live wording in the units by which it is compared with `other`. */
export function passagesOf(draft: Document, other: Document, lines = linesOf(draft)): Passage[] {
  const live = lines.filter(isLive);
  return PAGE_FORMATS.includes(draft.format) || PAGE_FORMATS.includes(other.format) ? sentencesOf(live) : live;
}

/** Each word under a tracked change, with its kind and author. Word cuts the same change into other runs at each save. */
export function trackedWords(document: Document): string[] {
  return paragraphsIn(contentOf(document)).flatMap(({ runs, endMarks }) =>
    [...runs, { text: PARAGRAPH_SIGN, marks: endMarks }].flatMap(({ text, marks = [] }) =>
      marks.filter(isTracked).flatMap(({ kind, author }) => text.split(" ").map((word) => `${kind} ${author} ${word}`)),
    ),
  );
}

/** Matches the original with the revised draft as that would read with its changes rejected. */
function unmovedPassages(old: Passage[], lines: Passage[]): Map<Passage, Passage> {
  const earlier = lines.map(({ earlierKey }) => earlierKey);
  const known = new Set(earlier);
  const keys = old.map(({ key, earlierKey }) => (known.has(key) ? key : earlierKey));
  return new Map(matchesBetween(gapsBetween(keys, earlier), old, lines));
}

/** The pairs of passages that stand outside the gaps. */
function matchesBetween(gaps: Gap[], old: Passage[], now: Passage[]): [Passage, Passage][] {
  const outside = (passages: Passage[], side: keyof Gap): Passage[] => {
    const inside = new Set(gaps.flatMap((gap) => range(gap[side])));
    return passages.filter((_, index) => !inside.has(index));
  };
  const matched = outside(now, "new");
  return outside(old, "old").map((passage, index) => [passage, matched[index] as Passage]);
}

/**
 * The gaps between the drafts, none of which takes in an unmoved passage whose wording is the same. When two passages
 * change places, or one is repeated, a plain diff may report either, but only one of them carries the marks.
 */
function gapsAround(unmoved: Map<Passage, Passage>, old: Passage[], now: Passage[]): Gap[] {
  const positions = new Map(now.map((passage, index) => [passage, index]));
  const keysOf = (passages: Passage[]): string[] => passages.map(({ key }) => key);
  const gaps: Gap[] = [];
  let [oldStart, newStart] = [0, 0];
  const diffUpTo = (oldEnd: number, newEnd: number): void => {
    for (const gap of gapsBetween(keysOf(old.slice(oldStart, oldEnd)), keysOf(now.slice(newStart, newEnd)))) {
      gaps.push({
        old: [oldStart + gap.old[0], oldStart + gap.old[1]],
        new: [newStart + gap.new[0], newStart + gap.new[1]],
      });
    }
    [oldStart, newStart] = [oldEnd + 1, newEnd + 1];
  };
  for (const [index, passage] of old.entries()) {
    const line = unmoved.get(passage);
    const position = line?.key === passage.key ? positions.get(line) : undefined;
    if (position !== undefined) diffUpTo(index, position);
  }
  diffUpTo(old.length, now.length);
  return gaps;
}

function unreadParts(blocks: Block[]): string[] {
  return [...new Set(blocks.flatMap((block) => describeGap(block) ?? []))];
}

function hiddenText(blocks: Block[]): string {
  return blocks
    .flatMap((block) => {
      if (block.kind === "paragraph") return block.runs.filter(({ marks }) => hasMark(marks, "hidden"));
      return "hidden" in block && block.hidden ? paragraphsIn(block.blocks).flatMap(({ runs }) => runs) : [];
    })
    .reduce((all, run) => all + wordsOf([run], "full"), "");
}

/** The words that differ between a passage and its counterpart, either of which may be missing. */
function comparedWords(before: Passage | undefined, after: Passage | undefined, drafts: Drafts): ComparedPiece[] {
  const [from, to] = [before?.text ?? "", after?.text ?? ""];
  const plain = (): Piece[] => diffWords(from, to, foldTypography);
  if (!drafts.checksMarks) return plain();
  const claimOf = (line: Passage | undefined): string =>
    line ? afterNumber(claimedWording(line.runs, before?.runs ?? []), line.place) : "";
  if (before && after?.earlierKey === before.key) return plain();
  if (before && !after && drafts.unmoved.get(before)?.earlierKey === before.key) return plain();
  if (after && !before && drafts.oldKeys.has(after.earlierKey) && after.earlierKey !== after.key) return plain();
  // What was deleted as a whole, or moved away, is still there as a paragraph of its own.
  const claimed = claimOf(after) || claimOf(before && mostAlike(before, drafts.deleted.now));
  return diffThrough(from, claimed, to);
}

/** Completes a difference. `original` is what the original has in its place, marks and all. */
function withFlags(difference: Omit<Difference, "untracked">, original: Run[], { checksMarks }: Drafts): Difference {
  const takesBack = reversalTest(original);
  const isReversal = (piece: ComparedPiece): boolean => (!checksMarks || piece.untracked === true) && takesBack(piece);
  const undoes = difference.pieces.some(isReversal);
  const pieces = difference.pieces.map(
    (piece): ComparedPiece => (isReversal(piece) ? { ...piece, untracked: true } : piece),
  );
  const untracked = pieces.some((piece) => piece.untracked);
  return { ...difference, pieces, untracked, ...(undoes && { undoes: authorsOf(original) }) };
}

function reworded(before: Passage, after: Passage, moved: boolean, drafts: Drafts): Difference {
  const number = before.number === after.number ? [] : diffWords(before.number, after.number);
  const lead: Piece[] = [...number, { kind: "same", text: number.length ? " " : after.number && `${after.number} ` }];
  const difference = withFlags(
    {
      kind: moved ? (before.key === after.key ? "moved" : "moved and changed") : "changed",
      place: after.place,
      ...((moved || before.number !== after.number) && before.place !== after.place && { formerPlace: before.place }),
      pieces: comparedWords(before, after, drafts),
    },
    before.runs,
    drafts,
  );
  return {
    ...difference,
    pieces: [...lead.filter((piece) => piece.text), ...difference.pieces],
    untracked:
      difference.untracked || (moved && drafts.checksMarks && after.earlierKey !== "" && !drafts.unmoved.has(before)),
  };
}

function addedOrDeleted(kind: "added" | "deleted", passage: Passage, drafts: Drafts): Difference {
  const isAdded = kind === "added";
  const [first, ...rest] = isAdded
    ? comparedWords(undefined, passage, drafts)
    : comparedWords(passage, undefined, drafts);
  const original = (isAdded ? mostAlike(passage, drafts.deleted.old) : passage)?.runs ?? [];
  const text = withNumber({ number: passage.number, text: first?.text ?? "" });
  const pieces: ComparedPiece[] = [{ ...first, kind: isAdded ? "inserted" : "deleted", text }, ...rest];
  return withFlags({ kind, place: passage.place, pieces }, original, drafts);
}

function differencesIn(gap: Gap, drafts: Drafts): Difference[] {
  const { old, now, origin, moved, paired } = drafts;
  const differences: Difference[] = [];
  let next = gap.old[0];
  const deleteUpTo = (end: number): void => {
    for (; next < end; next++) {
      const before = old[next];
      if (before && !paired.has(next)) differences.push(addedOrDeleted("deleted", before, drafts));
    }
  };
  for (const [offset, after] of now.slice(...gap.new).entries()) {
    const j = gap.new[0] + offset;
    const i = origin.get(j);
    const before = i === undefined ? undefined : old[i];
    if (i !== undefined && !moved.has(j)) deleteUpTo(i);
    differences.push(before ? reworded(before, after, moved.has(j), drafts) : addedOrDeleted("added", after, drafts));
  }
  deleteUpTo(gap.old[1]);
  return regrouped(gap, drafts, differences) ?? differences;
}

function lengthOf(differences: Pick<Difference, "pieces">[], counts: (piece: ComparedPiece) => unknown): number {
  return differences
    .flatMap(({ pieces }) => pieces)
    .reduce((sum, piece) => sum + (counts(piece) ? piece.text.length : 0), 0);
}

/** A gap as one change, when most of its words only passed from one paragraph to another. */
function regrouped(gap: Gap, drafts: Drafts, apart: Difference[]): Difference[] | undefined {
  const { old, now, origin, moved, paired, joint, checksMarks } = drafts;
  const [before, after] = [old.slice(...gap.old), now.slice(...gap.new)];
  const stayed = new Set(range(gap.new).map((j) => origin.get(j)));
  const hasMoves =
    range(gap.new).some((j) => moved.has(j)) || range(gap.old).some((i) => paired.has(i) && !stayed.has(i));
  if (!before.length || !after[0] || hasMoves || apart.length < 2 || apart.length > MOST_REGROUPED) return undefined;
  const [from = "", to = ""] = [before, after].map((passages) => passages.map(withNumber).join(joint));
  const original = before.flatMap(({ runs }) => runs);
  const plain = diffWords(from, to, foldTypography);
  const isSuspect = checksMarks && apart.some((one) => one.untracked);
  const pieces = isSuspect ? diffThrough(from, claimedInGap(gap, before, drafts), to) : plain;
  const isShorter = (counts: (piece: ComparedPiece) => unknown): boolean =>
    2 * lengthOf([{ pieces }], counts) < lengthOf(apart, counts);
  if (!isShorter(({ kind }) => kind !== "same") && !isShorter(({ untracked }) => untracked)) return undefined;
  if (plain.every((piece) => piece.kind === "same")) return [];
  return [withFlags({ kind: "changed", place: after[0].place, pieces }, original, drafts)];
}

/** What the revised draft claims stood in a gap, which its deleted paragraphs are part of. */
function claimedInGap(gap: Gap, before: Passage[], { now, lines, joint }: Drafts): string {
  const [previous, following] = [now[gap.new[0] - 1], now[gap.new[1]]];
  const own = lines.slice(previous ? lines.indexOf(previous) + 1 : 0, following && lines.indexOf(following));
  const original = before.flatMap(({ runs }) => runs);
  let [claimed, isSplitOff] = ["", false];
  let count = 0;
  for (const line of own) {
    const text = afterNumber(claimedWording(line.runs, original), line.place);
    if (!text) continue;
    // Numbers follow from the other changes, so the original's are taken as claimed.
    claimed += isSplitOff ? ` ${text}` : joint + withNumber({ number: before[count++]?.number ?? "", text });
    isSplitOff = line.isSplitOff === true;
  }
  return tidyWording(claimed);
}

function renumberings(old: Passage[], now: Passage[], gaps: Gap[]): [string, string][] {
  return matchesBetween(gaps, old, now)
    .map(([before, after]): [string, string] => [before.number, after.number])
    .filter(([from, to]) => from !== to);
}
