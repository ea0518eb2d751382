import { modeSchema } from "@junior-sealed/protocol";
import { z } from "zod";
import { unlocked } from "../procedure.ts";
import { shownItems } from "../shown-items.ts";
import { PAGE_EVENTS, watchConversation } from "../watch-conversation.ts";
import { inConversation, nothing } from "./inputs.ts";

const conversationSettings = z.object({
  title: z.string().optional(),
  folder: z.string().optional(),
  mode: modeSchema.optional(),
  retentionSeconds: z.int().optional(),
});
const seq = z.int().min(0);

export const conversations = {
  list: unlocked(nothing, async (_, { desk }) =>
    (await desk.list()).map((row) => ({ ...row, running: desk.isRunning(row.id) })),
  ),

  search: unlocked(z.object({ text: z.string() }), ({ text }, { agent }) => agent.search(text)),

  start: unlocked(conversationSettings, async (settings, { desk }) => ({ id: (await desk.start(settings)).id })),

  watch: unlocked(inConversation.extend({ seq: seq.optional() }), watchConversation),

  older: unlocked(inConversation.extend({ before: seq }), async ({ id, before }, { desk }) => {
    const from = Math.max(0, before - PAGE_EVENTS);
    // A call's result may lie any distance after it, so the transcript runs to the end.
    const items = (await desk.shown(id)).transcript(from).filter((item) => item.seq < before);
    return { from, items: shownItems(items) };
  }),

  update: unlocked(inConversation.extend(conversationSettings.shape), async ({ id, ...settings }, { desk }) => {
    const conversation = await desk.open(id);
    await conversation.update(settings);
    // For its new expiry.
    await conversation.sync();
    desk.settingsVersion++;
    desk.changes.announce();
  }),

  removeRule: unlocked(inConversation.extend({ seq }), async ({ id, seq }, { desk }) => {
    await (await desk.open(id)).removeRule(seq);
    desk.changes.announce();
  }),

  storedRow: unlocked(inConversation.extend({ seq }), async ({ id, seq }, { desk }) =>
    (await desk.open(id)).storedRow(seq),
  ),

  delete: unlocked(inConversation, async ({ id }, { agent, desk }) => {
    await desk.stop(id);
    await agent.delete(id);
    desk.forget(id);
  }),

  /** For one Conversation, or for all that the account has had. Newest first. */
  receipts: unlocked(inConversation.partial(), ({ id }, { agent }) => agent.receipts(id)),

  retention: unlocked(nothing, async (_, { agent }) => ({
    ...(await agent.retention()),
    alone: agent.identity().serverUrl === null,
  })),

  confirmClock: unlocked(z.object({ time: z.int() }), async ({ time }, { agent, desk }) => {
    await agent.confirmClock(time);
    desk.changes.announce();
  }),
};
