import { setImmediate as nextTurn } from "node:timers/promises";
import type { PrintedDocument } from "@junior-sealed/documents";
import { anchorAt, countLineEnds, markedSlice } from "@junior-sealed/documents/text";
import { JuniorError, type ToolDetails } from "@junior-sealed/protocol";
import { z } from "zod";
import { explain, throwIfCancelled } from "../failure.ts";
import type { Entry } from "../folder/list-entries.ts";
import type { ExistingPath } from "../folder/resolve-path.ts";
import { ownVocabulary } from "../passages/own-vocabulary.ts";
import { parseQuery } from "../passages/query.ts";
import { type Ranked, Ranking } from "../passages/rank.ts";
import type { DocumentReader } from "../reading/document-reader.ts";
import {
  Coverage,
  filesToSearch,
  scopeArgs,
  showPartlyRead,
  showUnread,
  sortedUnread,
  type Unread,
  unreadDetails,
} from "../search/scope.ts";
import { forEachAtOnce } from "../search/search-files.ts";
import { defineTool } from "../tool.ts";
import type { CallOptions } from "../toolbox-api.ts";
import { counted, fitting, ROOM } from "./listing.ts";

const DEFAULT_LIMIT = 15;
const LONGEST_PASSAGE = 1000;
/** The app gets a turn, and the user a word, this often. */
const PAUSE_MS = 100;

type Details = ToolDetails<"searchPassages">;

export const searchPassages = defineTool({
  name: "searchPassages",
  description:
    "Finds the clauses most likely to answer a question, best first, in whatever words contracts use. " +
    "It ranks live wording only, and cannot prove that a clause is absent.",
  args: z.strictObject({
    query: z.string().min(1).max(2000).describe("A kind of clause, or a question."),
    ...scopeArgs,
    limit: z.int().min(1).max(1000).optional().describe(`Default: ${DEFAULT_LIMIT}.`),
    perFile: z.int().min(1).optional().describe("The most from one file."),
  }),
  async run({ limit = DEFAULT_LIMIT, perFile = limit, ...input }, { root, reader, library }, call) {
    const query = parseQuery(input.query, ownVocabulary(library));
    if (query.phrases.length === 0) {
      throw new JuniorError(
        "invalid_arguments",
        "The query has only common words. Name a kind of clause, or use grep.",
      );
    }
    const { entries, whyNone } = await filesToSearch({ root, library, reader }, input, call);
    if (whyNone) return { text: whyNone, details: { passages: [], searched: 0, unread: [] } satisfies Details };

    const ranking = new Ranking(query);
    const { files, unread, partlyRead } = await rankFiles(entries, ranking, reader, call);
    const passages = await passagesAt(ranking.best(limit, perFile), files, reader, call);
    const notRead = showUnread(unread, ROOM / 2);
    const lines = passages.map(({ path, line, place, text }) => `${path}:${line}${place && ` (${place})`}: ${text}`);
    const inPart = showPartlyRead(partlyRead);
    const shown = fitting(lines, ROOM - notRead.text.length - inPart.length);
    const scope = `${counted(files.size, "file")} searched${unread.length > 0 ? `; ${unread.length} could not be read` : ""}`;
    const summary =
      passages.length > 0
        ? `The ${counted(passages.length, "likeliest passage")} in ${scope}. A passage may be beside the point, and a file that is not listed may still have such a clause.`
        : `No passage has any of these words, in ${scope}.`;
    const rest =
      shown.length < lines.length && `[Only the first ${shown.length} fit. Search fewer files at a time for the rest.]`;
    return {
      text: [summary, shown.join("\n"), rest, notRead.text, inPart].filter(Boolean).join("\n\n"),
      details: {
        passages,
        searched: files.size,
        unread: unreadDetails(unread),
        ...(partlyRead.length > 0 && { partlyRead }),
      } satisfies Details,
      truncated: Boolean(rest) || notRead.truncated,
      documents: [...new Set(passages.slice(0, shown.length).map(({ path }) => path))],
    };
  },
});

/** Each entry ends up ranked or named as unread. */
async function rankFiles(
  entries: Entry[],
  ranking: Ranking,
  reader: DocumentReader,
  { signal, onProgress }: CallOptions,
): Promise<{ files: Map<string, ExistingPath>; unread: Unread[]; partlyRead: Coverage["partlyRead"] }> {
  const coverage = new Coverage();
  const files = new Map<string, ExistingPath>();
  const unread: Unread[] = [];
  let nextPause = performance.now() + PAUSE_MS;
  const rank = async (entry: Entry, stop: AbortSignal): Promise<void> => {
    try {
      if ("problem" in entry) throw entry.problem;
      ranking.add(entry.path, await reader.index(entry, { signal: stop, onProgress }));
      files.set(entry.path, entry);
      if (await reader.mayHoldMore(entry)) coverage.note(entry, await reader.read(entry, { signal: stop, onProgress }));
    } catch (error) {
      throwIfCancelled(stop);
      const { code, message } = explain(error, entry.path);
      unread.push({ path: entry.path, code, message });
    }
    if (performance.now() < nextPause) return;
    nextPause = performance.now() + PAUSE_MS;
    onProgress?.(`Searching: read ${files.size + unread.length} of ${coverage.paths.size} files`);
    await nextTurn();
  };
  await coverage.inRounds(entries, (round) => forEachAtOnce(round, signal, rank));
  return { files, unread: sortedUnread(unread), partlyRead: coverage.partlyRead };
}

async function passagesAt(
  ranked: Ranked[],
  files: Map<string, ExistingPath>,
  reader: DocumentReader,
  call: CallOptions,
): Promise<Details["passages"]> {
  const passages: Details["passages"] = [];
  const paths = new Set(ranked.map(({ path }) => path));
  await forEachAtOnce(
    [...files.values()].filter(({ path }) => paths.has(path)),
    call.signal,
    async (file) => {
      const document = await reader.read(file, call);
      for (const [index, one] of ranked.entries())
        if (one.path === file.path) passages[index] = passageAt(document, one);
    },
  );
  return passages;
}

function passageAt(document: PrintedDocument, { path, start, end }: Ranked): Details["passages"][number] {
  const { label = "", clause } = anchorAt(document, start) ?? {};
  const text = markedSlice(document, { start, end }).replace(/\s+/g, " ").trim().slice(0, LONGEST_PASSAGE);
  const line = countLineEnds(document.text, { start: 0, end: start }) + 1;
  return { path, place: [label, clause].filter(Boolean).join(", "), text, line, start, end };
}
