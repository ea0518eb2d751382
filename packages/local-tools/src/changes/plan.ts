// What the tools that write a file share when they work a write out, in the change worker.
import { type DocumentError, extractDocument, type PrintedDocument } from "@junior-sealed/documents";
import type { Change, TextFileChange } from "@junior-sealed/documents/edit";
import { readBytes } from "../folder/read-bytes.ts";
import type { Target } from "./target.ts";
import { hashOf } from "./undo/entry.ts";

/** A write that has been worked out in full, and not yet made. */
export interface Plan {
  path: string;
  bytes: Uint8Array;
  /** The hash of the file that it replaces, if there is one. */
  replaces?: string;
  /** The hashes of any other files that it was made from. */
  sources?: string[];
  summary: string;
  changes: (Change & { comment?: string })[];
  /** What the user should know before she approves, each as a sentence. */
  warnings?: string[];
  /** The tool's `details`. */
  details?: unknown;
  /** What to tell the model once it is made. */
  result: string;
}

const GUARDED = " Cells that look like formulas get a leading apostrophe, so that they stay text.";

/** The file that a write replaces. Its text is absent when it cannot be read, which does not protect it from approval. */
export async function readReplaced(
  target: Target,
): Promise<{ bytes: Uint8Array; document?: PrintedDocument } | undefined> {
  if (!target.exists) return undefined;
  const { bytes } = readBytes(target);
  const blank: PrintedDocument = { format: "text", text: "", anchors: [], spans: [] };
  const document = await extractDocument(bytes, { name: target.path }).catch((error: DocumentError) => {
    if (error.code === "file_not_downloaded") throw error;
    return error.code === "file_empty" ? blank : undefined;
  });
  return { bytes, document };
}

/** A web page is edited as its source. A memo that starts with From and To reads as an email, but is still text. */
export function isText(path: string, document: Pick<PrintedDocument, "format"> | undefined): boolean {
  if (document?.format === "html") return !/\.mht(?:ml)?$/i.test(path);
  return document?.format === "text" || (document?.format === "eml" && /\.(?:txt|md)$/i.test(path));
}

export function replacement(path: string, old: { document?: PrintedDocument }, by: string): string {
  const lost = old.document
    ? "Its present text, formatting, comments and tracked changes are discarded, and this is not a tracked change."
    : "Its present contents, which could not be read and are not shown here, are discarded.";
  return `Replace the whole of ${path} with ${by}. ${lost}`;
}

export function textPlan(
  path: string,
  { bytes, changes, guarded }: TextFileChange,
  summary: string,
  done: string,
): Plan {
  const note = guarded ? GUARDED : "";
  return { path, bytes, changes, summary: summary + note, result: done + note };
}

/** A plan that changes `source` in place, or saves the result as `target` and leaves `source` as it is. */
export async function savedAs(
  target: Target,
  source: { path: string; real: string; bytes: Uint8Array },
  plan: Omit<Plan, "path">,
): Promise<Plan> {
  const { path } = target;
  if (target.real === source.real) return { ...plan, path, replaces: hashOf(source.bytes) };
  const old = await readReplaced(target);
  const note = ` The result is saved as ${path}, and ${source.path} stays as it is.`;
  const warnings = [...(old ? [replacement(path, old, "this copy")] : []), ...(plan.warnings ?? [])];
  const [first = "", ...rest] = plan.result.split("\n");
  return {
    ...plan,
    path,
    replaces: old && hashOf(old.bytes),
    sources: [hashOf(source.bytes)],
    summary: plan.summary + note,
    warnings,
    result: [first + note, ...rest].join("\n"),
  };
}
