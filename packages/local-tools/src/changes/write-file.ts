import { z } from "zod";
import { defineTool } from "../tool.ts";
import { changePool, plannedWrite } from "./planned-write.ts";

const args = z.object({
  path: z.string().min(1).describe("Relative to the granted folder. Missing folders are created."),
  content: z.string().describe("The whole text, Markdown for .docx, or Markdown tables for .xlsx."),
});

export const writeFile = defineTool({
  name: "writeFile",
  description:
    "Creates or wholly replaces a file, once approved. A .docx takes Markdown; nested numbered lists become 1., 1.1, (a), (i). " +
    "It cannot write PDF, or keep an existing document's formatting: use editFile.",
  args,
  onlyWrites: true,
  writes: () => true,
  ...plannedWrite<z.infer<typeof args>>(
    ({ path }) => path,
    ({ content }, target, _context, call) =>
      changePool.run("planWrite", { target, content }, { ...call, subject: target.path }),
  ),
});
