// Reading, searching and comparing by hand. None of it needs a model, and none of it enters history.
import type { Conversation } from "@junior-sealed/agent";
import { JuniorError, quotationSchema, TOOL_DETAILS, type ToolOutput } from "@junior-sealed/protocol";
import { z } from "zod";
import { openOutside, programFor } from "../open-outside.ts";
import { inConversation, inFile, type UnlockedCall, unlocked } from "../procedure.ts";

const MOST_FILES = 2000;
const AS_TYPED = { literal: true, ignoreCase: true };

const onPage = inFile.extend({ page: z.int().min(1) });
const range = z.object({ start: z.int().min(0), end: z.int().min(0) });
type Reader = Awaited<ReturnType<Conversation["reader"]>>;
type Reading = UnlockedCall<{ progress: string }>;

const readerOf = async (id: string, { app }: Pick<Reading, "app">, path?: string): Promise<Reader> =>
  (await app.shown(id)).reader(path);

function optionsOf({ signal, emit }: Reading): { signal: AbortSignal; onProgress(progress: string): void } {
  return { signal, onProgress: (progress) => emit({ progress }) };
}

async function runTool(reader: Reader, name: string, input: unknown, call: Reading): Promise<ToolOutput> {
  const output = await reader.run(name, input, optionsOf(call));
  if (output.status === "error") throw new JuniorError(output.code ?? "tool_failed", output.text);
  return output;
}

export const documents = {
  listFolder: unlocked(inFile, async ({ id, path }, call) => (await readerOf(id, call)).listFolder(path)),

  /** Every file, for choosing among them. The nearest come first. */
  allFiles: unlocked(inConversation, async ({ id }, call) => {
    const reader = await readerOf(id, call);
    const [folders, files] = [["."], [] as string[]];
    for (const [index, folder] of folders.entries()) {
      if (files.length >= MOST_FILES || index >= MOST_FILES) return { files: files.slice(0, MOST_FILES), more: true };
      for (const { path, kind } of await reader.listFolder(folder))
        if (!/(^|\/)\./.test(path)) (kind === "folder" ? folders : files).push(path);
    }
    return { files, more: false };
  }),

  folderStamp: unlocked(inConversation, async ({ id }, call) =>
    (await readerOf(id, call)).folderStamp({ signal: call.signal }),
  ),

  /** What the reader needs first. A quotation is looked for again, since the file may have changed since its check. */
  locate: unlocked(
    inFile.extend({ quotation: quotationSchema.optional(), hit: range.optional() }),
    async ({ id, path, quotation, hit }, call: Reading) => {
      const reader = await readerOf(id, call, path);
      const { real, isInner, stamp } = await reader.fileOnDisk(path);
      const passage = quotation
        ? await reader.findQuotation(path, quotation, optionsOf(call))
        : hit && (await reader.placePassage(path, hit, optionsOf(call)));
      return { stamp, isInner, passage, program: isInner ? undefined : programFor(real) };
    },
  ),

  readDocument: unlocked(inFile, async ({ id, path }, call: Reading) =>
    (await readerOf(id, call, path)).showDocument(path, optionsOf(call)),
  ),

  drawPage: unlocked(onPage.extend({ scale: z.number().min(0.5).max(4) }), async ({ id, path, page, scale }, call) => {
    const { png, size, pageCount } = await (await readerOf(id, call, path)).drawPage(path, page, scale);
    return { png: Buffer.from(png).toString("base64"), size, pageCount };
  }),

  markPage: unlocked(onPage.extend({ passage: range }), async ({ id, path, page, passage }, call: Reading) =>
    (await readerOf(id, call, path)).markPage(path, page, passage, optionsOf(call)),
  ),

  outlinePages: unlocked(inFile, async ({ id, path }, call: Reading) =>
    (await readerOf(id, call, path)).outlinePages(path, optionsOf(call)),
  ),

  openFile: unlocked(inFile.extend({ how: z.enum(["open", "reveal"]) }), async ({ id, path, how }, call) =>
    openOutside(await (await readerOf(id, call, path)).fileOnDisk(path), how, call.session.options),
  ),

  findInDocument: unlocked(
    inFile.extend({ words: z.string().max(2000) }),
    async ({ id, path, words }, call: Reading) => ({
      words,
      matches: words.trim() ? await (await readerOf(id, call, path)).findInDocument(path, words, optionsOf(call)) : [],
    }),
  ),

  /** Every file that has the words, with its count. `hitsIn` gives the hits of one. */
  searchFolder: unlocked(inConversation.extend({ text: z.string() }), async ({ id, text }, call: Reading) => {
    const input = { pattern: text, ...AS_TYPED, filesOnly: true };
    return TOOL_DETAILS.grep.parse((await runTool(await readerOf(id, call), "grep", input, call)).details);
  }),

  hitsIn: unlocked(
    inFile.extend({ text: z.string(), offset: z.int(), limit: z.int() }),
    async ({ id, text, ...page }, call: Reading) => {
      const { details } = await runTool(
        await readerOf(id, call),
        "grep",
        { pattern: text, ...AS_TYPED, ...page },
        call,
      );
      // An email's attachments are searched with it, and have groups of their own.
      return TOOL_DETAILS.grep.parse(details).hits.filter(({ path }) => path === page.path);
    },
  ),

  searchByMeaning: unlocked(
    inConversation.extend({ query: z.string(), limit: z.int() }),
    async ({ id, ...input }, call: Reading) => {
      const { details } = await runTool(await readerOf(id, call), "searchPassages", input, call);
      return TOOL_DETAILS.searchPassages.parse(details);
    },
  ),

  listChanges: unlocked(inFile, async ({ id, path }, call: Reading) =>
    TOOL_DETAILS.listChanges.parse(
      (await runTool(await readerOf(id, call, path), "listChanges", { path }, call)).details,
    ),
  ),

  compare: unlocked(
    inConversation.extend({ original: z.string(), revised: z.string() }),
    async ({ id, ...drafts }, call: Reading) => {
      const reader = await readerOf(id, call);
      return TOOL_DETAILS.compareFiles.parse((await runTool(reader, "compareFiles", drafts, call)).details);
    },
  ),
};
