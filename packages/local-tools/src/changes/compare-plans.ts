// Works out the comparison of two drafts, and its redline.
import { readDocument } from "@junior-sealed/documents";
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
import type { ToolDetails } from "@junior-sealed/protocol";
import { type DocumentJob, documentBytes, reporting } from "../reading/document-bytes.ts";
import type { Report } from "../workers/serve-jobs.ts";
import { type Plan, readReplaced, replacement } from "./plan.ts";
import { showRemoved, toldToModel } from "./sending-plans.ts";
import type { Target } from "./target.ts";
import { hashOf } from "./undo/entry.ts";

async function readDraft(file: DocumentJob, report: Report): Promise<Draft> {
  const options = reporting(file.path, report);
  const { bytes } = await documentBytes(file, options);
  return { name: file.path, bytes, document: await readDocument(bytes, options) };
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
