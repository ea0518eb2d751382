import { JuniorError } from "@junior-sealed/protocol";
import { z } from "zod";
import { type Entry, listEntries, type Obstacle } from "../folder/list-entries.ts";
import { mayBeInCloud } from "../folder/placeholders.ts";
import { resolveDocument, rootFor } from "../folder/resolve-path.ts";
import { listInside, walkDocuments, withInnerFiles } from "../reading/inner-files.ts";
import { filterByGlob } from "../search/filter-by-glob.ts";
import { defineTool, RESULT_LIMIT, type ToolResult } from "../tool.ts";
import type { FolderEntry } from "../toolbox-api.ts";

/** What a result's lines may fill, leaving room for its closing notes. */
export const ROOM = RESULT_LIMIT - 1000;

/** As many of `lines` as fit in `room` characters, from the first. */
export function fitting(lines: Iterable<string>, room: number): string[] {
  const kept: string[] = [];
  let left = room;
  for (const line of lines) {
    left -= line.length + 1;
    if (left < 0) break;
    kept.push(line);
  }
  return kept;
}

/** Such as `1 file` or `3 files`. */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** Such as `Leases/` or `NDA.docx (19 KB)`. */
function showEntry(entry: Entry): string {
  if ("problem" in entry) return `${entry.path} (${showObstacle(entry)})`;
  const { path, stats } = entry;
  if (stats.isDirectory()) return `${path}/`;
  if (!stats.isFile()) return `${path} (not a document)`;
  if (entry.inner) return entry.size === undefined ? path : `${path} (${showSize(entry.size)})`;
  return `${path} (${showSize(stats.size)}${mayBeInCloud(entry.real, stats) ? ", may not be downloaded" : ""})`;
}

function showObstacle({ problem }: Obstacle): string {
  if (problem.code === "file_not_downloaded") return "not downloaded";
  return problem.code === "outside_folder" ? "a link to nothing inside the folder" : "not opened";
}

function showSize(bytes: number): string {
  if (bytes < 1000) return counted(bytes, "byte");
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

const DEFAULT_LIMIT = 500;

const pagingArgs = {
  limit: z.int().min(1).optional().describe(`The most entries to list. Default: ${DEFAULT_LIMIT}.`),
  offset: z.int().min(0).optional().describe("The entry to start at, counting from 1."),
};

const NO_ENTRIES = { entries: [], total: 0 };

export function folderEntryOf(entry: Entry): FolderEntry {
  return {
    path: entry.path,
    kind: "stats" in entry && entry.stats.isDirectory() ? "folder" : "file",
    size: "stats" in entry && entry.stats.isFile() ? (entry.inner ? (entry.size ?? 0) : entry.stats.size) : 0,
  };
}

/** One page of a list of files, which ends by saying how to get the next. */
function pageOfEntries(entries: Entry[], { offset, limit }: { offset?: number; limit?: number }): ToolResult {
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

export const listDir = defineTool({
  name: "listDir",
  description:
    "Lists one folder, with sizes. A subfolder ends in a slash. It cannot look into subfolders: use findFiles.",
  args: z.strictObject({
    path: z.string().optional().describe("Relative to the granted folder. Default: the granted folder itself."),
    ...pagingArgs,
  }),
  async run({ path = ".", ...paging }, context, call) {
    const entries =
      (await listInside(path, context, call)) ??
      listEntries(rootFor(context, path).root, resolveDocument(context, path));
    return entries.length > 0 ? pageOfEntries(entries, paging) : { text: "The folder is empty.", details: NO_ENTRIES };
  },
});

export const findFiles = defineTool({
  name: "findFiles",
  description: "Finds files by name in all subfolders, ignoring case. It cannot look inside them: use grep.",
  args: z.strictObject({
    pattern: z.string().min(1).max(500).describe("A glob, such as *lease*, *.{docx,pdf} or Signed/**/*.pdf."),
    path: z.string().optional().describe("The subfolder, zip or email to look in. Default: the whole granted folder."),
    ...pagingArgs,
  }),
  async run({ pattern, path = ".", ...paging }, context, call) {
    const { signal } = call;
    const { start, entries } = await walkDocuments(path, context, call);
    // Opening every email would make a search for a name slow, so only a file that is named is opened.
    const all = start.stats.isFile() ? await withInnerFiles(entries, context.reader, call) : entries;
    const found = await filterByGlob(all, { glob: pattern, start: start.path, signal });
    if (found.length > 0) return pageOfEntries(found, paging);
    const hint = /[*?]/.test(pattern) ? "" : ` For names that contain it, use *${pattern}*.`;
    return { text: `No name matches, among ${counted(all.length, "file")}.${hint}`, details: NO_ENTRIES };
  },
});
