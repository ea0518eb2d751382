import { extractDocument, readDocument } from "@junior-sealed/documents";
import {
  compareDrafts,
  type Draft,
  describeComparison,
  describeFindings,
  describeHeading,
  describePlace,
  describeRenumbering,
  describeUndoing,
  redlineDrafts,
} from "@junior-sealed/documents/compare";
import { lineChanges, markdownInTemplate, writeTextFile } from "@junior-sealed/documents/edit";
import { markdownToDocx, markdownToWorkbook } from "@junior-sealed/documents/write";
import { JuniorError, type ToolDetails } from "@junior-sealed/protocol";
import { type DocumentJob, documentBytes } from "../reading/document-bytes.ts";
import { reporting } from "../reading/extract-reporting.ts";
import { isText, type Plan, type Report, readReplaced, replacement, textPlan } from "./plan.ts";
import { showRemoved, toldToModel } from "./sending-plans.ts";
import type { Target } from "./target.ts";
import { hashOf } from "./undo/entry.ts";

/** Plain text under one of these names would be a file that its program calls damaged. */
const NOT_WRITTEN = /\.(?:pdf|doc|docm|dot[xm]?|od[tsp]|xls[mb]?|pptx?|msg|pages|numbers|zip|png|jpe?g|gif|tiff?)$/i;

async function readDraft(file: DocumentJob, report: Report): Promise<Draft> {
  const options = reporting(file.path, report);
  const { bytes } = await documentBytes(file, options);
  return { name: file.path, bytes, document: await readDocument(bytes, options) };
}

export async function planWrite(
  { target, content, template }: { target: Target; content: string; template?: DocumentJob | undefined },
  report: Report,
): Promise<Plan> {
  const { path } = target;
  if (template && !(/\.docx$/i.test(path) && /\.do[ct]x$/i.test(template.path))) {
    throw new JuniorError(
      "invalid_arguments",
      "A template is a .docx or .dotx file, and only a .docx can be written in it.",
    );
  }
  if (NOT_WRITTEN.test(path)) {
    throw new JuniorError(
      "unsupported_format",
      `${path} is a kind of file that cannot be written. Write a .docx, .xlsx, .csv, .md or .txt file.`,
    );
  }
  const old = await readReplaced(target);
  const replaces = old && hashOf(old.bytes);
  const result = `${old ? "Replaced" : "Created"} ${path}.`;
  if (/\.docx$/i.test(path)) {
    const look = template && {
      name: template.path,
      bytes: (await documentBytes(template, reporting(template.path, report))).bytes,
    };
    const bytes = look ? markdownInTemplate(content, look) : markdownToDocx(content);
    const { text } = await extractDocument(bytes, { name: path });
    const summary = old ? replacement(path, old, "a new Word document") : `Create the Word document ${path}.`;
    const note = look ? ` It has the styles, header and footer of ${look.name}.` : "";
    const changes = lineChanges(old?.document?.text ?? "", text);
    return {
      path,
      bytes,
      replaces,
      sources: look && [hashOf(look.bytes)],
      summary: summary + note,
      changes,
      result: result + note,
    };
  }
  if (/\.xlsx$/i.test(path)) {
    const bytes = markdownToWorkbook(content);
    const { text } = await extractDocument(bytes, { name: path });
    const summary = old ? replacement(path, old, "a new Excel workbook") : `Create the Excel workbook ${path}.`;
    return { path, bytes, replaces, summary, changes: lineChanges(old?.document?.text ?? "", text), result };
  }
  if (old && !isText(path, old.document)) {
    const plan = textPlan(path, writeTextFile(content, path), replacement(path, old, "plain text"), result);
    return { ...plan, replaces, changes: lineChanges(old.document?.text ?? "", new TextDecoder().decode(plan.bytes)) };
  }
  const summary = old ? `Replace the text of ${path}.` : `Create ${path}.`;
  return { ...textPlan(path, writeTextFile(content, path, old?.bytes), summary, result), replaces };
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
  const { renumbered, hiddenDiffers, tracking } = comparison;
  return {
    text: describeComparison(comparison, original.name, revised.name),
    details: { differences, renumbered, hiddenDiffers, tracking, notes },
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
  const { bytes, plain, removed, left } = await redlineDrafts(original, revised, { author, date: new Date() });
  const what = `a redline${plain ? " of the wording alone" : ""} from ${original.name} to ${revised.name}, with tracked changes as ${author}`;
  const note = plain ? "" : " It has neither draft's comments, hidden text or properties.";
  return {
    path,
    bytes,
    replaces: old && hashOf(old.bytes),
    sources: [hashOf(original.bytes), hashOf(revised.bytes)],
    summary: (old ? replacement(path, old, what) : `Create ${path}, ${what}.`) + note,
    changes: [
      ...comparison.differences.map((one) => ({ place: describePlace(one), pieces: one.pieces })),
      ...showRemoved(removed.filter(({ kind }) => kind === "comment" || kind === "hidden_text")),
    ],
    warnings: left,
    result: toldToModel(`Saved ${path}, ${what}.${note}`, left),
  };
}
