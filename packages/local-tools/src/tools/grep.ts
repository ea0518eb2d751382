import { z } from "zod";
import { walk } from "../folder/list-entries.ts";
import { resolveExisting } from "../folder/resolve-path.ts";
import { filterByGlob } from "../search/filter-by-glob.ts";
import { compilePattern } from "../search/pattern.ts";
import { type Search, searchFiles, type Unread } from "../search/search-files.ts";
import { showHits } from "../search/show-hits.ts";
import { defineTool, type ToolResult } from "../tool.ts";
import { counted, fitting, ROOM } from "./listing.ts";

const DEFAULT_LIMIT = 100;
/** No more than this fit in a result. */
const MOST_HITS = 3000;
const ROOM_FOR_FILE_NAMES = 6000;

const args = z.strictObject({
  pattern: z.string().min(1).max(2000).describe("A JavaScript regular expression, or plain text with literal."),
  path: z.string().optional().describe("A file or subfolder. Default: the whole granted folder."),
  glob: z.string().max(500).optional().describe("Only files whose name matches, such as *.docx."),
  ignoreCase: z.boolean().optional(),
  literal: z.boolean().optional().describe("Take the pattern as typed. Use it for text such as 11.1(a) or $500."),
  context: z.int().min(0).max(20).optional().describe("Lines to show before and after each match."),
  limit: z.int().min(1).optional().describe(`The most matches to show. Default: ${DEFAULT_LIMIT}.`),
});

export const grep = defineTool({
  name: "grep",
  description:
    "Searches the text of every document, across line wraps and tracked changes. A match gives file, line and clause or page, " +
    "and says if it is deleted, hidden or a comment. It cannot find synonyms. Tell the user of files that it could not search.",
  args,
  async run(input, { root, reader }, call) {
    const { path = ".", glob, limit = DEFAULT_LIMIT } = input;
    const pattern = compilePattern(input.pattern, input);
    const start = resolveExisting(root, path);
    const all = await walk(root, start, call.signal);
    const entries = glob ? await filterByGlob(all, { glob, start: start.path, signal: call.signal }) : all;
    if (entries.length === 0) {
      return { text: `Nothing was searched: ${all.length ? "no file matches the glob" : "the folder has no files"}.` };
    }
    return report(await searchFiles(entries, { ...call, pattern, limit: Math.min(limit, MOST_HITS), reader }), input);
  },
});

/** The unread files get their room first: a match left out is counted, but an unread file left out would mislead. */
function report({ searched, matched, unread }: Search, input: z.infer<typeof args>): ToolResult {
  const notRead = showUnread(unread, matched.length > 0 ? ROOM / 2 : ROOM);
  const total = matched.reduce((sum, file) => sum + file.count, 0);
  const namesRoom = Math.min(
    ROOM_FOR_FILE_NAMES,
    matched.reduce((sum, file) => sum + file.path.length + 12, 0),
  );
  let room = ROOM - notRead.text.length - namesRoom;
  const blocks: string[] = [];
  const documents: string[] = [];
  const moreIn: string[] = [];

  for (const { path, document, hits, count } of matched) {
    const shown =
      document && moreIn.length === 0 ? fitting(showHits(path, document, hits, input.context ?? 0), room) : [];
    for (const block of shown) room -= block.length + 1;
    blocks.push(...shown);
    if (shown.length > 0) documents.push(path);
    if (shown.length < count) moreIn.push(`${path} (${count - shown.length})`);
  }

  const files = `${counted(searched, "file")} searched`;
  const caveat = unread.length > 0 ? `; ${unread.length} could not be read` : "";
  const summary = total
    ? `${counted(total, "match", "matches")} in ${matched.length} of ${files}${caveat}.`
    : `No match in ${files}${caveat}.${hints(input)}`;
  const sections = [summary, blocks.join("\n"), showRest(moreIn, blocks.length, namesRoom), notRead.text];
  return { text: sections.filter(Boolean).join("\n\n"), truncated: moreIn.length > 0 || notRead.truncated, documents };
}

function hints({ pattern, literal, ignoreCase }: z.infer<typeof args>): string {
  const special = !literal && /\w\(\w+\)|\$\d|\[[\w ]+\]$/.test(pattern);
  return (
    (ignoreCase ? "" : " Case mattered; set ignoreCase to match any.") +
    (special ? " The pattern was read as a regular expression; set literal to search for it as typed." : "")
  );
}

function showRest(moreIn: string[], shown: number, room: number): string {
  if (moreIn.length === 0) return "";
  const names = fitting(moreIn, room);
  if (names.length < moreIn.length) names.push(`and ${counted(moreIn.length - names.length, "more file")}`);
  const advice = "For the rest, raise limit, or narrow the pattern, path or glob.";
  return [`[Showing the first ${shown}. ${advice} Matches not shown are in:]`, ...names].join("\n");
}

function showUnread(unread: Unread[], room: number): { text: string; truncated: boolean } {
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
