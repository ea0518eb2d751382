// Which files a search covers, and how it says which of them it could not read.
import type { ErrorCode, ToolDetails } from "@junior-sealed/protocol";
import { z } from "zod";
import { type Entry, walk } from "../folder/list-entries.ts";
import { resolveExisting } from "../folder/resolve-path.ts";
import { fitting } from "../tools/listing.ts";
import { filterByGlob } from "./filter-by-glob.ts";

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
  root: string,
  { path = ".", glob }: { path?: string; glob?: string },
  signal: AbortSignal | undefined,
): Promise<{ entries: Entry[]; whyNone?: string }> {
  const start = resolveExisting(root, path);
  const all = await walk(root, start, signal);
  const entries = glob ? await filterByGlob(all, { glob, start: start.path, signal }) : all;
  if (entries.length > 0) return { entries };
  return {
    entries,
    whyNone: `Nothing was searched: ${all.length ? "no file matches the glob" : "the folder has no files"}.`,
  };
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
