import { posix } from "node:path";
import type { Conversation } from "@junior-sealed/agent";
import { fillReviewTable } from "@junior-sealed/agent/review-table";
import { JuniorError } from "@junior-sealed/protocol";
import { z } from "zod";
import { inConversation, unlocked } from "../procedure.ts";

/** `path`, numbered if need be so that it replaces no file. Many disks ignore case. */
async function freeName(conversation: Conversation, path: string): Promise<string> {
  const { dir, name, ext } = posix.parse(path);
  const entries = await (await conversation.reader()).listFolder(dir || ".");
  const taken = new Set(entries.map((entry) => posix.basename(entry.path).normalize().toLowerCase()));
  for (let number = 1; ; number++) {
    const candidate = `${name}${number > 1 ? ` ${number}` : ""}${ext}`;
    if (!taken.has(candidate.normalize().toLowerCase())) return posix.join(dir, candidate);
  }
}

const undoing = inConversation.extend({ redo: z.boolean().optional() });

/** Each of these returns once the work has begun. `watch` shows how it goes. */
export const turns = {
  send: unlocked(inConversation.extend({ text: z.string() }), async ({ id, text }, { agent, app }) => {
    await agent.model();
    await app.send(await app.shown(id), text);
  }),

  draft: unlocked(inConversation, async ({ id }, { agent }) => (await agent.unfinished.drafts.get(id)) ?? ""),

  saveDraft: unlocked(
    inConversation.extend({ text: z.string(), tookBack: z.boolean().default(false) }),
    ({ id, text, tookBack }, { app }) => app.saveDraft(id, text, tookBack),
  ),

  resume: unlocked(inConversation, async ({ id }, { app }) => {
    const conversation = await app.shown(id);
    app.begin(conversation, (options) => conversation.resume(options));
  }),

  answer: unlocked(
    inConversation.extend({ approvalId: z.string(), decision: z.enum(["once", "always", "denied"]) }),
    async ({ id, approvalId, decision }, { app }) => {
      const conversation = await app.shown(id);
      app.begin(conversation, (options) => conversation.answer(approvalId, decision, options));
    },
  ),

  saveRedline: unlocked(
    inConversation.extend({ original: z.string(), revised: z.string(), output: z.string() }),
    async ({ id, output, ...drafts }, { app }) => {
      const conversation = await app.open(id);
      const { approval, lapsed } = await conversation.overview();
      if (approval && !lapsed) {
        throw new JuniorError(
          "conversation_busy",
          "Another change is waiting for your approval. Approve or deny that first, and then save the redline.",
        );
      }
      const input = { ...drafts, output: await freeName(conversation, output) };
      app.begin(conversation, (options) => conversation.callTool("compareFiles", input, options));
    },
  ),

  /** A table takes an unused Conversation, or else gets a read-only one on the same folder. */
  startTable: unlocked(
    inConversation.extend({ files: z.array(z.string()), questions: z.array(z.string()) }),
    async ({ id, files: paths, questions }, { agent, app }) => {
      if (paths.length === 0) throw new JuniorError("invalid_arguments", "Choose at least one contract.");
      await agent.model();
      const current = await app.open(id);
      const { folder, retentionSeconds } = await current.overview();
      const title = `Review table: ${questions.join(" ")}`;
      const isUnused = current.transcript().length === 0;
      if (isUnused) await current.update({ title });
      const conversation = isUnused ? current : await app.start({ title, folder: folder?.path, retentionSeconds });
      app.begin(conversation, (options) => conversation.callTool("reviewTable", { questions, paths }, options));
      return { id: conversation.id };
    },
  ),

  /** Fills the table's gaps, and adds a column for each of `more`. */
  continueTable: unlocked(
    inConversation.extend({ more: z.array(z.string()).optional() }),
    async ({ id, more }, { agent, app }) => {
      await agent.model();
      const conversation = await app.open(id);
      app.begin(conversation, async (options) => {
        const result = await fillReviewTable(conversation, { ...options, more });
        // The table's own view does not show the results of calls.
        const { status, code = "tool_failed", text = "" } = result.toolResult ?? {};
        if (status === "error") throw new JuniorError(code, text);
        return result;
      });
    },
  ),

  stop: unlocked(inConversation, ({ id }, { app }) => app.stop(id)),

  planUndo: unlocked(undoing, async ({ id, redo }, { app }) =>
    (await (await app.shown(id)).reader()).planUndo({ redo }),
  ),

  undo: unlocked(
    undoing.extend({ planId: z.string().optional(), only: z.array(z.string()).optional() }),
    async ({ id, ...choice }, { app }) => {
      const undone = await (await app.open(id)).undo(choice);
      app.changes.announce();
      return undone;
    },
  ),
};
