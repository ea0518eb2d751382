const MARGIN = "(?:(?:first-page |even-page )?(?:header|footer)|(?:foot|end)note [^\\s\\],]+)";
/** What the printer adds that holds no wording at all. */
const NOTICES = [
  /(?:^|\n)\[row deleted by .*(?=\n|$)/g,
  /(?:^|\n)\[(?:resolved )?(?:comment|reply) by .*(?=\n|$)/g,
  /(?:^|\n)\[[^\]\n]*, not read[^\]\n]*\](?=\n|$)/g,
  new RegExp(`^\\[(?:${MARGIN}|(?:${MARGIN}, )?text box)\\] `, "gm"),
  /\[(?:foot|end)note [^\s\]]+\]/g,
  / ?\[paragraph break (?:inserted|deleted|moved here|moved away) by [^\]]*\]/g,
  /\[row inserted by [^\]]*\] ?/g,
  /(?:^|\n)\[another table\](?=\n|$)/g,
  / ?\| \[merged with left\]|\[no cell\] \| ?|\[merged with above\] ?|\[inner table\] ?| ?\[end of inner table\]/g,
  /(?:^|\n)\[field (?:at )?“.*(?=\n|$)/g,
  /\[reading: [^\]]*\]/g,
];
const BRACKET =
  /\[(?:(deleted|moved away) by [^[\]\n]*?: |((?:inserted|moved here) by [^[\]\n]*?|hidden|struck through): )?|\]/g;

/** What to make of a `]` that closes nothing: a copy may begin inside one of the printer's marks. */
export type UnmatchedBracket = "literal" | "ends kept text" | "ends deleted text";

/** Text copied from the printer's output, without the printer's marks and without what they call deleted. */
export function withoutMarks(copied: string, unmatched: UnmatchedBracket, keepsDeleted = false): string {
  const text = NOTICES.reduce((rest, notice) => rest.replace(notice, ""), copied)
    .replace(/ ?\[¶\] ?/g, "\n")
    .replaceAll("[|]", "|");
  const open: ("literal" | "kept" | "deleted")[] = [];
  let result = "";
  let at = 0;
  const write = (words: string): void => {
    if (keepsDeleted || !open.includes("deleted")) result += words;
  };
  for (const { 0: sign, 1: deleted, 2: kept, index } of text.matchAll(BRACKET)) {
    write(text.slice(at, index));
    at = index + sign.length;
    if (sign === "]") {
      const closed = open.pop() ?? unmatched;
      if (closed === "literal") write(sign);
      if (closed === "ends deleted text" && !keepsDeleted) result = "";
    } else {
      if (sign === "[") write(sign);
      open.push(deleted ? "deleted" : kept ? "kept" : "literal");
    }
  }
  write(text.slice(at));
  return result;
}
