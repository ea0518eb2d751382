import { DocumentError, extractDocument, type PrintedDocument, readDocument } from "@junior-sealed/documents";
import {
  compareDrafts,
  type Draft,
  describeComparison,
  describeFindings,
  describeHeading,
  describePieces,
  describePlace,
  describeRenumbering,
  describeUndoing,
  redlineDrafts,
} from "@junior-sealed/documents/compare";
import {
  type Change,
  type DocxEdit,
  editDocx,
  editTextFile,
  lineChanges,
  shortenContext,
  type TextFileChange,
  writeTextFile,
} from "@junior-sealed/documents/edit";
import { markdownToDocx } from "@junior-sealed/documents/write";
import { JuniorError, type ToolDetails } from "@junior-sealed/protocol";
import { readBytes } from "../folder/read-bytes.ts";
import { type DocumentJob, documentBytes } from "../reading/document-bytes.ts";
import { reporting } from "../reading/extract-reporting.ts";
import { counted } from "../tools/listing.ts";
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
  /** What to tell the model once it is made. */
  result: string;
}

type Report = (progress: string) => void;

/** Plain text under one of these names would be a file that its program calls damaged. */
const NOT_WRITTEN = /\.(?:pdf|doc|docm|dot[xm]?|od[tsp]|xls[xmb]?|pptx?|msg|pages|numbers|zip|png|jpe?g|gif|tiff?)$/i;
const GUARDED = " Cells that look like formulas get a leading apostrophe, so that they stay text.";

async function readDraft(file: DocumentJob, report: Report): Promise<Draft> {
  const options = reporting(file.path, report);
  const { bytes } = await documentBytes(file, options);
  return { name: file.path, bytes, document: await readDocument(bytes, options) };
}

/** The file that a write replaces. Its text is absent when it cannot be read, which does not protect it from approval. */
async function readReplaced(target: Target): Promise<{ bytes: Uint8Array; document?: PrintedDocument } | undefined> {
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
function isText(path: string, document: Pick<PrintedDocument, "format"> | undefined): boolean {
  if (document?.format === "html") return !/\.mht(?:ml)?$/i.test(path);
  return document?.format === "text" || (document?.format === "eml" && /\.(?:txt|md)$/i.test(path));
}

function replacement(path: string, old: { document?: PrintedDocument }, by: string): string {
  const lost = old.document
    ? "Its present text, formatting, comments and tracked changes are discarded, and this is not a tracked change."
    : "Its present contents, which could not be read and are not shown here, are discarded.";
  return `Replace the whole of ${path} with ${by}. ${lost}`;
}

function textPlan(path: string, { bytes, changes, guarded }: TextFileChange, summary: string, done: string): Plan {
  const note = guarded ? GUARDED : "";
  return { path, bytes, changes, summary: summary + note, result: done + note };
}

export async function planWrite({ target, content }: { target: Target; content: string }): Promise<Plan> {
  const { path } = target;
  if (NOT_WRITTEN.test(path)) {
    throw new JuniorError(
      "unsupported_format",
      `${path} is a kind of file that cannot be written. Write a .docx, .csv, .md or .txt file.`,
    );
  }
  const old = await readReplaced(target);
  const replaces = old && hashOf(old.bytes);
  const result = `${old ? "Replaced" : "Created"} ${path}.`;
  if (/\.docx$/i.test(path)) {
    const bytes = markdownToDocx(content);
    const { text } = await extractDocument(bytes, { name: path });
    const summary = old ? replacement(path, old, "a new Word document") : `Create the Word document ${path}.`;
    return { path, bytes, replaces, summary, changes: lineChanges(old?.document?.text ?? "", text), result };
  }
  if (old && !isText(path, old.document)) {
    const plan = textPlan(path, writeTextFile(content, path), replacement(path, old, "plain text"), result);
    return { ...plan, replaces, changes: lineChanges(old.document?.text ?? "", new TextDecoder().decode(plan.bytes)) };
  }
  const summary = old ? `Replace the text of ${path}.` : `Create ${path}.`;
  return { ...textPlan(path, writeTextFile(content, path, old?.bytes), summary, result), replaces };
}

function trackedPlan(path: string, old: Uint8Array, edits: DocxEdit[], author: string): Plan {
  const { bytes, changes } = editDocx(old, edits, { name: path, author, date: new Date() });
  const tracked = changes.filter(({ pieces }) => pieces.some(({ kind }) => kind !== "same")).length;
  const comments = changes.filter(({ comment }) => comment).length;
  const parts = [tracked && counted(tracked, "tracked change"), comments && counted(comments, "comment")];
  const what = `${parts.filter(Boolean).join(" and ")} in ${path} as ${author}.`;
  const made = changes.map(({ place, pieces }) => `${place && `${place}: `}${describePieces(shortenContext(pieces))}`);
  return {
    path,
    bytes,
    replaces: hashOf(old),
    changes,
    summary: `Make ${what}`,
    result: [`Made ${what}`, ...made].join("\n"),
  };
}

export async function planEdit(
  { target, edits, author }: { target: Target; edits: DocxEdit[]; author: string },
  report: Report,
): Promise<Plan> {
  const { path } = target;
  const { bytes } = readBytes(target);
  // The usual case is told without reading the document twice.
  if (/\.docx$/i.test(path) && bytes[0] === 0x50 && bytes[1] === 0x4b) return trackedPlan(path, bytes, edits, author);
  const document = await readDocument(bytes, reporting(path, report));
  if (document.format === "docx") return trackedPlan(path, bytes, edits, author);
  if (!isText(path, document)) {
    throw new DocumentError(
      "unsupported_format",
      `${path} cannot be edited: only Word (.docx) and text files can. Save it as .docx, or write the changes to a new file.`,
    );
  }
  if (edits.some((edit) => edit.comment)) {
    throw new JuniorError(
      "edit_refused",
      `${path} is a text file, which cannot hold comments. Repeat the edit without one.`,
    );
  }
  const change = editTextFile(bytes, edits, path);
  if (change.changes.length === 0) throw new JuniorError("edit_refused", `These edits would leave ${path} as it is.`);
  const what = `${counted(edits.length, "edit")} in ${path}.`;
  return { ...textPlan(path, change, `Make ${what}`, `Made ${what}`), replaces: hashOf(bytes) };
}

/** The comparison as text for the model, and as data. */
export async function compare(
  files: { original: DocumentJob; revised: DocumentJob },
  report: Report,
): Promise<{ text: string; details: ToolDetails<"compareFiles"> }> {
  const [original, revised] = [await readDraft(files.original, report), await readDraft(files.revised, report)];
  const comparison = compareDrafts(original.document, revised.document);
  const differences = comparison.differences.map((one) => ({
    ...one,
    heading: describeHeading(one),
    warning: describeUndoing(one),
  }));
  const notes = [...describeFindings(comparison, original.name, revised.name), ...describeRenumbering(comparison)];
  return {
    text: describeComparison(comparison, original.name, revised.name),
    details: { ...comparison, differences, notes },
  };
}

export async function planRedline(
  input: { original: DocumentJob; revised: DocumentJob; target: Target; author: string },
  report: Report,
): Promise<Plan> {
  const { target, author } = input;
  const { path } = target;
  const original = await readDraft(input.original, report);
  const revised = await readDraft(input.revised, report);
  const old = await readReplaced(target);
  const comparison = compareDrafts(original.document, revised.document);
  report(`Making the redline ${path}`);
  const { bytes, plain } = await redlineDrafts(original, revised, { author, date: new Date() });
  const what = `a redline${plain ? " of the wording alone" : ""} from ${original.name} to ${revised.name}, with tracked changes as ${author}`;
  const commented = !plain && [original, revised].some(({ document }) => document.threads.length > 0);
  const warning = commented ? " It may carry the comments of either draft." : "";
  return {
    path,
    bytes,
    replaces: old && hashOf(old.bytes),
    sources: [hashOf(original.bytes), hashOf(revised.bytes)],
    summary: (old ? replacement(path, old, what) : `Create ${path}, ${what}.`) + warning,
    changes: comparison.differences.map((one) => ({ place: describePlace(one), pieces: one.pieces })),
    result: `Saved ${path}, ${what}.${warning}`,
  };
}
