// The result of checking a quotation, and the words for it that a reply, an approval and a table all use.
import { z } from "zod";

/** A passage that a reply quotes, and whether the documents hold it. */
export const quotationSchema = z.object({
  text: z.string(),
  /** Where the passage stands in the reply. */
  start: z.int(),
  end: z.int(),
  found: z.boolean(),
  /**
   * `wrong` when the words are not in the file or clause that the reply cites for them, and `none` when it cites
   * neither. The first release did not check.
   */
  citation: z.enum(["right", "wrong", "none"]).optional().catch(undefined),
  /** The file and place that the reply gives. */
  cited: z.string().optional(),
  /** Where the library has these words. They are not `found` for that, since a playbook is not the contract. */
  inLibrary: z.object({ path: z.string(), place: z.string() }).optional(),
  source: z
    .object({
      path: z.string(),
      /** The clause or page; empty where the document has neither. */
      place: z.string(),
      /** Where the passage stands in the document's text. */
      start: z.int(),
      end: z.int(),
      /** Set when the words are there, but not as the document's live wording. */
      within: z.enum(["deleted", "hidden", "comment"]).optional(),
    })
    .optional(),
});
export type Quotation = z.infer<typeof quotationSchema>;

const WITHIN = { deleted: "as deleted text", hidden: "as hidden text", comment: "in a comment" } as const;

export function describeQuotation({ found, source, citation, cited, inLibrary }: Quotation): string {
  const miscited = citation === "wrong" ? `wrongly cited: not in ${cited ?? "the place given"}; ` : "";
  if (inLibrary) {
    const where = [inLibrary.path, inLibrary.place].filter(Boolean).join(", ");
    return `${miscited}your library's words, not a contract's: ${where}`;
  }
  if (!found || !source) return "not found in the documents that were read";
  const where = [source.path, source.place].filter(Boolean).join(", ");
  const there = source.within ? `found in ${where}, but only ${WITHIN[source.within]}` : `found in ${where}`;
  return miscited + there;
}

/** Whether a quotation earns a tick: it is live wording, and stands where the reply says that it does. */
export function isSoundQuotation({ found, source, citation }: Quotation): boolean {
  return found && !source?.within && citation !== "wrong";
}
