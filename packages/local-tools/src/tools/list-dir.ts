import { z } from "zod";
import { listEntries } from "../folder/list-entries.ts";
import { resolveDocument, rootFor } from "../folder/resolve-path.ts";
import { listInside } from "../reading/inner-files.ts";
import { defineTool } from "../tool.ts";
import { NO_ENTRIES, pageOfEntries, pagingArgs } from "./page-of-entries.ts";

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
