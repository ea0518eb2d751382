import {
  errorWords,
  type ModelReply,
  type ModelRequest,
  type Quotation,
  roundTokens,
  type Stub,
  toWireName,
} from "@junior-sealed/protocol";
import {
  type CompactionPlan,
  dayOf,
  estimateTokens,
  modelContext,
  planCompaction,
  textOf,
} from "@junior-sealed/replay";
import { type ChosenModel, WINDOW_TOO_SMALL } from "../device/model-route.ts";
import { problemOf } from "../problem.ts";
import { COMPACTION_PROMPT, systemPrompt } from "./prompts.ts";
import type { TurnRun } from "./turn.ts";

/** The share of the window that is left for the reply. */
const REPLY_SHARE = 0.15;
const SMALLEST_ROOM = 500;
/**
 * What to try after each overflow, as shares of the stated window. Many servers count the reply's limit against the
 * window, so that gives way first, and history only after it.
 */
const ATTEMPTS = [
  { window: 1, reply: 1 },
  { window: 1, reply: 1 / 16 },
  { window: 1 / 2, reply: 1 / 16 },
  { window: 1 / 4, reply: 1 / 32 },
  { window: 1 / 8, reply: 1 / 64 },
] as const;
const SHORTEST_REPLY = 1024;

/** The attempt that last fitted, where the Turn's next step begins. */
const lastFit = new WeakMap<TurnRun, number>();

type FittedReply = ModelReply & { clipped?: boolean };

function stubFor(
  { model, route }: ChosenModel,
  { inputTokens, outputTokens }: ModelReply["usage"],
): Stub<"compaction"> {
  const tokens = { inputTokens: roundTokens(inputTokens), outputTokens: roundTokens(outputTokens) };
  return { provider: toWireName(model.info).provider, route, ...tokens };
}

function call(
  run: TurnRun,
  { model }: ChosenModel,
  request: ModelRequest,
  onText?: (text: string) => void,
): Promise<ModelReply> {
  const onRetry = ({ waitMs }: { waitMs: number }): void =>
    run.onUpdate?.({ kind: "progress", message: `The model is busy. Trying again in ${Math.ceil(waitMs / 1000)} s.` });
  return model.reply(request, { signal: run.signal, onText, onRetry });
}

/** Folds the passages into the summary, as many at a time as fit. Returns the model's reply only when it failed. */
async function compact(
  run: TurnRun,
  chosen: ChosenModel,
  plan: CompactionPlan,
  room: number,
): Promise<ModelReply | undefined> {
  run.onUpdate?.({ kind: "progress", message: "Summarising earlier messages to make room." });
  const record = plan.passages.join("\n\n");
  const pieceLength = Math.ceil((record.length * room * 0.7) / estimateTokens(record));
  // Words to aim for, with a limit well above them, since a model's reasoning counts toward the limit too.
  const system = `${COMPACTION_PROMPT} Use at most ${Math.min(1500, Math.ceil(room * 0.08))} words.`;
  const maxOutputTokens = Math.min(16_000, Math.ceil(room * 0.25));
  const usage = { inputTokens: 0, outputTokens: 0 };
  let summary = run.state().summary?.text ?? "";
  for (let start = 0; start < record.length; start += pieceLength) {
    const piece = record.slice(start, start + pieceLength).toWellFormed();
    const text = `${summary && `The summary so far:\n${summary}\n\n`}The record:\n${piece}`;
    const reply = await call(run, chosen, {
      system,
      messages: [{ role: "user", text }],
      tools: [],
      maxOutputTokens,
    });
    if (reply.finish === "failed" || reply.finish === "cancelled") return { ...reply, parts: [] };
    // An empty, cut or refused summary would silently erase what it stands for. Clipping results is the lesser harm.
    if (reply.finish !== "stop" || !textOf(reply.parts).trim()) return undefined;
    summary = textOf(reply.parts);
    usage.inputTokens += reply.usage.inputTokens;
    usage.outputTokens += reply.usage.outputTokens;
  }
  await run.append("compaction", stubFor(chosen, usage), { through: plan.through, summary });
  return undefined;
}

/** Names the part of the request that cannot fit, where one part outweighs all the rest. */
function explainOverflow(reply: FittedReply, asked: number, overhead: number, rest: number): FittedReply {
  const { error } = reply;
  // Without a remedy it is not the window that refused, but a limit of the provider's account.
  if (!error?.remedy || error.exactCode) return reply;
  if (asked > overhead + rest) {
    return { ...reply, error: { ...error, ...errorWords("Your message is too long for the model.", "send-less") } };
  }
  const ownModel = error.remedy.kind === "set-model-window";
  return ownModel && overhead > asked + rest ? { ...reply, error: { ...error, ...WINDOW_TOO_SMALL } } : reply;
}

/** Asks with less and less until the request fits: the window may be smaller than was said, or the text denser. */
async function askUntilItFits(run: TurnRun, chosen: ChosenModel): Promise<FittedReply> {
  await chosen.model.learnWindow?.(run.signal);
  const { contextWindow } = chosen.model.info;
  const system = systemPrompt(run.mode, { author: run.author, firstDay: dayOf(run.state().startedAt) }, run.library);
  const overhead = estimateTokens(system + JSON.stringify(run.tools));
  let shown = false;
  function onText(text: string): void {
    shown = true;
    run.onUpdate?.({ kind: "text", text });
  }

  for (let index = lastFit.get(run) ?? 0; ; index++) {
    const shares = ATTEMPTS[index] ?? ATTEMPTS[0];
    const window = contextWindow * shares.window;
    const budget = { room: Math.max(SMALLEST_ROOM, Math.floor(window * (1 - REPLY_SHARE)) - overhead), overhead };
    const plan = planCompaction(run.state(), budget);
    const failure = plan && (await compact(run, chosen, plan, budget.room));
    const { messages, tokens, clipped } = modelContext(run.state(), budget);
    const left = Math.max(window * REPLY_SHARE, window - tokens);
    const maxOutputTokens = Math.max(SHORTEST_REPLY, Math.floor(Math.min(contextWindow * shares.reply, left)));
    const reply: FittedReply = failure ?? {
      ...(await call(run, chosen, { system, tools: run.tools, messages, maxOutputTokens }, onText)),
      ...(clipped && { clipped, reasoningDropped: true }),
    };
    // A second answer must not run on from the start of one that was shown.
    if (reply.error?.code !== "model_context_overflow" || shown) {
      lastFit.set(run, index);
      return reply;
    }
    if (index === ATTEMPTS.length - 1) {
      const asked = estimateTokens(run.state().turn?.request ?? "");
      return explainOverflow(reply, asked, overhead, Math.max(0, tokens - overhead - asked));
    }
  }
}

/** If the check cannot run, the reply is kept, and none of its quotations gets a tick. */
async function checkQuotations({ folder, state }: TurnRun, text: string): Promise<Quotation[]> {
  return (await folder?.toolbox.checkQuotations(text, [...state().documents]).catch(() => [])) ?? [];
}

/** One answer from the model, with history compacted first if the window is filling. A partial answer is kept too. */
export async function askModel(run: TurnRun): Promise<void> {
  let chosen: ChosenModel;
  try {
    chosen = await run.model();
  } catch (error) {
    // The Turn ends as failed and nothing is thrown, because an approved change may just have been made, and must
    // still be reported.
    return run.append("turn_failed", { reason: "model" }, { error: problemOf(error) });
  }
  const { provider, model } = chosen.model.info;
  const reply = await askUntilItFits(run, chosen);
  const text = textOf(reply.parts);
  const quotations = await checkQuotations(run, text);
  await run.append("assistant_message", stubFor(chosen, reply.usage), {
    ...reply,
    model: `${provider}/${model}`,
    quotations,
  });
  run.onUpdate?.({ kind: "reply", text, quotations });
}
