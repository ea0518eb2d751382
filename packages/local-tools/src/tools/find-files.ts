import { z } from "zod";
import { walkDocuments, withInnerFiles } from "../reading/inner-files.ts";
import { filterByGlob } from "../search/filter-by-glob.ts";
import { defineTool } from "../tool.ts";
import { counted } from "./listing.ts";
import { NO_ENTRIES, pageOfEntries, pagingArgs } from "./page-of-entries.ts";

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
