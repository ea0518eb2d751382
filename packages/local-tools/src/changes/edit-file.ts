import { z } from "zod";
import { defineTool } from "../tool.ts";
import { changePool, plannedWrite, sourceFor } from "./planned-write.ts";
import { quotationsInComments, withQuotations } from "./written-quotations.ts";

const args = z
  .object({
    path: z.string().min(1),
    edits: z
      .array(
        z.object({
          oldText: z.string().min(1).describe("Words that occur exactly once in the file."),
          newText: z.string().describe("To insert, repeat the neighbouring words. A line end starts a paragraph."),
          comment: z.string().optional().describe("A margin comment, which the other side can read."),
          all: z.boolean().optional().describe("Change every occurrence."),
        }),
      )
      .min(1),
    output: z.string().min(1).optional().describe("Save as this copy instead."),
    track: z.boolean().optional().describe("false fills a template without tracking. Needs output."),
  })
  .refine(({ track, output }) => track !== false || output !== undefined, {
    message: "An untracked edit is only made on a copy, so give output too",
    path: ["track"],
  });

export const editFile = defineTool({
  name: "editFile",
  description:
    "Replaces passages of a .docx or text file, all or none. In a .docx they become tracked changes, and cross-references follow. " +
    "On a PDF it only comments (newText = oldText). It cannot change formatting, or redact.",
  args,
  onlyWrites: true,
  writes: () => true,
  ...plannedWrite<z.infer<typeof args>>(
    ({ path, output }) => output ?? path,
    async (given, target, context, call) => {
      const job = {
        source: sourceFor(context, given, target),
        target,
        author: context.author,
        edits: given.edits,
        track: given.track ?? true,
      };
      const plan = await changePool.run("planEdit", job, { ...call, subject: target.path });
      const comments = given.edits.flatMap(({ comment }) => comment ?? []);
      return withQuotations(plan, await quotationsInComments(comments, job.source.path, context, call));
    },
  ),
});
