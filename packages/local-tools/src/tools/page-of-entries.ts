import { JuniorError } from "@junior-sealed/protocol";
import { z } from "zod";
import type { Entry } from "../folder/list-entries.ts";
import type { ToolResult } from "../tool.ts";
import type { FolderEntry } from "../toolbox-api.ts";
import { fitting, ROOM, showEntry } from "./listing.ts";

const DEFAULT_LIMIT = 500;

export const pagingArgs = {
  limit: z.int().min(1).optional().describe(`The most entries to list. Default: ${DEFAULT_LIMIT}.`),
  offset: z.int().min(0).optional().describe("The entry to start at, counting from 1."),
};

export const NO_ENTRIES = { entries: [], total: 0 };

export function folderEntryOf(entry: Entry): FolderEntry {
  return {
    path: entry.path,
    kind: "stats" in entry && entry.stats.isDirectory() ? "folder" : "file",
    size: "stats" in entry && entry.stats.isFile() ? (entry.inner ? (entry.size ?? 0) : entry.stats.size) : 0,
  };
}

/** One page of a list of files, which ends by saying how to get the next. */
export function pageOfEntries(entries: Entry[], { offset, limit }: { offset?: number; limit?: number }): ToolResult {
  const first = offset || 1;
  if (first > entries.length) {
    throw new JuniorError("invalid_arguments", `The list ends at entry ${entries.length}. Use a smaller offset.`);
  }
  const page = entries.slice(first - 1, first - 1 + (limit ?? DEFAULT_LIMIT));
  const lines = fitting(page.map(showEntry), ROOM);
  const last = first - 1 + lines.length;
  const truncated = last < entries.length;
  if (truncated) lines.push(`[Entries ${first} to ${last} of ${entries.length}. Continue with offset ${last + 1}.]`);
  return { text: lines.join("\n"), truncated, details: { entries: page.map(folderEntryOf), total: entries.length } };
}
