import type { Piece } from "../text/word-diff.ts";
import type { Comparison, Difference } from "./compare-drafts.ts";

const KINDS = ["changed", "added", "deleted", "moved", "moved and changed"] as const;

/** Pieces as plain text: `[-deleted-]` and `{+inserted+}`. */
export function describePieces(pieces: Piece[]): string {
  return pieces
    .map(({ kind, text }) => (kind === "same" ? text : kind === "deleted" ? `[-${text}-]` : `{+${text}+}`))
    .join("");
}

/** Such as `clause 7 (moved from clause 4, NOT TRACKED)`. */
export function describePlace({ kind, place, formerPlace, untracked }: Difference): string {
  const notes: string[] = [kind];
  if (formerPlace)
    notes[0] = kind.startsWith("moved")
      ? kind.replace("moved", () => `moved from ${formerPlace}`)
      : `${kind}, was ${formerPlace}`;
  if (untracked) notes.push("NOT TRACKED");
  return `${kind === "deleted" ? `${place} of the original` : place} (${notes.join(", ")})`;
}

/** The comparison as the model reads it. */
export function describeComparison(
  { differences, renumbered, hiddenDiffers }: Comparison,
  original: string,
  revised: string,
): string {
  const counts = KINDS.map((kind) => [differences.filter((one) => one.kind === kind).length, kind] as const);
  const tally = counts.flatMap(([count, kind]) => (count ? [`${count} ${kind}`] : [])).join(", ");
  const untracked = differences.filter((one) => one.untracked).length;
  const numbers = renumbered.map(([from, to]) => `${from || "(none)"} → ${to || "(none)"}`);
  const head = [
    tally
      ? `From ${original} to ${revised}: ${tally}. [-Deleted-] and {+inserted+} words are marked.`
      : `No differences in wording between ${original} and ${revised}.`,
    "Tracked changes count as accepted. Formatting, pictures and comments are not compared.",
    untracked ? `${revised} has tracked changes, but they do not account for the ${untracked} marked NOT TRACKED.` : "",
    hiddenDiffers ? "The hidden text differs. Read the files to see it." : "",
  ];
  return [
    head.filter(Boolean).join("\n"),
    ...differences.map((one) => `${describePlace(one)}\n${describePieces(one.pieces)}`),
    ...(numbers.length ? [`Renumbered, with the same wording: ${numbers.join("; ")}`] : []),
  ].join("\n\n");
}
