// The tools that make a copy for someone outside: with nothing private in it, or without certain words.
import { extname } from "node:path";
import { JuniorError } from "@junior-sealed/protocol";
import { z } from "zod";
import { resolveDocument } from "../folder/resolve-path.ts";
import { type DocumentJob, jobOf } from "../reading/document-bytes.ts";
import { defineTool } from "../tool.ts";
import { changePool, plannedWrite, sourceFor } from "./planned-write.ts";
import type { Target } from "./target.ts";

const paths = { path: z.string().min(1), output: z.string().min(1) };

const prepareArgs = z.strictObject({
  ...paths,
  changes: z.enum(["keep", "accept"]),
  keepComments: z.array(z.coerce.string()).optional(),
});

export const prepareToSend = defineTool({
  name: "prepareToSend",
  description:
    "Copies a .docx or PDF for the other side, without hidden text, metadata or comments (but those kept, by each id). It cannot judge visible text.",
  args: prepareArgs,
  onlyWrites: true,
  writes: () => true,
  ...plannedWrite<z.infer<typeof prepareArgs>>(
    ({ output }) => output,
    (given, target, { root }, call) =>
      changePool.run(
        "planSending",
        { source: sourceFor(root, given, target), target, changes: given.changes, keepComments: given.keepComments },
        { ...call, subject: target.path },
      ),
  ),
});

const redactArgs = z.strictObject({ ...paths, texts: z.array(z.string()).min(1) });

/** The redacted copy of a scan is a PDF, whatever kind of picture the scan is. */
function redactionSource(root: string, given: { path: string; output: string }, target: Target): DocumentJob {
  if (!/\.(?:png|jpe?g|tiff?)$/i.test(given.path)) return sourceFor(root, given, target);
  const source = jobOf(resolveDocument(root, given.path));
  if (extname(target.path).toLowerCase() === ".pdf" && source.real !== target.real) return source;
  throw new JuniorError("invalid_arguments", "The redacted copy of a picture is a PDF, so its name must end in .pdf.");
}

export const redactFile = defineTool({
  name: "redactFile",
  description:
    "Copies a .docx, PDF or scan (as .pdf) with these texts, comments and metadata removed for good. It cannot find variants or handwriting: list each form.",
  args: redactArgs,
  onlyWrites: true,
  writes: () => true,
  ...plannedWrite<z.infer<typeof redactArgs>>(
    ({ output }) => output,
    (given, target, { root }, call) =>
      changePool.run(
        "planRedaction",
        { source: redactionSource(root, given, target), target, texts: given.texts },
        { ...call, subject: target.path },
      ),
  ),
});
