// What each tool gives as `details`. Users script against these shapes: add fields freely, and never rename one.
import { z } from "zod";
import { quotationSchema } from "./quotation.ts";
import { diffPieceSchema } from "./tools.ts";

const unread = z.array(z.object({ path: z.string(), reason: z.string(), code: z.string() }));
/** Files that were searched, but have parts that could not be read. */
const partlyRead = z.array(z.object({ path: z.string(), reason: z.string() })).optional();
const remark = z.object({ id: z.string(), author: z.string(), day: z.string().optional(), text: z.string() });
const removed = z.array(z.object({ kind: z.string(), text: z.string() }));
const range = z.object({ start: z.int(), end: z.int() });
const entries = z.array(z.object({ path: z.string(), kind: z.enum(["file", "folder"]), size: z.int().optional() }));

export const TOOL_DETAILS = {
  readFile: z.object({ path: z.string(), firstLine: z.int(), lastLine: z.int(), lines: z.int() }),
  listDir: z.object({ entries, total: z.int() }),
  findFiles: z.object({ entries, total: z.int() }),
  compareFiles: z.object({
    /** Sentences about the comparison as a whole. */
    notes: z.array(z.string()),
    /** Whether the revised draft has tracked changes of its own, or is in a format that has none. */
    tracking: z.enum(["used", "unused", "impossible"]),
    differences: z.array(
      z.object({
        kind: z.enum(["changed", "added", "deleted", "moved", "moved and changed"]),
        place: z.string(),
        formerPlace: z.string().optional(),
        /** The three above in words. */
        heading: z.string(),
        untracked: z.boolean(),
        /** The authors of the original's tracked change that it takes back, and a sentence that says so. */
        undoes: z.array(z.string()).optional(),
        warning: z.string().optional(),
        pieces: z.array(diffPieceSchema.extend({ untracked: z.boolean().optional() })),
      }),
    ),
    renumbered: z.array(z.tuple([z.string(), z.string()])),
    hiddenDiffers: z.boolean(),
  }),
  grep: z.object({
    /** `start` and `end` are the match in the document's text, and `match` is the match in the hit's own `text`. */
    hits: z.array(
      range.extend({
        path: z.string(),
        place: z.string(),
        text: z.string(),
        line: z.int(),
        match: range,
        /** Says so when the match is not the live wording, such as `deleted by Ann`. */
        standing: z.string().optional(),
      }),
    ),
    /** Every file with a match, whatever the limit. */
    files: z.array(z.object({ path: z.string(), count: z.int() })),
    searched: z.int(),
    unread,
    partlyRead,
  }),
  listChanges: z.object({
    changes: z.array(
      z.object({
        id: z.string(),
        kind: z.string(),
        author: z.string(),
        date: z.string().optional(),
        place: z.string(),
        text: z.string(),
        deleted: z.string(),
        inserted: z.string(),
        pieces: z.array(diffPieceSchema),
        /** The `id` of each of its marks in the document model. */
        markIds: z.array(z.string()),
      }),
    ),
    comments: z.array(
      remark.extend({ place: z.string(), about: z.string(), resolved: z.boolean(), replies: z.array(remark) }),
    ),
  }),
  checkDocument: z.object({
    findings: z.array(z.object({ kind: z.string(), place: z.string(), text: z.string(), problem: z.string() })),
  }),
  reviewTable: z.object({
    questions: z.array(z.string()),
    rows: z.array(
      z.object({
        path: z.string(),
        /** One for each question, or none when the row has an `error`. */
        cells: z.array(
          z.object({
            answer: z.string(),
            quotation: z.string().optional(),
            /** Whether the quotation is this contract's live wording. `check` says it in words. */
            found: z.boolean().optional(),
            place: z.string().optional(),
            check: z.string().optional(),
          }),
        ),
        error: z.string().optional(),
        /** The parts of the file that could not be read. */
        partlyRead: z.string().optional(),
      }),
    ),
  }),
  /** `start` and `end` are in the `content` that was given. */
  writeFile: z.object({ quotations: z.array(quotationSchema) }),
  /** `left` is what the copy still holds that a person should look at, in sentences. */
  prepareToSend: z.object({ removed, left: z.array(z.string()) }),
  redactFile: z.object({
    places: z.array(z.object({ place: z.string(), text: z.string() })),
    notFound: z.array(z.string()),
    removed,
    left: z.array(z.string()),
  }),
  searchPassages: z.object({
    /** Best first. `start` and `end` are the passage in the document's text. */
    passages: z.array(range.extend({ path: z.string(), place: z.string(), text: z.string(), line: z.int() })),
    searched: z.int(),
    unread,
    partlyRead,
  }),
};

export type ToolDetails<Name extends keyof typeof TOOL_DETAILS> = z.infer<(typeof TOOL_DETAILS)[Name]>;

/** Undefined when the result has none in this shape, as with an error or history from another release. */
export function detailsOf<Name extends keyof typeof TOOL_DETAILS>(
  name: Name,
  output: { details?: unknown },
): ToolDetails<Name> | undefined {
  return TOOL_DETAILS[name].safeParse(output.details).data as ToolDetails<Name> | undefined;
}
