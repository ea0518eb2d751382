import { compilePattern, type Pattern } from "@junior-sealed/documents/text";
import { JuniorError, type ToolDetails } from "@junior-sealed/protocol";
import { z } from "zod";
import { filesToSearch, scopeArgs, showPartlyRead, showUnread, unreadDetails } from "../search/scope.ts";
import { type Search, searchFiles } from "../search/search-files.ts";
import { describeHits, showHits } from "../search/show-hits.ts";
import { defineTool, type ToolResult } from "../tool.ts";
import { counted, fitting, ROOM } from "./listing.ts";

const DEFAULT_LIMIT = 100;
const MOST_HITS = 20_000;
const ROOM_FOR_FILE_NAMES = 6000;

const args = z.strictObject({
  pattern: z.string().min(1).max(2000).describe("A JavaScript regular expression, or plain text with literal."),
  ...scopeArgs,
  ignoreCase: z.boolean().optional(),
  literal: z.boolean().optional().describe("Take the pattern as typed. Use it for text such as 11.1(a) or $500."),
  context: z.int().min(0).max(20).optional().describe("Lines to show before and after each match."),
  limit: z.int().min(1).optional().describe(`The most matches to show. Default: ${DEFAULT_LIMIT}.`),
  offset: z.int().min(0).optional().describe("The match or file to start at, from 1."),
  filesOnly: z.boolean().optional().describe("List the files that match, with counts."),
});

export const grep = defineTool({
  name: "grep",
  description:
    "Searches the text of every document and attachment, across line wraps and tracked changes. A match gives file, line and clause or page, " +
    "and says if it is deleted, hidden or a comment. It cannot find synonyms. Tell the user of files that it could not search.",
  args,
  async run(input, { root, library, reader }, call) {
    const { limit = DEFAULT_LIMIT } = input;
    const pattern = patternOf(input);
    const { entries, whyNone } = await filesToSearch({ root, library, reader }, input, call);
    if (whyNone) return { text: whyNone, details: { hits: [], files: [], searched: 0, unread: [] } };
    const page = { skip: (input.offset || 1) - 1, limit: Math.min(limit, MOST_HITS) };
    const wanted = input.filesOnly ? 0 : page.skip + page.limit;
    return report(await searchFiles(entries, { ...call, pattern, limit: wanted, reader }), input, page);
  },
});

function patternOf(input: z.infer<typeof args>): Pattern {
  try {
    return compilePattern(input.pattern, input);
  } catch {
    throw new JuniorError(
      "invalid_arguments",
      "The pattern is not a valid regular expression. Check its brackets, or set literal to search for it as typed.",
    );
  }
}

interface Page {
  skip: number;
  limit: number;
}

/** The body of a result: its paragraphs, and what the caller is told about them. */
type Listing = Required<Pick<ToolResult, "truncated" | "documents">> & {
  sections: string[];
  hits: ToolDetails<"grep">["hits"];
};

/** The unread files get their room first: a match left out is counted, but an unread file left out would mislead. */
function report(
  { searched, matched, unread, partlyRead }: Search,
  input: z.infer<typeof args>,
  page: Page,
): ToolResult {
  const notRead = showUnread(unread, matched.length > 0 ? ROOM / 2 : ROOM);
  const total = matched.reduce((sum, file) => sum + file.count, 0);
  const last = input.filesOnly ? matched.length : total;
  if (page.skip > 0 && page.skip >= last) {
    throw new JuniorError("invalid_arguments", `The list ends at ${last}. Use a smaller offset.`);
  }
  const inPart = showPartlyRead(partlyRead);
  const room = ROOM - notRead.text.length - inPart.length;
  const { sections, hits, truncated, documents } = input.filesOnly
    ? listFiles(matched, page, room)
    : listHits(matched, page, room, input.context ?? 0);
  const files = `${counted(searched, "file")} searched`;
  const caveat = unread.length > 0 ? `; ${unread.length} could not be read` : "";
  const summary = total
    ? `${counted(total, "match", "matches")} in ${matched.length} of ${files}${caveat}.`
    : `No match in ${files}${caveat}.${hints(input)}`;
  const details: ToolDetails<"grep"> = {
    hits,
    files: matched.map(({ path, count }) => ({ path, count })),
    searched,
    unread: unreadDetails(unread),
    ...(partlyRead.length > 0 && { partlyRead }),
  };
  const text = [summary, ...sections, notRead.text, inPart].filter(Boolean).join("\n\n");
  return { text, details, truncated: truncated || notRead.truncated, documents };
}

function listFiles(matched: Search["matched"], { skip, limit }: Page, room: number): Listing {
  const lines = fitting(
    matched.slice(skip, skip + limit).map(({ path, count }) => `${path} (${count})`),
    room,
  );
  const last = skip + lines.length;
  const truncated = last < matched.length;
  if (truncated) lines.push(`[Files ${skip + 1} to ${last} of ${matched.length}. Continue with offset ${last + 1}.]`);
  return { sections: [lines.join("\n")], hits: [], truncated, documents: [] };
}

function listHits(matched: Search["matched"], { skip }: Page, allRoom: number, context: number): Listing {
  const namesRoom = Math.min(
    ROOM_FOR_FILE_NAMES,
    matched.reduce((sum, file) => sum + file.path.length + 12, 0),
  );
  let room = allRoom - namesRoom;
  let toSkip = skip;
  const listing: Listing = { sections: [], hits: [], truncated: false, documents: [] };
  const blocks: string[] = [];
  const moreIn: string[] = [];
  for (const { path, document, hits: matches, count } of matched) {
    const skipped = Math.min(toSkip, count);
    toSkip -= skipped;
    const hits = document ? describeHits(path, document, matches.slice(skipped)) : [];
    const shown = document && moreIn.length === 0 ? fitting(showHits(document, hits, context), room) : [];
    for (const block of shown) room -= block.length + 1;
    blocks.push(...shown);
    listing.hits.push(...hits);
    if (shown.length > 0) listing.documents.push(path);
    if (skipped + shown.length < count) moreIn.push(`${path} (${count - skipped - shown.length})`);
  }
  const sections = [blocks.join("\n"), showRest(moreIn, skip, blocks.length, namesRoom)];
  return { ...listing, sections, truncated: moreIn.length > 0 };
}

function hints({ pattern, literal, ignoreCase }: z.infer<typeof args>): string {
  const special = !literal && /\w\(\w+\)|\$\d|\[[\w ]+\]$/.test(pattern);
  return (
    (ignoreCase ? "" : " Case mattered; set ignoreCase to match any.") +
    (special ? " The pattern was read as a regular expression; set literal to search for it as typed." : "")
  );
}

function showRest(moreIn: string[], skip: number, shown: number, room: number): string {
  if (moreIn.length === 0) return "";
  const names = fitting(moreIn, room);
  if (names.length < moreIn.length) names.push(`and ${counted(moreIn.length - names.length, "more file")}`);
  const advice = `For the rest, continue with offset ${skip + shown + 1}, raise limit, or narrow the pattern, path or glob.`;
  const which = skip > 0 ? `${skip + 1} to ${skip + shown}` : `the first ${shown}`;
  return [`[Showing ${which}. ${advice} Matches not shown are in:]`, ...names].join("\n");
}
