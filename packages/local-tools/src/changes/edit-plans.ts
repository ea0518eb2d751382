// Works out the changes to an existing file: edits, and answers to tracked changes and comments.
import { DocumentError, type PrintedDocument, type ReadOptions, readDocument } from "@junior-sealed/documents";
import { describePieces } from "@junior-sealed/documents/compare";
import {
  type Answers,
  answerChanges,
  type Change,
  type DocxEdit,
  editDocx,
  editTextFile,
  shortenContext,
} from "@junior-sealed/documents/edit";
import { JuniorError } from "@junior-sealed/protocol";
import { type DocumentJob, documentBytes, reporting } from "../reading/document-bytes.ts";
import { counted } from "../tools/listing.ts";
import type { Report } from "../workers/serve-jobs.ts";
import { isText, type Plan, savedAs, textPlan } from "./plan.ts";
import type { Target } from "./target.ts";

interface Job {
  source: DocumentJob;
  target: Target;
  author: string;
}

type Draft = Omit<Plan, "path">;

/** What a person types in place of words that she wants nobody to read. Outside brackets, "withheld" is ordinary drafting. */
const LOOKS_REDACTED =
  /^\W*redacted\W*$|^\s*[[(<]\s*(?:withheld|confidential)\s*[\])>]\W*$|^\s*(?:\[\s*\*+\s*\]|[█■]{2,}|[Xx*]{3,})\s*$/i;

function shown(changes: Change[]): string[] {
  return changes.map(({ place, pieces }) => `${place && `${place}: `}${describePieces(shortenContext(pieces))}`);
}

/** Where a file's name and first bytes agree, that saves reading the document twice. */
async function formatOf(bytes: Uint8Array, options: ReadOptions): Promise<PrintedDocument["format"]> {
  if (/\.docx$/i.test(options.name) && bytes[0] === 0x50 && bytes[1] === 0x4b) return "docx";
  if (/\.pdf$/i.test(options.name) && bytes[0] === 0x25) return "pdf";
  return (await readDocument(bytes, options)).format;
}

export async function planEdit(
  { source, target, author, edits, track }: Job & { edits: DocxEdit[]; track: boolean },
  report: Report,
): Promise<Plan> {
  const { path } = source;
  const options = reporting(path, report);
  const { bytes } = await documentBytes(source, options);
  const format = await formatOf(bytes, options);
  let draft: Draft;
  if (format === "docx") draft = wordEdit(bytes, edits, { name: path, author, track });
  else if (format === "pdf") draft = await pdfComments(bytes, edits, { ...options, author });
  else if (isText(path, { format })) draft = textEdit(bytes, edits, path);
  else {
    throw new DocumentError(
      "unsupported_format",
      `${path} cannot be edited: only Word (.docx) and text files can. Save it as .docx, or write the changes to a new file.`,
    );
  }
  return savedAs(target, { ...source, bytes }, draft);
}

function wordEdit(
  old: Uint8Array,
  edits: DocxEdit[],
  options: { name: string; author: string; track: boolean },
): Draft {
  const { name, author, track } = options;
  const { bytes, changes, followed, warnings } = editDocx(old, edits, { ...options, date: new Date() });
  const masksWords = ({ pieces }: Change): boolean =>
    pieces.some(({ kind }) => kind === "deleted") &&
    pieces.some(({ kind, text }) => kind === "inserted" && LOOKS_REDACTED.test(text));
  if (changes.some(masksWords)) {
    throw new JuniorError(
      "edit_refused",
      `${name} was not changed. This looks like a redaction, but an edit leaves the old words in the file, where anyone can read them. Use redactFile.`,
    );
  }
  const reworded = changes.filter(({ pieces }) => pieces.some(({ kind }) => kind !== "same")).length;
  const comments = changes.filter(({ comment }) => comment).length;
  const parts = [
    reworded && counted(reworded, track ? "tracked change" : "untracked change"),
    comments && counted(comments, "comment"),
  ];
  const what = `${parts.filter(Boolean).join(" and ")} in ${name} as ${author}.`;
  const following = followed.length > 0 ? " Cross-references and the table of contents follow their clauses." : "";
  return {
    bytes,
    changes: [...changes, ...followed],
    warnings,
    summary: `Make ${what}${following}`,
    result: [
      `Made ${what}${following}`,
      ...shown([...changes, ...followed]),
      ...(warnings.length > 0 ? ["", "Mend these, or tell the user:", ...warnings] : []),
    ].join("\n"),
  };
}

async function pdfComments(
  old: Uint8Array,
  edits: DocxEdit[],
  options: ReadOptions & { author: string },
): Promise<Draft> {
  const { name, author } = options;
  if (edits.some(({ oldText, newText, comment }) => oldText !== newText || !comment?.trim())) {
    throw new DocumentError(
      "unsupported_format",
      `${name} cannot be edited: a PDF only takes comments. Give the same oldText and newText with a comment; to remove words, use redactFile.`,
    );
  }
  const { highlightPdf } = await import("@junior-sealed/documents/edit-pdf");
  const highlights = edits.map(({ oldText, comment }) => ({ phrase: oldText, comment }));
  const { bytes, places } = await highlightPdf(old, highlights, { ...options, date: new Date() });
  const changes = edits.map(({ oldText, comment }, index): Plan["changes"][number] => ({
    place: `page ${places[index]?.[0]?.page}`,
    pieces: [{ kind: "same", text: oldText }],
    comment,
  }));
  const what = `${counted(edits.length, "highlight with a comment", "highlights with comments")} to ${name} as ${author}.`;
  return { bytes, changes, summary: `Add ${what}`, result: [`Added ${what}`, ...shown(changes)].join("\n") };
}

function textEdit(old: Uint8Array, edits: DocxEdit[], path: string): Draft {
  if (edits.some((edit) => edit.comment)) {
    throw new JuniorError(
      "edit_refused",
      `${path} is a text file, which cannot hold comments. Repeat the edit without one.`,
    );
  }
  const change = editTextFile(old, edits, path);
  if (change.changes.length === 0) throw new JuniorError("edit_refused", `These edits would leave ${path} as it is.`);
  const what = `${counted(edits.length, "edit")} in ${path}.`;
  return textPlan(path, change, `Make ${what}`, `Made ${what}`);
}

/** The bytes of a file that has to be a Word file. */
export async function wordBytes(source: DocumentJob, report: Report): Promise<Uint8Array> {
  const options = reporting(source.path, report);
  const { bytes } = await documentBytes(source, options);
  if ((await formatOf(bytes, options)) === "docx") return bytes;
  throw new DocumentError(
    "unsupported_format",
    `${source.path} is not a .docx file, so its changes cannot be listed or answered. readFile shows them; to answer them, save it as .docx.`,
  );
}

export async function planAnswers(
  { source, target, author, answers }: Job & { answers: Answers },
  report: Report,
): Promise<Plan> {
  const { path } = source;
  const old = await wordBytes(source, report);
  const { bytes, changes, counts, warnings } = answerChanges(old, answers, { name: path, author, date: new Date() });
  const steps: [count: number, todo: string, done: string, noun: string][] = [
    [counts.accepted, "accept", "accepted", "change"],
    [counts.rejected, "reject", "rejected", "change"],
    [counts.replied, "reply to", "replied to", "comment"],
    [counts.resolved, "resolve", "resolved", "comment"],
    [counts.deleted, "delete", "deleted", "comment"],
  ];
  const sentence = (tense: 1 | 2): string =>
    `In ${path}, ${steps.flatMap((step) => (step[0] ? `${step[tense]} ${counted(step[0], step[3])}` : [])).join(", ")}.`;
  const left = `${counted(counts.left, "tracked change is", "tracked changes are")} still open.`;
  const result = [`${sentence(2)} ${left}`, ...warnings].join("\n");
  const summary = `${sentence(1)}${counts.rejected > 0 ? " A rejected change leaves no mark for the other side to see." : ""}`;
  return savedAs(target, { ...source, bytes: old }, { bytes, changes, summary, result, warnings, details: counts });
}
