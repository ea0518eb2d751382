import { z } from "zod";
import { resolveExisting } from "../folder/resolve-path.ts";
import { defineTool } from "../tool.ts";
import { changePool, plannedWrite } from "./planned-write.ts";

const args = z.object({
  path: z.string().min(1).describe("A .docx or text file, relative to the granted folder."),
  edits: z
    .array(
      z.object({
        oldText: z.string().min(1).describe("Words that occur exactly once in the file as it is now."),
        newText: z
          .string()
          .describe(
            "What they become. To insert, repeat the neighbouring words around the new ones. A line end starts a new paragraph.",
          ),
        comment: z
          .string()
          .optional()
          .describe("A margin comment on this change, which the other side can read. DOCX only."),
      }),
    )
    .min(1),
});

export const editFile = defineTool({
  name: "editFile",
  description:
    "Replaces passages of a .docx or text file, once approved. In a .docx the words that differ become the user's tracked changes. " +
    "All edits are made, or none. It cannot change formatting or a PDF's text.",
  args,
  onlyWrites: true,
  writes: () => true,
  ...plannedWrite<z.infer<typeof args>>(
    ({ path }) => path,
    ({ path, edits }, target, { root, author }, call) => {
      // For its refusal, which suggests similar names.
      if (!target.exists) resolveExisting(root, path);
      return changePool.run("planEdit", { target, edits, author }, { ...call, subject: target.path });
    },
  ),
});
