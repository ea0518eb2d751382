// `status --check`: one real Turn on the sample contracts, which shows how far this computer, its network and its
// model get. Nothing of the user's is read or sent.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { hasCode, JuniorError } from "@junior-sealed/protocol";
import type { Agent } from "../agent.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { type Problem, problemOf } from "../problem.ts";
import { writeSamples } from "../samples.ts";
import type { TurnResult } from "../turn/turn.ts";

const CONTRACT = "Mutual NDA.docx";
const QUESTION = `Under ${CONTRACT}, for how long do the duties in clause 2 continue after the agreement ends? Quote the whole sentence that says so.`;
/** The period is unusual, so a model that has not read the contract will not guess it. */
const RIGHT_ANSWER = /\b(seven|7)\b/i;
const TURN_TIMEOUT_MS = 300_000;

const TITLES = {
  server: "Reach the server",
  samples: "Read a sample contract",
  model: "Reach the model",
  turn: "Ask the model a question",
  tools: "The model uses the tools",
  answer: "The answer is right",
  quotation: "Its quotation is in the contract",
  history: "Open the sealed history again",
  delete: "Delete the test Conversation",
} as const;

export interface TrialStep {
  name: keyof typeof TITLES;
  title: string;
  ok: boolean;
  ms: number;
  problem?: Problem;
}

/** The steps in order. After one fails, only the deletion is tried. */
export interface Trial {
  ok: boolean;
  steps: TrialStep[];
}

export interface TrialOptions {
  signal?: AbortSignal;
  onStep?: (step: TrialStep) => void;
}

function demand(condition: boolean, message: string): void {
  if (!condition) throw new JuniorError("check_failed", message);
}

/** Thrown so that a Turn's failure keeps its own code and remedy. */
function demandCompleted({ status, error }: TurnResult): void {
  if (error) throw JuniorError.from(error as Parameters<typeof JuniorError.from>[0]);
  demand(status === "completed", "The Turn did not finish. Run the check again.");
}

export async function runTrial(agent: Agent, { signal, onStep }: TrialOptions = {}): Promise<Trial> {
  const steps: TrialStep[] = [];
  const passing = (): boolean => steps.every(({ ok }) => ok);

  async function step<T>(name: TrialStep["name"], work: () => T | Promise<T>): Promise<T | undefined> {
    if (name !== "delete" && !passing()) return undefined;
    const started = performance.now();
    let value: T | undefined;
    let problem: Problem | undefined;
    try {
      if (name !== "delete" && signal?.aborted) throw new JuniorError("cancelled", "Cancelled.");
      value = await work();
    } catch (error) {
      problem = problemOf(error);
    }
    const done = { name, title: TITLES[name], ok: !problem, ms: Math.round(performance.now() - started), problem };
    steps.push(done);
    onStep?.(done);
    return value;
  }

  async function ask(conversation: Conversation): Promise<TurnResult> {
    const late = AbortSignal.timeout(TURN_TIMEOUT_MS);
    const result = await conversation.send(QUESTION, {
      signal: AbortSignal.any([late, ...(signal ? [signal] : [])]),
      // Reading needs no approval, and the check may do nothing else.
      onApproval: async () => "denied",
    });
    demand(!late.aborted, "The model had not finished after five minutes. Choose a faster one.");
    demandCompleted(result);
    return result;
  }

  async function converse(conversation: Conversation): Promise<void> {
    await step("model", () => agent.model({ test: true, signal }));
    const result = await step("turn", () => ask(conversation));
    if (!result) return;
    await step("tools", () =>
      demand(
        conversation.transcript().some((item) => item.kind === "tool" && item.result?.documents?.includes(CONTRACT)),
        "The model answered without reading the contract. Choose one that is good at calling tools, or turn tool calling on in its server.",
      ),
    );
    await step("answer", () =>
      demand(
        RIGHT_ANSWER.test(result.reply),
        "The model read the contract, but did not give the period of seven years. Choose a more capable model.",
      ),
    );
    await step("quotation", () =>
      demand(
        result.quotations.length > 0 && result.quotations.every(({ found }) => found),
        "The model did not quote the contract exactly. Choose a more capable model.",
      ),
    );
    await step("history", () => agent.history(conversation.id));
  }

  await step("server", () => agent.policy());
  let folder: string | undefined;
  let conversation: Conversation | undefined;
  try {
    await step("samples", async () => {
      folder = await mkdtemp(join(tmpdir(), "junior-sealed-check-"));
      await writeSamples(folder);
      conversation = await agent.start({ title: "Check on the sample contracts", folder });
      // Not as a tool call, whose result the model would see without having to ask.
      await (await conversation.reader()).readDocument(CONTRACT);
    });
    if (conversation) {
      const { id } = conversation;
      await converse(conversation);
      await step("delete", () =>
        agent.delete(id).catch((error) => {
          // A Conversation that is on legal hold must be kept, so this is not a failure.
          if (!hasCode(error, "on_hold")) throw error;
        }),
      );
    }
  } finally {
    if (folder) await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
  return { ok: passing(), steps };
}
