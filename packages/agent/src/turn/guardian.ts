// A second opinion on each write or command. It sees what the user asked and the action, and not the rest of what
// may have misled the first model. "allow" grants nothing: the approval is still needed.
import { type Approval, type Call, textOf } from "@junior-sealed/replay";
import { z } from "zod";
import { GUARDIAN_PROMPT } from "./prompts.ts";
import type { TurnRun } from "./turn.ts";

const reviewSchema = z.object({ verdict: z.enum(["allow", "ask", "deny"]), reason: z.string().default("") });
type Review = z.infer<typeof reviewSchema>;

const EARLIER_MESSAGES = 5;

async function askGuardian(run: TurnRun, { proposal }: Approval): Promise<Review> {
  const { blocks, turn } = run.state();
  const earlier = blocks.flatMap((block) => (block.kind === "user" && block.text !== turn?.request ? block.text : []));
  const text = JSON.stringify({
    askedEarlier: earlier.slice(-EARLIER_MESSAGES),
    asked: turn?.request,
    action: proposal,
  });
  const { model } = await run.model();
  const reply = await model.reply(
    { system: GUARDIAN_PROMPT, messages: [{ role: "user", text }], tools: [] },
    { signal: run.signal },
  );
  const json = reply.finish === "stop" ? /\{.*\}/s.exec(textOf(reply.parts))?.[0] : undefined;
  return reviewSchema.parse(JSON.parse(json ?? ""));
}

export async function review(run: TurnRun, call: Call, approval: Approval): Promise<void> {
  run.onUpdate?.({ kind: "progress", message: "Checking this against what you asked." });
  const { verdict, reason } = await askGuardian(run, approval).catch(
    (): Review => ({ verdict: "ask", reason: "The safety review could not be done, so this needs your answer." }),
  );
  await run.append(
    "guardian_action_reviewed",
    { verdict },
    { call: call.ref, request: approval.eventHash, reason: reason.slice(0, 500) },
  );
}
