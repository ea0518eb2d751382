// What the desktop's reader and file list ask of the folder. None of it is shown to a model.
import { createHash } from "node:crypto";
import type { PrintedDocument } from "@junior-sealed/documents";
import { compilePattern, findMatches } from "@junior-sealed/documents/text";
import { explained } from "../failure.ts";
import { listEntries, walk } from "../folder/list-entries.ts";
import { checkReadable, stampOf } from "../folder/read-bytes.ts";
import { resolveDocument, resolveExisting } from "../folder/resolve-path.ts";
import { findAgain } from "../quotations/check-quotations.ts";
import type { ToolContext } from "../tool.ts";
import type { CallOptions, FolderReader } from "../toolbox-api.ts";
import { folderEntryOf } from "../tools/listing.ts";
import { showFile, showPage } from "./extract-file.ts";
import { boxesOf, clauseOutline, withPages } from "./pages.ts";

/** For a page of which only the words are wanted. */
const SMALLEST_SCALE = 0.05;

export function readingMethods(context: ToolContext): FolderReader {
  const { root, reader } = context;
  const withText = <Result>(
    path: string,
    options: CallOptions | undefined,
    work: (document: PrintedDocument) => Result | Promise<Result>,
  ): Promise<Result> => explained(path, async () => work(await reader.read(resolveDocument(context, path), options)));
  return {
    readDocument: (path, options) => withText(path, options, (document) => document),
    showDocument: (path, options) => explained(path, () => showFile(resolveDocument(context, path), options)),
    findInDocument: (path, words, options) =>
      withText(path, options, (document) =>
        findMatches(document, compilePattern(words, { literal: true, ignoreCase: true })).map((match) => ({
          ...match,
          ...withPages(document, match),
        })),
      ),
    findQuotation: (path, quotation, options) =>
      withText(path, options, (document) => {
        const range = findAgain(document, quotation);
        return range && withPages(document, range);
      }),
    placePassage: (path, range, options) => withText(path, options, (document) => withPages(document, range)),
    // It cannot be cancelled: that would end the worker, and starting another takes longer than drawing a page.
    drawPage: (path, page, scale) =>
      explained(path, () => showPage(resolveDocument(context, path), { page, scale, ocr: false })),
    markPage: (path, page, passage, options) =>
      withText(path, options, async (document) => {
        const request = { page, scale: SMALLEST_SCALE, ocr: true };
        return boxesOf(
          document,
          passage,
          page,
          (await showPage(resolveDocument(context, path), request, options)).words,
        );
      }),
    outlinePages: (path, options) => withText(path, options, clauseOutline),
    fileOnDisk: (path) =>
      explained(path, async () => {
        const { real, inner, stats } = resolveDocument(context, path);
        if (!stats.isFile()) checkReadable(path, stats);
        return { real, isInner: inner !== undefined, stamp: stampOf(stats) };
      }),
    folderStamp: (options) =>
      explained("The folder", async () => {
        const hash = createHash("sha256");
        for (const entry of await walk(root, resolveExisting(root, "."), options?.signal))
          hash.update(`${entry.path}\0${"stats" in entry ? stampOf(entry.stats) : ""}\0`);
        return hash.digest("hex");
      }),
    listFolder: (path) =>
      explained(path, async () => listEntries(root, resolveExisting(root, path)).map(folderEntryOf)),
  };
}
