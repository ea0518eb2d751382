// Works out a file that is written whole.
import { extractDocument } from "@junior-sealed/documents";
import { lineChanges, markdownInTemplate, writeTextFile } from "@junior-sealed/documents/edit";
import { markdownToDocx, markdownToWorkbook } from "@junior-sealed/documents/write";
import { JuniorError } from "@junior-sealed/protocol";
import { type DocumentJob, documentBytes, reporting } from "../reading/document-bytes.ts";
import type { Report } from "../workers/serve-jobs.ts";
import { isText, type Plan, readReplaced, replacement, textPlan } from "./plan.ts";
import type { Target } from "./target.ts";
import { hashOf } from "./undo/entry.ts";

/** Plain text under one of these names would be a file that its program calls damaged. */
const NOT_WRITTEN = /\.(?:pdf|doc|docm|dot[xm]?|od[tsp]|xls[mb]?|pptx?|msg|pages|numbers|zip|png|jpe?g|gif|tiff?)$/i;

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
