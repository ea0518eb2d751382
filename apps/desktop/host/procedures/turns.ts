import { fillReviewTable } from "@junior-sealed/agent/review-table";
import { JuniorError } from "@junior-sealed/protocol";
import { z } from "zod";
import { unlocked } from "../procedure.ts";
import { inConversation } from "./inputs.ts";

/** Each of these returns once the work has begun. `watch` shows how it goes. */
export const turns = {
  send: unlocked(inConversation.extend({ text: z.string() }), async ({ id, text }, { agent, desk }) => {
    await agent.model();
    const conversation = await desk.open(id);
    desk.begin(conversation, (options) => conversation.send(text, options), text);
  }),

  resume: unlocked(inConversation, async ({ id }, { desk }) => {
    const conversation = await desk.open(id);
    desk.begin(conversation, (options) => conversation.resume(options));
  }),

  answer: unlocked(
    inConversation.extend({ approvalId: z.string(), decision: z.enum(["once", "always", "denied"]) }),
    async ({ id, approvalId, decision }, { desk }) => {
      const conversation = await desk.open(id);
      desk.begin(conversation, (options) => conversation.answer(approvalId, decision, options));
    },
  ),

  saveRedline: unlocked(
    inConversation.extend({ original: z.string(), revised: z.string(), output: z.string() }),
    async ({ id, ...input }, { desk }) => {
      const conversation = await desk.open(id);
      desk.begin(conversation, (options) => conversation.callTool("compareFiles", input, options));
    },
  ),

  /** A table takes an unused Conversation, or else gets a read-only one on the same folder. */
  startTable: unlocked(
    inConversation.extend({ files: z.array(z.string()), questions: z.array(z.string()) }),
    async ({ id, files: paths, questions }, { agent, desk }) => {
      if (paths.length === 0) throw new JuniorError("invalid_arguments", "Choose at least one contract.");
      await agent.model();
      const current = await desk.open(id);
      const { folder, retentionSeconds } = await current.overview();
      const title = `Review table: ${questions.join(" ")}`;
      const isUnused = current.transcript().length === 0;
      if (isUnused) await current.update({ title });
      const conversation = isUnused ? current : await desk.start({ title, folder: folder?.path, retentionSeconds });
      desk.begin(conversation, (options) => conversation.callTool("reviewTable", { questions, paths }, options));
      return { id: conversation.id };
    },
  ),

  /** Fills the table's gaps, and adds a column for each of `more`. */
  continueTable: unlocked(
    inConversation.extend({ more: z.array(z.string()).optional() }),
    async ({ id, more }, { agent, desk }) => {
      await agent.model();
      const conversation = await desk.open(id);
      desk.begin(conversation, async (options) => {
        const result = await fillReviewTable(conversation, { ...options, more });
        // The table's own view does not show the results of calls.
        const { status, code = "tool_failed", text = "" } = result.toolResult ?? {};
        if (status === "error") throw new JuniorError(code, text);
        return result;
      });
    },
  ),

  stop: unlocked(inConversation, ({ id }, { desk }) => desk.stop(id)),

  undo: unlocked(inConversation, async ({ id }, { desk }) => {
    const undone = await (await desk.open(id)).undo();
    desk.changes.announce();
    return undone;
  }),
};
