// Answering a document's tracked changes and comments by hand, with no model.
import { isDeepStrictEqual } from "node:util";
import type { Conversation, TurnOptions } from "@junior-sealed/agent";
import { hasCode, JuniorError } from "@junior-sealed/protocol";
import { z } from "zod";
import { inFile, type UnlockedCall, unlocked } from "../procedure.ts";

const ids = z.array(z.string()).optional();
const replies = z.array(z.object({ id: z.string(), text: z.string() })).optional();
const answers = z.object({ accept: ids, reject: ids, replies, resolve: ids, deleteComments: ids });

export interface Answered {
  /** `unknown` when the Turn was stopped, refused or interrupted, which the Conversation then explains. */
  status: "saved" | "awaiting_approval" | "unknown";
  warnings: string[];
}

const busy = (message: string): JuniorError => new JuniorError("conversation_busy", message);

function sayNothingChanged(error: unknown): never {
  if (!hasCode(error, "server_unreachable")) throw error;
  throw new JuniorError(
    "server_unreachable",
    "The server cannot be reached, so the file was not changed. Try again when it is back.",
  );
}

function isNewestTurn({ events }: Conversation, directCall: { toolName: string; input: unknown }): boolean {
  const started = events.findLast((event) => event.type === "turn_started");
  return isDeepStrictEqual(started?.content?.directCall, directCall);
}

/** The user's own call of the tool, so it is sealed and can be undone. `stamp` is that of the file that was shown. */
async function answerChanges(
  { id, path, stamp, ...request }: { id: string; path: string; stamp: string; answers: z.output<typeof answers> },
  { app, signal, emit }: UnlockedCall<{ progress: string }>,
): Promise<Answered> {
  const conversation = await app.open(id).catch(sayNothingChanged);
  if (app.isRunning(id)) throw busy("An answer is still being written. Wait for it or stop it, and try again.");
  const { approval } = await conversation.overview();
  if (approval) throw busy("Another change is waiting for your approval. Approve or deny that first.");
  const isAsShown = async (): Promise<boolean> =>
    (await (await conversation.reader()).fileOnDisk(path)).stamp === stamp;
  if (!(await isAsShown()))
    throw new JuniorError("file_changed", "The file has changed since it was shown, so nothing was done. Look again.");

  const call = { toolName: "answerChanges", input: { path, ...request.answers } };
  let warnings: string[] = [];
  // The click approves this call on the file as it was shown. During an outage the file can change, or another Turn
  // can begin, and then the user is asked. The guardian can also ask for a second look.
  const onApproval: TurnOptions["onApproval"] = async ({ proposal, caution }) => {
    if (proposal.kind === "write") warnings = proposal.warnings ?? [];
    return !caution && isNewestTurn(conversation, call) && (await isAsShown()) ? "once" : undefined;
  };
  const run = app.begin(
    conversation,
    (options) => conversation.callTool(call.toolName, call.input, options),
    onApproval,
  );
  await Promise.race([run.done, app.changes.watch(signal, () => emit({ progress: run.activity().progress }))]);

  const { status, toolResult } = (isNewestTurn(conversation, call) && run.result) || {};
  if (toolResult?.status === "error") throw new JuniorError("tool_failed", toolResult.text);
  if (toolResult?.status === "ok") return { status: "saved", warnings };
  return { status: status === "awaiting_approval" ? status : "unknown", warnings: [] };
}

export const markup = {
  answerChanges: unlocked(inFile.extend({ stamp: z.string(), answers }), answerChanges),

  replyDrafts: unlocked(inFile, async ({ id, path }, { agent }) =>
    ((await agent.unfinished.replies.get(id)) ?? []).filter((reply) => reply.path === path),
  ),

  /** Empty text drops the draft. The page makes one such call at a time. */
  saveReplyDraft: unlocked(
    inFile.extend({ comment: z.string(), text: z.string() }),
    async ({ id, ...draft }, { agent, app }) => {
      const { replies } = agent.unfinished;
      const kept = ((await replies.get(id)) ?? []).filter(
        ({ path, comment }) => path !== draft.path || comment !== draft.comment,
      );
      if (draft.text) kept.push(draft);
      if (!app.gone.has(id)) await replies.set(id, kept.length > 0 ? kept : undefined);
    },
  ),
};
