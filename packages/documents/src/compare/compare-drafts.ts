import { shortenContext } from "../text/line-changes.ts";
import { foldTypography } from "../text/look-alikes.ts";
import type { PrintedDocument } from "../text/printed.ts";
import { type Change, diffWords, type Gap, gapsBetween, type Piece } from "../text/word-diff.ts";
import { type Pairing, pairPassages, range } from "./pairing.ts";
import { isTracked, linesOf, type Passage, sentencesOf, withNumber } from "./passages.ts";
import { splitRunningLines } from "./running-lines.ts";

export interface Difference extends Change {
  kind: "changed" | "added" | "deleted" | "moved" | "moved and changed";
  /** Where the passage stood in the original, if that is another place. */
  formerPlace?: string;
  /** The revised draft has tracked changes, but they do not account for this difference. */
  untracked: boolean;
}

export interface Comparison {
  differences: Difference[];
  /** The old and new numbers of clauses that only changed their number. */
  renumbered: [string, string][];
  /** Whether the text that Word hides differs. */
  hiddenDiffers: boolean;
}

/** More than this many passages in a row are not a paragraph that was split or joined. */
const MOST_REGROUPED = 40;

interface Drafts extends Pairing {
  old: Passage[];
  now: Passage[];
  /** What stands between passages when they are compared as one. */
  joint: string;
  /** Whether the revised draft shows `key` when its tracked changes are rejected. Absent when it has none. */
  wasThere?: (key: string) => boolean;
  /** The old passages that have a counterpart. */
  paired: Set<number>;
}

function hiddenText({ text, spans }: PrintedDocument): string {
  return spans.map(({ kind, start, end }) => (kind === "hidden" ? text.slice(start, end) : "")).join("");
}

function changedLength(differences: Pick<Difference, "pieces">[]): number {
  return differences
    .flatMap(({ pieces }) => pieces)
    .reduce((sum, { kind, text }) => sum + (kind === "same" ? 0 : text.length), 0);
}

function reworded(before: Passage, after: Passage, moved: boolean, { wasThere }: Drafts): Difference {
  const number = before.number === after.number ? [] : diffWords(before.number, after.number);
  const lead: Piece[] = [...number, { kind: "same", text: number.length ? " " : after.number && `${after.number} ` }];
  return {
    kind: moved ? (before.key === after.key ? "moved" : "moved and changed") : "changed",
    place: after.place,
    ...((moved || before.number !== after.number) && before.place !== after.place && { formerPlace: before.place }),
    pieces: [...lead.filter((piece) => piece.text), ...diffWords(before.text, after.text, foldTypography)],
    untracked:
      Boolean(wasThere) &&
      (moved ? after.rejectedKey !== "" : ![before.key, before.rejectedKey].includes(after.rejectedKey)),
  };
}

function differencesIn(gap: Gap, drafts: Drafts): Difference[] {
  const { old, now, origin, moved, paired, wasThere } = drafts;
  const differences: Difference[] = [];
  let next = gap.old[0];
  const deleteUpTo = (end: number): void => {
    for (; next < end; next++) {
      const before = old[next];
      if (!before || paired.has(next)) continue;
      const untracked = wasThere
        ? !wasThere(before.key) && !(before.rejectedKey && wasThere(before.rejectedKey))
        : false;
      differences.push({
        kind: "deleted",
        place: before.place,
        pieces: [{ kind: "deleted", text: withNumber(before) }],
        untracked,
      });
    }
  };
  for (const [offset, after] of now.slice(...gap.new).entries()) {
    const j = gap.new[0] + offset;
    const i = origin.get(j);
    const before = i === undefined ? undefined : old[i];
    if (i !== undefined && !moved.has(j)) deleteUpTo(i);
    if (before) differences.push(reworded(before, after, moved.has(j), drafts));
    else {
      const untracked = Boolean(wasThere) && after.rejectedKey !== "";
      differences.push({
        kind: "added",
        place: after.place,
        pieces: [{ kind: "inserted", text: withNumber(after) }],
        untracked,
      });
    }
  }
  deleteUpTo(gap.old[1]);
  return regrouped(gap, drafts, differences) ?? differences;
}

/** A gap as one change, when most of its words only passed from one paragraph to another. */
function regrouped(
  gap: Gap,
  { old, now, origin, moved, paired, joint }: Drafts,
  apart: Difference[],
): Difference[] | undefined {
  const [before, after] = [old.slice(...gap.old), now.slice(...gap.new)];
  const stayed = new Set(range(gap.new).map((j) => origin.get(j)));
  const hasMoves =
    range(gap.new).some((j) => moved.has(j)) || range(gap.old).some((i) => paired.has(i) && !stayed.has(i));
  if (!before.length || !after[0] || hasMoves || apart.length < 2 || apart.length > MOST_REGROUPED) return undefined;
  const pieces = diffWords(before.map(withNumber).join(joint), after.map(withNumber).join(joint), foldTypography);
  if (changedLength([{ pieces }]) * 2 > changedLength(apart)) return undefined;
  if (pieces.every((piece) => piece.kind === "same")) return [];
  return [{ kind: "changed", place: after[0].place, pieces, untracked: apart.some((one) => one.untracked) }];
}

function renumberings(old: Passage[], now: Passage[], gaps: Gap[]): [string, string][] {
  const found: [string, string][] = [];
  let [i, j] = [0, 0];
  for (const gap of [...gaps, { old: [old.length, 0], new: [0, 0] } satisfies Gap]) {
    for (; i < gap.old[0]; i++, j++) {
      const [from, to] = [old[i]?.number ?? "", now[j]?.number ?? ""];
      if (from !== to) found.push([from, to]);
    }
    [i, j] = [gap.old[1], gap.new[1]];
  }
  return found;
}

/** A draft's live wording in the units by which it is compared with `other`. */
export function passagesOf(draft: PrintedDocument, other: PrintedDocument, lines = linesOf(draft)): Passage[] {
  // A clause whose words were all deleted may still show its number.
  const live = lines.filter((line) => line.text || (line.number && !line.rejectedKey));
  if (draft.format !== "pdf") return other.format === "pdf" ? sentencesOf(live) : live;
  const { body, running } = splitRunningLines(live);
  return [...sentencesOf(body), ...running.flatMap((line) => sentencesOf([line]))];
}

/** How the live wording differs: what each draft says with its tracked changes accepted, and no comments or hidden text. */
export function compareDrafts(original: PrintedDocument, revised: PrintedDocument): Comparison {
  const lines = linesOf(revised);
  const old = passagesOf(original, revised);
  const now = passagesOf(revised, original, lines);
  const gaps = gapsBetween(
    old.map((one) => one.key),
    now.map((one) => one.key),
  );
  const pairing = pairPassages(old, now, gaps);

  const formats = [original.format, revised.format];
  const tracked = !formats.includes("pdf") && isTracked(revised);
  const rejected = new Set(lines.map((line) => line.rejectedKey));
  const drafts: Drafts = {
    ...pairing,
    old,
    now,
    paired: new Set(pairing.origin.values()),
    // Where a paragraph ends can decide what a proviso governs. Where a line of plain text ends decides nothing.
    joint: formats.some((format) => ["pdf", "text", "eml", "msg"].includes(format)) ? " " : " ¶ ",
    wasThere: tracked ? (key) => rejected.has(key) : undefined,
  };
  const differences = gaps.flatMap((gap) => differencesIn(gap, drafts));
  return {
    differences: differences.map((difference) => ({ ...difference, pieces: shortenContext(difference.pieces) })),
    renumbered: renumberings(old, now, gaps),
    hiddenDiffers: hiddenText(original) !== hiddenText(revised),
  };
}
