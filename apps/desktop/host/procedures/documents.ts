// Reading, searching and comparing for the user's own eyes. None of it enters history or needs a model.
import type { Conversation } from "@junior-sealed/agent";
import { JuniorError, quotationSchema, TOOL_DETAILS, type ToolOutput } from "@junior-sealed/protocol";
import { z } from "zod";
import { type UnlockedCall, unlocked } from "../procedure.ts";
import { inConversation } from "./inputs.ts";

const MOST_FILES = 2000;

type Reader = Awaited<ReturnType<Conversation["reader"]>>;
type Reading = UnlockedCall<{ progress: string }>;

const readerOf = async (id: string, { desk }: Pick<Reading, "desk">): Promise<Reader> =>
  (await desk.shown(id)).reader();

function optionsOf({ signal, emit }: Reading): { signal: AbortSignal; onProgress(progress: string): void } {
  return { signal, onProgress: (progress) => emit({ progress }) };
}

async function runTool(reader: Reader, name: string, input: unknown, call: Reading): Promise<ToolOutput> {
  const output = await reader.run(name, input, optionsOf(call));
  if (output.status === "error") throw new JuniorError(output.code ?? "tool_failed", output.text);
  return output;
}

export const documents = {
  listFolder: unlocked(inConversation.extend({ path: z.string() }), async ({ id, path }, call) =>
    (await readerOf(id, call)).listFolder(path),
  ),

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

  /** A quotation is looked for again, since the file may have changed since it was checked. */
  readDocument: unlocked(
    inConversation.extend({ path: z.string(), quotation: quotationSchema.optional() }),
    async ({ id, path, quotation }, call: Reading) => {
      const reader = await readerOf(id, call);
      const document = await reader.showDocument(path, optionsOf(call));
      return { document, passage: quotation && (await reader.findQuotation(path, quotation, optionsOf(call))) };
    },
  ),

  findInDocument: unlocked(
    inConversation.extend({ path: z.string(), words: z.string().max(2000) }),
    async ({ id, path, words }, call: Reading) => ({
      words,
      matches: words.trim() ? await (await readerOf(id, call)).findInDocument(path, words, optionsOf(call)) : [],
    }),
  ),

  searchFolder: unlocked(inConversation.extend({ text: z.string() }), async ({ id, text }, call: Reading) => {
    const input = { pattern: text, literal: true, ignoreCase: true };
    return TOOL_DETAILS.grep.parse((await runTool(await readerOf(id, call), "grep", input, call)).details);
  }),

  compare: unlocked(
    inConversation.extend({ original: z.string(), revised: z.string() }),
    async ({ id, ...drafts }, call: Reading) => {
      const reader = await readerOf(id, call);
      return TOOL_DETAILS.compareFiles.parse((await runTool(reader, "compareFiles", drafts, call)).details);
    },
  ),
};
