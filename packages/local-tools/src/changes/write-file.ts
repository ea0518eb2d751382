import type { ToolDetails } from "@junior-sealed/protocol";
import { z } from "zod";
import { resolveDocument } from "../folder/resolve-path.ts";
import { jobOf } from "../reading/document-bytes.ts";
import { defineTool } from "../tool.ts";
import { changePool, plannedWrite } from "./planned-write.ts";
import { quotationsInFile, withQuotations } from "./written-quotations.ts";

const args = z.object({
  path: z.string().min(1).describe("Relative to the granted folder. Missing folders are created."),
  content: z.string().describe("The whole text, Markdown for .docx, or Markdown tables for .xlsx."),
  template: z.string().min(1).optional().describe("A .docx whose styles, header and footer to use."),
});

export const writeFile = defineTool({
  name: "writeFile",
  description:
    "Creates or wholly replaces a file, once approved. A .docx takes Markdown; nested numbered lists become 1., 1.1, (a), (i), and [^1] a footnote. " +
    "It cannot write PDF, or keep an existing document's formatting: use editFile.",
  args,
  onlyWrites: true,
  writes: () => true,
  ...plannedWrite<z.infer<typeof args>>(
    ({ path }) => path,
    async ({ content, template }, target, context, call) => {
      const job = { target, content, template: template ? jobOf(resolveDocument(context, template)) : undefined };
      const plan = await changePool.run("planWrite", job, { ...call, subject: target.path });
      const quotations = await quotationsInFile(content, target, context, call);
      return { ...withQuotations(plan, quotations), details: { quotations } satisfies ToolDetails<"writeFile"> };
    },
  ),
});
