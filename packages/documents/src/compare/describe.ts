import { safeName } from "../text/text-builder.ts";
import type { Piece } from "../text/word-diff.ts";
import type { Comparison, Difference } from "./compare-drafts.ts";

const KINDS = ["changed", "added", "deleted", "moved", "moved and changed"] as const;
const MOST_LISTED = 5;

/** Pieces as plain text: `[-deleted-]` and `{+inserted+}`. */
export function describePieces(pieces: Piece[]): string {
  return pieces
    .map(({ kind, text }) => (kind === "same" ? text : kind === "deleted" ? `[-${text}-]` : `{+${text}+}`))
    .join("");
}

/** Such as `clause 7 (moved from clause 4)`. */
export function describeHeading({ kind, place, formerPlace }: Difference, ...more: string[]): string {
  let what: string = kind;
  if (formerPlace) {
    what = kind.startsWith("moved")
      ? kind.replace("moved", () => `moved from ${formerPlace}`)
      : `${kind}, was ${formerPlace}`;
  }
  return `${kind === "deleted" ? `${place} of the original` : place} (${[what, ...more].join(", ")})`;
}

/** The same with its warning, such as `clause 7 (moved from clause 4, NOT TRACKED)`. */
export function describePlace(difference: Difference): string {
  if (!difference.untracked) return describeHeading(difference);
  return describeHeading(difference, isPartlyTracked(difference) ? "partly NOT TRACKED" : "NOT TRACKED");
}

/** A new clause number has no mark of its own, so it does not count. */
function isPartlyTracked({ pieces }: Difference): boolean {
  const changed = pieces.filter(({ kind, text }) => kind !== "same" && /\S/.test(text));
  return changed.some(({ untracked }) => untracked) && changed.some(({ untracked }) => !untracked);
}

export function describeUndoing({ undoes }: Difference): string | undefined {
  return undoes && `This takes back a tracked change by ${undoes.map(safeName).join(" and ")}, and no mark shows it.`;
}

function describeDifference(difference: Difference): string {
  const { pieces } = difference;
  const unmarked = pieces.map((piece, index) => {
    if (!piece.untracked) return "";
    return (pieces[index - 1]?.untracked ? "" : " ") + describePieces([piece]);
  });
  const words = isPartlyTracked(difference) && `NOT TRACKED:${unmarked.join("")}`;
  return [describePlace(difference), describePieces(pieces), words, describeUndoing(difference)]
    .filter(Boolean)
    .join("\n");
}

function describeUnreadParts(name: string, parts: string[]): string | undefined {
  if (parts.length === 0) return undefined;
  const more = parts.length > MOST_LISTED ? `; and ${parts.length - MOST_LISTED} more` : "";
  return `Parts of ${name} could not be read, so differences in them may be missing or wrong: ${parts.slice(0, MOST_LISTED).join("; ")}${more}.`;
}

/** What a reader must know about the comparison as a whole, as sentences. The first is the count. */
export function describeFindings(comparison: Comparison, original: string, revised: string): string[] {
  const { differences, hiddenDiffers, tracking, unread, hasAttachments } = comparison;
  const counts = KINDS.map((kind) => [differences.filter((one) => one.kind === kind).length, kind] as const);
  const tally = counts.flatMap(([count, kind]) => (count ? [`${count} ${kind}`] : [])).join(", ");
  const untracked = differences.filter((one) => one.untracked).length;
  const undone = differences.filter((one) => one.undoes).length;
  return [
    tally
      ? `From ${original} to ${revised}: ${tally}.`
      : `No differences in wording between ${original} and ${revised}.`,
    "Tracked changes count as accepted. Formatting, pictures and comments are not compared.",
    describeUnreadParts(original, unread.original),
    describeUnreadParts(revised, unread.revised),
    hasAttachments && "Attached files are compared only by their names. Compare each pair by its own path.",
    tally && tracking === "unused" && `${revised} has changes and tracks none of them, so Word shows no mark for any.`,
    untracked > 0 &&
      tracking === "used" &&
      `${revised} has tracked changes, but they do not account for the ${untracked} marked NOT TRACKED.`,
    undone > 0 && `${revised} takes back tracked changes of ${original} with no mark, in ${undone} of these places.`,
    hiddenDiffers && "The hidden text differs. Read the files to see it.",
  ].filter((sentence): sentence is string => Boolean(sentence));
}

export function describeRenumbering({ renumbered }: Comparison): string[] {
  const numbers = renumbered.map(([from, to]) => `${from || "(none)"} → ${to || "(none)"}`);
  return numbers.length > 0 ? [`Renumbered, with the same wording: ${numbers.join("; ")}`] : [];
}

/** The comparison as the model reads it. */
export function describeComparison(comparison: Comparison, original: string, revised: string): string {
  const [count, ...notes] = describeFindings(comparison, original, revised);
  const key = comparison.differences.length > 0 ? " [-Deleted-] and {+inserted+} words are marked." : "";
  const head = [count + key, ...notes].join("\n");
  return [head, ...comparison.differences.map(describeDifference), ...describeRenumbering(comparison)].join("\n\n");
}
