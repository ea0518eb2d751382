import { modeSchema } from "@junior-sealed/protocol";
import { z } from "zod";
import { inConversation, nothing, unlocked } from "../procedure.ts";
import { shownItems } from "../shown-items.ts";
import { PAGE_EVENTS, watchConversation } from "../watch-conversation.ts";

const conversationSettings = z.object({
  title: z.string().optional(),
  folder: z.string().optional(),
  mode: modeSchema.optional(),
  retentionSeconds: z.int().optional(),
});
const seq = z.int().min(0);

export const conversations = {
  list: unlocked(nothing, async (_, { app }) =>
    (await app.list()).map((row) => ({ ...row, running: app.isRunning(row.id) })),
  ),

  /** What kept the last `list` from being checked in full, such as an audit log that was rolled back. Needs no server. */
  listWarning: unlocked(nothing, async (_, { agent }) => ({ problem: agent.lastListing?.auditProblem })),

  search: unlocked(z.object({ text: z.string() }), ({ text }, { agent }) => agent.search(text)),

  start: unlocked(conversationSettings, async (settings, { app }) => ({ id: (await app.start(settings)).id })),

  watch: unlocked(inConversation.extend({ seq: seq.optional() }), watchConversation),

  older: unlocked(inConversation.extend({ before: seq }), async ({ id, before }, { app }) => {
    const from = Math.max(0, before - PAGE_EVENTS);
    // A call's result may lie any distance after it, so the transcript runs to the end.
    const items = (await app.shown(id)).transcript(from).filter((item) => item.seq < before);
    return { from, items: shownItems(items) };
  }),

  update: unlocked(inConversation.extend(conversationSettings.shape), async ({ id, ...settings }, { app }) => {
    const conversation = await app.open(id);
    await conversation.update(settings);
    // For its new expiry.
    await conversation.sync();
    app.settingsVersion++;
    app.changes.announce();
  }),

  removeRule: unlocked(inConversation.extend({ seq }), async ({ id, seq }, { app }) => {
    await (await app.open(id)).removeRule(seq);
    app.changes.announce();
  }),

  storedRow: unlocked(inConversation.extend({ seq }), async ({ id, seq }, { app }) =>
    (await app.open(id)).storedRow(seq),
  ),

  delete: unlocked(inConversation, async ({ id }, { agent, app }) => {
    await app.stop(id);
    await agent.delete(id);
    app.forget(id);
  }),

  /** For one Conversation, or for all that the account has had. Newest first. */
  receipts: unlocked(inConversation.partial(), ({ id }, { agent }) => agent.receipts(id)),

  retention: unlocked(nothing, async (_, { agent }) => ({
    ...(await agent.retention()),
    alone: agent.identity().serverUrl === null,
  })),

  confirmClock: unlocked(z.object({ time: z.int() }), async ({ time }, { agent, app }) => {
    await agent.confirmClock(time);
    app.changes.announce();
  }),
};
