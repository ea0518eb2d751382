import { JuniorError } from "@junior-sealed/protocol";
import { z } from "zod";
import { resolveDocument } from "../folder/resolve-path.ts";
import { jobOf } from "../reading/document-bytes.ts";
import { defineTool, RESULT_LIMIT, type ToolResult } from "../tool.ts";
import { changePool, plannedWrite } from "./planned-write.ts";

const args = z.object({
  original: z.string().min(1).describe("The earlier draft."),
  revised: z.string().min(1).describe("The later draft."),
  output: z
    .string()
    .regex(/\.docx$/i, "A redline's name must end in .docx")
    .optional()
    .describe("A .docx path to save a redline to, once the user approves. Only when the user wants that file."),
  offset: z.int().min(0).optional().describe("Where to go on, as the end of a long result says."),
});
type Args = z.infer<typeof args>;

const redline = plannedWrite<Args>(
  ({ output = "" }) => output,
  (given, target, { author, ...folders }, call) => {
    const [original, revised] = [resolveDocument(folders, given.original), resolveDocument(folders, given.revised)];
    if (target.real === original.real || target.real === revised.real) {
      throw new JuniorError(
        "invalid_arguments",
        `The redline would replace the draft ${target.path}. Give it another name.`,
      );
    }
    return changePool.run(
      "planRedline",
      { original: jobOf(original), revised: jobOf(revised), target, author },
      { ...call, subject: target.path },
    );
  },
);

/** One result's worth of `comparison`, ending between two differences where it can. */
function page(lead: string, comparison: string, offset: number): ToolResult {
  if (offset >= comparison.length) {
    throw new JuniorError(
      "invalid_arguments",
      `The comparison ends at offset ${comparison.length}. Give a smaller one.`,
    );
  }
  if (lead.length + comparison.length - offset <= RESULT_LIMIT) return { text: lead + comparison.slice(offset) };
  const room = RESULT_LIMIT - lead.length - 200;
  const boundary = comparison.lastIndexOf("\n\n", offset + room);
  const end = boundary > offset + room / 2 ? boundary + 2 : offset + room;
  const note = `[The comparison goes on. For the rest, call compareFiles with offset ${end} and no output.]`;
  return { text: `${lead}${comparison.slice(offset, end).toWellFormed()}\n${note}`, truncated: true };
}

export const compareFiles = defineTool({
  name: "compareFiles",
  description:
    "Shows the wording that differs between two drafts in any readable formats, tracked or not. With output, it also saves a " +
    "redline DOCX. It cannot show changes of formatting or pictures.",
  args,
  writes: ({ output }) => output !== undefined,
  propose: redline.propose,
  async run(given, context, call): Promise<ToolResult> {
    // Before the write, so that nothing can fail after it.
    const [original, revised] = [resolveDocument(context, given.original), resolveDocument(context, given.revised)];
    const subject = `The comparison of ${revised.path}`;
    const { text, details } = await changePool.run(
      "compare",
      { original: jobOf(original), revised: jobOf(revised) },
      { ...call, subject },
    );
    const documents = [original.path, revised.path];
    if (given.output === undefined) return { ...page("", text, given.offset ?? 0), details, documents };
    const saved = await redline.run(given, context, call);
    return { ...page(`${saved.text}\n\n`, text, 0), details, documents };
  },
});
