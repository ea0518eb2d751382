// Which files a search covers, and how it says which of them it could not read.

import type { PrintedDocument } from "@junior-sealed/documents";
import type { ErrorCode, ToolDetails } from "@junior-sealed/protocol";
import { z } from "zod";
import { byPath, type Entry } from "../folder/list-entries.ts";
import type { DocumentPath } from "../folder/resolve-path.ts";
import { type Holder, InnerFiles, walkDocuments, withInnerFiles } from "../reading/inner-files.ts";
import type { ToolContext } from "../tool.ts";
import type { CallOptions } from "../toolbox-api.ts";
import { fitting } from "../tools/listing.ts";
import { filterByGlob } from "./filter-by-glob.ts";

const ROOM_FOR_PARTLY_READ = 3000;

export const scopeArgs = {
  path: z.string().optional().describe("A file or subfolder. Default: the whole granted folder."),
  glob: z.string().max(500).optional().describe("Only files whose name matches, such as *.docx."),
};

export interface Unread {
  path: string;
  code: ErrorCode;
  message: string;
}

/** `whyNone` is a sentence for the model, when there is no file. */
export async function filesToSearch(
  context: Pick<ToolContext, "root" | "library" | "reader">,
  { path = ".", glob }: { path?: string; glob?: string },
  call: CallOptions,
): Promise<{ entries: Entry[]; whyNone?: string }> {
  const { start, entries: found } = await walkDocuments(path, context, call);
  // A search goes into the files that it reads. A glob may also match a file inside one that it does not match.
  const all = glob ? await withInnerFiles(found, context.reader, call) : found;
  const entries = glob ? await filterByGlob(all, { glob, start: start.path, signal: call.signal }) : all;
  if (entries.length > 0) return { entries };
  return {
    entries,
    whyNone: `Nothing was searched: ${all.length ? "no file matches the glob" : "the folder has no files"}.`,
  };
}

/** Takes a search into the files that its files hold, and notes the parts that none of them could read. */
export class Coverage {
  readonly partlyRead: { path: string; reason: string }[] = [];
  /** The path of every entry that has been given to the search. */
  readonly paths = new Set<string>();
  readonly #holders: Holder[] = [];

  /** The search calls this for each document that has `files` or `gaps`. */
  note(file: DocumentPath, { files, gaps }: PrintedDocument): void {
    if (files) this.#holders.push({ ...file, files });
    if (gaps) this.partlyRead.push({ path: file.path, reason: gaps.join("; ") });
  }

  /** Each round goes one level further into files. */
  async inRounds(entries: Entry[], search: (round: Entry[]) => Promise<void>): Promise<void> {
    const inside = new InnerFiles();
    for (let round = entries; round.length > 0; ) {
      for (const { path } of round) this.paths.add(path);
      await search(round);
      const inner = inside.of(this.#holders.splice(0));
      round = inner.filter((entry) => "problem" in entry || !this.paths.has(entry.path));
    }
    this.partlyRead.sort(byPath);
  }
}

/** In order of path, and each file once. */
export function sortedUnread(unread: Unread[]): Unread[] {
  return [...new Map(unread.map((file) => [file.path, file])).values()].sort(byPath);
}

export function showPartlyRead(files: Coverage["partlyRead"]): string {
  const lines = fitting(
    files.map(({ path, reason }) => `${path}: ${reason.slice(0, 300)}`),
    ROOM_FOR_PARTLY_READ,
  );
  if (lines.length < files.length) lines.push(`[And ${files.length - lines.length} more.]`);
  return files.length > 0 ? ["Searched only in part:", ...lines].join("\n") : "";
}

export function unreadDetails(unread: Unread[]): ToolDetails<"grep">["unread"] {
  return unread.map(({ path, code, message }) => ({ path, code, reason: message }));
}

export function showUnread(unread: Unread[], room: number): { text: string; truncated: boolean } {
  if (unread.length === 0) return { text: "", truncated: false };
  let lines = fitting(
    unread.map(({ path, message }) => (message.startsWith(path) ? message : `${path}: ${message}`)),
    room,
  );
  if (lines.length < unread.length) {
    // A locked contract matters more than a thousand photographs.
    const rank = ({ code }: Unread): number => Number(code === "unsupported_format");
    const brief = unread.toSorted((a, b) => rank(a) - rank(b));
    lines = fitting(
      brief.map(({ path, code }) => `${path}: ${code.replaceAll("_", " ")}`),
      room,
    );
  }
  const unnamed = unread.length - lines.length;
  if (unnamed > 0) lines.push(`[And ${unnamed} more. Search one subfolder or glob at a time to see them all.]`);
  return { text: ["Not searched:", ...lines].join("\n"), truncated: unnamed > 0 };
}
