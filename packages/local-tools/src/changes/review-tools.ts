// The tools for a draft that has come back marked up: see what was changed, answer it, and check the result.
import { describeFinding } from "@junior-sealed/documents/check";
import { describePieces } from "@junior-sealed/documents/compare";
import type { Thread, TrackedChange } from "@junior-sealed/documents/edit";
import { JuniorError, type ToolDetails } from "@junior-sealed/protocol";
import { z } from "zod";
import { resolveDocument } from "../folder/resolve-path.ts";
import { jobOf } from "../reading/document-bytes.ts";
import { defineTool, type ToolResult } from "../tool.ts";
import { counted, fitting, ROOM } from "../tools/listing.ts";
import { changePool, plannedWrite, sourceFor } from "./planned-write.ts";
import { quotationsInComments, withQuotations } from "./written-quotations.ts";

const LONGEST_ENTRY = 4000;

const listArgs = z.strictObject({ path: z.string().min(1), offset: z.int().min(0).optional() });

/** As many entries as fit, from the one at `offset`, which counts from 1. */
function page(summary: string, entries: string[], offset = 1): Pick<ToolResult, "text" | "truncated"> {
  const skip = Math.max(offset - 1, 0);
  if (skip > 0 && skip >= entries.length) {
    throw new JuniorError("invalid_arguments", `The list ends at entry ${entries.length}. Use a smaller offset.`);
  }
  const short = (entry: string): string =>
    entry.length > LONGEST_ENTRY
      ? `${entry.slice(0, LONGEST_ENTRY).toWellFormed()}… [Cut here: read the file for the rest.]`
      : entry;
  const shown = fitting(entries.slice(skip).map(short), ROOM);
  const last = skip + shown.length;
  const note =
    last < entries.length
      ? [`[Entries ${skip + 1} to ${last} of ${entries.length}. Continue with offset ${last + 1}.]`]
      : [];
  return { text: [summary, ...shown, ...note].join("\n"), truncated: note.length > 0 };
}

const oneLine = (text: string): string => text.replace(/\s+/g, " ");

function showChange({ id, kind, author, place, pieces }: TrackedChange): string {
  return oneLine(
    `${id} ${kind.replace("_", " ")} by ${author || "an unknown author"}${place && `, ${place}`}: ${describePieces(pieces)}`,
  );
}

function showThread({ id, author, place, about, text, resolved, replies }: Thread): string {
  const heading = `${resolved ? "Resolved comment" : "Comment"} ${id} by ${author}${place && `, ${place}`}${about && `, on “${about}”`}`;
  return [`${heading}: ${text}`, ...replies.map((reply) => `Reply ${reply.id} by ${reply.author}: ${reply.text}`)]
    .map(oneLine)
    .join("\n  ");
}

export const listChanges = defineTool({
  name: "listChanges",
  description:
    "Lists a .docx file's tracked changes and comments, with ids. It cannot see untracked edits: use compareFiles.",
  args: listArgs,
  async run({ path, offset }, context, call) {
    const file = resolveDocument(context, path);
    const { changes, comments } = await changePool.run("listChanges", jobOf(file), { ...call, subject: file.path });
    const key =
      changes.length > 0
        ? " [-Deleted-] and {+inserted+} words are marked; for formatting, the words that it sets."
        : "";
    const summary = `${file.path} has ${counted(changes.length, "tracked change")} and ${counted(comments.length, "comment")}.${key}`;
    const details: ToolDetails<"listChanges"> = {
      changes: changes.map((change) => ({
        ...change,
        text: [change.deleted, change.inserted].filter(Boolean).join(" → "),
      })),
      comments,
    };
    return {
      ...page(summary, [...changes.map(showChange), ...comments.map(showThread)], offset),
      details,
      documents: [file.path],
    };
  },
});

const ids = z.array(z.coerce.string()).optional();
const answerArgs = z.strictObject({
  path: z.string().min(1),
  output: z.string().min(1).optional().describe("Save as this copy instead."),
  accept: ids,
  reject: ids,
  replies: z.array(z.object({ id: z.coerce.string(), text: z.string() })).optional(),
  resolve: ids,
  deleteComments: ids,
});

export const answerChanges = defineTool({
  name: "answerChanges",
  description:
    'Accepts or rejects tracked changes, and answers comments, by ids from listChanges or "all". ' +
    "It cannot show a rejection to the other side: to counter visibly, use editFile.",
  args: answerArgs,
  onlyWrites: true,
  writes: () => true,
  ...plannedWrite<z.infer<typeof answerArgs>>(
    ({ path, output }) => output ?? path,
    async (answers, target, context, call) => {
      const job = { source: sourceFor(context.root, answers, target), target, author: context.author, answers };
      const plan = await changePool.run("planAnswers", job, { ...call, subject: target.path });
      const replies = answers.replies?.map(({ text }) => text) ?? [];
      return withQuotations(plan, await quotationsInComments(replies, job.source.path, context, call));
    },
  ),
});

export const checkDocument = defineTool({
  name: "checkDocument",
  description:
    "Finds broken cross-references, undefined and unused terms, and blanks in an English contract. It cannot judge meaning.",
  args: listArgs,
  async run({ path, offset }, context, call) {
    const file = resolveDocument(context, path);
    const findings = await changePool.run("checkDocument", jobOf(file), { ...call, subject: file.path });
    const summary = findings.length
      ? `${counted(findings.length, "finding")} in ${file.path}. Check each against the text before you rely on it.`
      : `No broken reference, undefined or unused term, or blank was found in ${file.path}. The checks go by English drafting habits, and can miss some.`;
    const entries = findings.map((finding) => `${finding.kind.replace("_", " ")}: ${describeFinding(finding)}`);
    return {
      ...page(summary, entries, offset),
      details: { findings } satisfies ToolDetails<"checkDocument">,
      documents: [file.path],
    };
  },
});
