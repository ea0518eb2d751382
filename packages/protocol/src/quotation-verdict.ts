// What the check of a quotation came to, in the words that a reply, an approval and a table all use.
import type { Quotation } from "./tools.ts";

const WITHIN = { deleted: "as deleted text", hidden: "as hidden text", comment: "in a comment" } as const;

export function describeQuotation({ found, source, citation, cited, inLibrary }: Quotation): string {
  if (inLibrary) {
    const where = [inLibrary.path, inLibrary.place].filter(Boolean).join(", ");
    return `${citation === "wrong" ? `wrongly cited: not in ${cited}; ` : ""}your library's words, not a contract's: ${where}`;
  }
  if (!found || !source) return "not found in the documents that were read";
  const where = [source.path, source.place].filter(Boolean).join(", ");
  const there = source.within ? `found in ${where}, but only ${WITHIN[source.within]}` : `found in ${where}`;
  return citation === "wrong" ? `wrongly cited: not in ${cited ?? "the place given"}; ${there}` : there;
}

/** Whether a quotation earns a tick: it is live wording, and stands where the reply says that it does. */
export function isSoundQuotation({ found, source, citation }: Quotation): boolean {
  return found && !source?.within && citation !== "wrong";
}
