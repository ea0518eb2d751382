import { z } from "zod";
import { walk } from "../folder/list-entries.ts";
import { resolveExisting } from "../folder/resolve-path.ts";
import { filterByGlob } from "../search/filter-by-glob.ts";
import { defineTool } from "../tool.ts";
import { counted } from "./listing.ts";
import { NO_ENTRIES, pageOfEntries, pagingArgs } from "./page-of-entries.ts";

export const findFiles = defineTool({
  name: "findFiles",
  description: "Finds files by name in all subfolders, ignoring case. It cannot look inside them: use grep.",
  args: z.strictObject({
    pattern: z.string().min(1).max(500).describe("A glob, such as *lease*, *.{docx,pdf} or Signed/**/*.pdf."),
    path: z.string().optional().describe("The subfolder to look in. Default: the whole granted folder."),
    ...pagingArgs,
  }),
  async run({ pattern, path = ".", ...paging }, { root }, { signal }) {
    const start = resolveExisting(root, path);
    const all = await walk(root, start, signal);
    const found = await filterByGlob(all, { glob: pattern, start: start.path, signal });
    if (found.length > 0) return pageOfEntries(found, paging);
    const hint = /[*?]/.test(pattern) ? "" : ` For names that contain it, use *${pattern}*.`;
    return { text: `No name matches, among ${counted(all.length, "file")}.${hint}`, details: NO_ENTRIES };
  },
});
